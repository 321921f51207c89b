import { readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { changingSuite, crash, wrongAnswer } from "./support/changing.ts";
import { bareme, write } from "./support/command.ts";
import { chatSuite, lastOf, serveChat } from "./support/conversations.ts";
import { completion } from "./support/server.ts";
import { rightAnswer } from "./support/suites.ts";

const firstLine = (text) => text.split("\n")[0];

/** `c1` has always failed, `c2` is fixed and `c30` has regressed. */
async function afterAMonth(options) {
  const suite = await changingSuite(options);
  suite.answer({ 1: wrongAnswer, 2: wrongAnswer });
  await suite.baseline();
  suite.answer({ 1: wrongAnswer, 30: { answer: "It is **broken**." } });
  return suite;
}

test("every report opens on the change, with the regression first and its earlier answer", async () => {
  const { code, terminal, markdown, job, tests, marked, junit } = await (await afterAMonth()).review();
  expect(code).toBe(1);
  expect(firstLine(terminal)).toBe("1 regressed, 1 fixed, 1 known");
  expect(terminal).toMatch(
    /✗ c30 {2}regressed[\s\S]*before +It is fact 30\.\n +answer +It is \*\*broken[\s\S]*✓ c2[\s\S]*· c1/,
  );
  for (const page of [markdown, job]) {
    expect(page.split("\n\n")[1]).toBe("**1 regressed, 1 fixed, 1 known**");
    expect(page.match(/^## .*/gm).slice(0, 4)).toEqual(["## Regressed", "## Fixed", "## Gates", "## Metrics"]);
    expect(page).toContain("- **before:** It is fact 30.\n- **answer:** It is \\*\\*broken\\*\\*.");
    expect(page).toContain("```sh\nbareme baseline suite.json --only id=c2\n```");
    expect(page).toMatch(/## Known\n\n- \*\*c1:\*\* known \(the answer is wrong\): it fails in baseline.json too/);
  }
  expect(marked("error")).toEqual(["c30: regressed (the answer is wrong)"]);
  expect([marked("warning"), marked("notice")]).toEqual([[], ["1 fixed"]]);
  expect([tests("failure"), tests("skipped")]).toEqual([["c30"], ["c1"]]);
  expect(junit).toContain('tests="30" failures="1" errors="0" skipped="1"');
});

test("the command that is given for a fixed case locks it in, and accepts no regression with it", async () => {
  const suite = await afterAMonth();
  const [, command] = /To lock the gain in: bareme (.*)/.exec((await suite.run()).stdout);
  expect((await bareme(suite.cwd, command.split(" "))).code).toBe(0);
  expect(firstLine((await suite.run()).stdout)).toBe("1 regressed, 1 known");
  suite.answer({ 1: wrongAnswer, 2: wrongAnswer });
  expect((await suite.run("--json")).json().change.blocking).toEqual(["c2"]);
});

test("a green run has no error annotation and no JUnit failure, whatever fails within its gates", async () => {
  const suite = await afterAMonth();
  suite.answer({ 1: wrongAnswer, 2: wrongAnswer, 3: (repeat) => (repeat === 1 ? wrongAnswer : rightAnswer(3)) });
  const { code, terminal, marked, junit, tests } = await suite.review();
  expect([code, firstLine(terminal)]).toEqual([0, "0 regressed, 1 unstable, 2 known"]);
  expect([marked("error"), marked("warning")]).toEqual([[], ["c3: unstable (the answer is wrong)"]]);
  expect(junit).not.toMatch(/<failure|<error|failures="[1-9]|errors="[1-9]/);
  expect(tests("skipped")).toEqual(["c1", "c2", "c3"]);
});

test("a regression is shown though more old failures than a summary holds come before it", async () => {
  const suite = await changingSuite({ size: 80 });
  const old = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [index + 1, wrongAnswer]));
  suite.answer(old);
  await suite.baseline();
  suite.answer({ ...old, 80: wrongAnswer });
  const { terminal, marked, markdown } = await suite.review();
  expect(terminal).toMatch(/^1 regressed, 60 known\n\n✗ c80 [\s\S]*and 50 more known/);
  expect(marked("error")).toEqual(["c80: regressed (the answer is wrong)"]);
  expect(markdown.match(/^### /gm)).toHaveLength(61);
});

test("a threshold is held back by its own cases, and by old failures only when they break it alone", async () => {
  const suite = await afterAMonth();
  const blocking = async (gate) => {
    suite.gate([{ baseline: "baseline.json" }, gate]);
    return (await suite.review()).tests("failure");
  };
  expect(await blocking({ metric: "pass", min: 0.95 })).toEqual(["c30"]);
  expect(await blocking({ metric: "pass", min: 1 })).toEqual(["c1", "c30"]);
  expect(await blocking({ metric: "pass", min: 1, where: { category: "trap" } })).toEqual(["c30"]);
  suite.gate([{ metric: "pass", min: 1, where: { category: "plain" } }]);
  const { marked, terminal } = await suite.review();
  expect(firstLine(terminal)).toBe("2 failing; 1 gate failed");
  expect([marked("error"), marked("warning")]).toEqual([["c1: the answer is wrong"], ["c30: the answer is wrong"]]);
});

test("a red run always has an error annotation, and never opens on a clean bill", async () => {
  const suite = await changingSuite({ size: 6 });
  await suite.baseline();
  suite.gate([{ baseline: "baseline.json" }, { metric: "latency_p95", max: 0 }]);
  const slow = await suite.review();
  expect(firstLine(slow.terminal)).toBe("0 regressed; 1 gate failed");
  expect(slow.marked("error")).toEqual(["failed: latency_p95 ≤ 0 s"]);

  suite.gate([{ baseline: "baseline.json" }]);
  suite.answer({ 4: crash });
  const broken = await suite.review();
  expect([broken.code, firstLine(broken.terminal)]).toEqual([3, "1 with an error; undecided against baseline.json"]);
  expect(broken.marked("error")).toEqual(["inconclusive: no regression from baseline.json"]);
  expect(broken.tests("error")).toEqual(["c4"]);

  suite.answer({});
  suite.edit({ 5: { must_include: ["fact 55"] } });
  const edited = await suite.review();
  expect(firstLine(edited.terminal)).toBe("1 new and failing; undecided against baseline.json");
  expect(edited.tests("failure")).toEqual(["c5"]);
});

test("an error that the gates allow for is no JUnit error, and one that no gate weighs is", async () => {
  const suite = await changingSuite({ size: 6, gates: [{ metric: "pass", min: 0.5 }] });
  suite.answer({ 4: crash });
  const allowed = await suite.review();
  expect([allowed.code, allowed.tests("error"), allowed.tests("skipped")]).toEqual([0, [], ["c4"]]);
  suite.gate([]);
  const unweighed = await suite.review();
  expect([unweighed.code, unweighed.tests("error"), unweighed.marked("error")]).toEqual([3, ["c4"], ["inconclusive"]]);
});

test("a grade that falls is a regression, though the case has no pass rule to fail", async () => {
  let grades = {};
  const judge = await serveChat((messages) => {
    const [, number] = /question (\d+)/.exec(messages.map(({ content }) => content).join());
    return completion(JSON.stringify({ reason: "as compared", score: grades[number] ?? 5 }));
  });
  const suite = await changingSuite({ size: 12, scorers: [{ judge: { model: judge.spec, scale: [1, 5] } }] });
  await suite.baseline();
  grades = { 7: 2 };
  const one = await suite.review();
  expect(one.marked("error")).toEqual(["c7: regressed (judge 2, was 5)"]);
  expect(one.tests("failure")).toEqual(["c7"]);

  grades = Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [number, 4]));
  const total = await suite.review();
  expect([total.code, total.summary.gates[0].regressed, firstLine(total.terminal)]).toEqual([1, [], "6 regressed"]);
});

test("the earlier answer is the last good one, is kept in the run, and is left out where the store has none", async () => {
  const suite = await afterAMonth();
  suite.answer({ 30: { answer: "Fact 30, reworded." } });
  await suite.run();
  suite.answer({ 30: wrongAnswer });
  await suite.run();
  const { run } = (await suite.run("--json")).json();
  const store = join(suite.cwd, ".bareme/runs");
  for (const name of readdirSync(store)) if (!name.startsWith(run)) rmSync(join(store, name));
  expect((await bareme(suite.cwd, ["report", run])).stdout).toMatch(/before +Fact 30, reworded\./);
  const { stdout } = await suite.run();
  expect(stdout).toContain("✗ c30  regressed");
  expect(stdout).not.toMatch(/^ +before/m);
});

test("an earlier answer loses a secret that its own run did not know", async () => {
  const suite = await changingSuite({ size: 6 });
  suite.answer({ 2: { answer: "It is fact 2, says hunter2-hunter2-hunter2." } });
  await suite.baseline();
  const body = { question: "{{ input }}" };
  const target = { http: { url: suite.target.url, body, headers: { "x-api-key": "${ASSISTANT_KEY}" } } };
  write(suite.cwd, {
    "suite.json": { name: "numbered", cases: "cases.jsonl", target, gates: [{ baseline: "baseline.json" }] },
  });
  suite.answer({ 2: wrongAnswer });
  const { stdout } = await bareme(suite.cwd, ["run", "suite.json"], { ASSISTANT_KEY: "hunter2-hunter2-hunter2" });
  expect(stdout).toMatch(/before +It is fact 2, says /);
  expect(stdout).not.toContain("hunter2");
});

test("a conversation shows the earlier answer to the turn that fell", async () => {
  let second = "The answer is two.";
  const model = await serveChat((messages) => (lastOf(messages) === "first?" ? "The answer is one." : second));
  const turns = [
    { input: "first?", must_include: ["one"] },
    { input: "second?", must_include: ["two"] },
  ];
  const suite = { target: { model: model.spec }, gates: [{ baseline: "baseline.json" }] };
  const cwd = chatSuite(suite, [{ id: "talk", turns }]);
  await bareme(cwd, ["baseline", "suite.json"]);
  second = "I forget.";
  const { stdout } = await bareme(cwd, ["run", "suite.json"]);
  expect(stdout).toMatch(/✗ turn 2 of 2[\s\S]*before +The answer is two\.\n +answer +I forget\./);
});

test("shards tell what changed without blocking, and their merge keeps the earlier answers", async () => {
  const suite = await afterAMonth();
  const [one, two] = [await suite.review("--shard", "1/2"), await suite.review("--shard", "2/2")];
  expect([firstLine(one.terminal), firstLine(two.terminal)]).toEqual(["1 known", "1 regressed, 1 fixed"]);
  expect([two.code, two.tests("failure"), two.terminal.includes("PASSED")]).toEqual([0, [], false]);
  const { stdout } = await bareme(suite.cwd, ["merge", one.summary.run, two.summary.run]);
  expect(stdout).toMatch(/^1 regressed, 1 fixed, 1 known[\s\S]*before +It is fact 30\./);
});

test("a run without gates has finished, and is nowhere said to have passed", async () => {
  const suite = await changingSuite({ size: 2, gates: [] });
  suite.answer({ 1: wrongAnswer, 2: wrongAnswer });
  const { code, terminal, markdown, job, summary, junit } = await suite.review();
  expect([code, summary.status]).toEqual([0, "passed"]);
  expect(terminal).toContain("• FINISHED  nothing was gated, since the suite has no gate.");
  expect(firstLine(markdown)).toBe("# numbered: • finished");
  const listed = (await bareme(suite.cwd, ["runs"])).stdout;
  write(suite.cwd, { "m.json": { cases: "cases.jsonl", target: { module: "./a.mjs" }, matrix: { size: [1, 2] } } });
  write(suite.cwd, { "a.mjs": 'export default () => "wrong";' });
  const matrix = (await bareme(suite.cwd, ["run", "m.json"])).stdout;
  for (const text of [terminal, markdown, job, listed, matrix])
    expect(text).not.toMatch(/PASSED|✓| {2}passed|\d passed/);
  expect(junit).not.toContain("<failure");
});

test("the metrics that lead are the headline, the gated and the failing, and the rest is a flag away", async () => {
  const suite = await changingSuite({
    size: 3,
    scorers: ["checks", "retrieval"],
    gates: [{ metric: "mrr", min: 0.5 }],
  });
  const fields = { sources: ["doc"], must_not_include: ["secret"], expect_refusal: false };
  suite.edit({ 1: fields, 2: fields });
  suite.answer({ 1: { answer: "Fact 1 is a secret.", sources: ["doc"] }, 2: { ...rightAnswer(2), sources: ["doc"] } });
  const names = (text) => /^Metric .*\n((?:\w+ {2}.*\n)+)/m.exec(text)[1].match(/^\w+/gm);
  const { terminal, markdown } = await suite.review();
  expect(names(terminal)).toEqual(["pass", "forbidden", "mrr"]);
  expect(terminal).toContain("--all-metrics shows 7 more metrics.");
  expect(markdown).toMatch(/\| mrr [\s\S]*<details><summary>7 more metrics<\/summary>[\s\S]*\| ndcg /);

  const { stdout } = await bareme(suite.cwd, ["report", "latest", "--all-metrics"]);
  expect(names(stdout)).toHaveLength(10);
  expect(stdout).toMatch(/^refusal is a check: .*\nrefused is no check: /m);
});

test("a case that already failed regresses when it begins to break another rule", async () => {
  const suite = await changingSuite({ size: 6 });
  suite.edit({ 1: { must_not_include: ["secret"] } });
  suite.answer({ 1: wrongAnswer });
  await suite.baseline();
  expect((await suite.run()).code).toBe(0);
  suite.answer({ 1: { answer: "The secret is 42." } });
  const { code, marked, terminal } = await suite.review();
  expect([code, marked("error")]).toEqual([1, ["c1: regressed (said something forbidden)"]]);
  expect(terminal).toMatch(/before +Something else\./);
  expect((await suite.baseline("--json")).json()).toMatchObject({ written: [], changes: { regressed: ["c1"] } });
  suite.answer({});
  expect(firstLine((await suite.run()).stdout)).toBe("0 regressed, 1 fixed");
});

test("a case that holds a threshold back is named, though it fails no pass rule", async () => {
  const gates = [{ metric: "recall", min: 1 }];
  const suite = await changingSuite({ size: 2, scorers: ["checks", "retrieval"], gates });
  suite.edit({ 1: { sources: ["doc"] }, 2: { sources: ["doc"] } });
  suite.answer({ 1: { ...rightAnswer(1), sources: ["other"] }, 2: { ...rightAnswer(2), sources: ["doc"] } });
  const { terminal, markdown, marked, tests } = await suite.review();
  expect(terminal).toMatch(/^1 failing; 1 gate failed\n\n✗ c1 {2}recall 0 [\s\S]*retrieved +other/);
  expect(markdown).toContain("## Blocking\n\n### c1: recall 0");
  expect([marked("error"), tests("failure")]).toEqual([["c1: recall 0"], ["c1"]]);
});

test.each([
  ["many", Object.fromEntries(Array.from({ length: 11 }, (_, at) => [at + 2, { must_include: ["absent"] }]))],
  ["a lookalike", { 2: { id: "C1", must_include: ["absent"] } }],
])("the command that accepts new failures accepts no regression with them: %s", async (_, edits) => {
  const suite = await changingSuite({ size: 14 });
  await suite.baseline();
  suite.edit(edits);
  suite.answer({ 1: wrongAnswer });
  const [, command] = /`bareme (baseline .*)`/.exec((await suite.run()).stdout);
  await bareme(suite.cwd, command.split(" "));
  expect((await suite.run("--json")).json().gates[0].regressed).toEqual(["c1"]);
});

test("an answer that did well against other expectations is not shown as the earlier one", async () => {
  const suite = await changingSuite({ size: 3 });
  await suite.baseline();
  suite.answer({ 1: wrongAnswer });
  suite.edit({ 1: { must_include: ["else"] } });
  await suite.run();
  suite.edit({});
  expect((await suite.run()).stdout).toMatch(/before +It is fact 1\./);
});

test("each variant of a matrix says what changed, and marks what blocks", async () => {
  const suite = await changingSuite({ size: 6, matrix: { n: [1, 2] }, concurrency: "${matrix.n}" });
  suite.answer({ 1: wrongAnswer });
  await suite.baseline("--variant", "n=1");
  suite.answer({ 2: wrongAnswer });
  const { terminal, job, marked } = await suite.review();
  for (const text of [terminal, job]) expect(text).toContain("n=2: 1 regressed, 1 fixed (regressed: c2; fixed: c1)");
  expect(marked("error")).toEqual([1, 2].map((n) => `n=${n}: c2: regressed (the answer is wrong)`));
});

test("the command that locks a gain in is given from the reader's folder", async () => {
  const suite = await afterAMonth();
  await suite.run();
  write(suite.cwd, { "inner/empty": "" });
  const { stdout } = await bareme(join(suite.cwd, "inner"), ["report", "latest", "--store", "../.bareme/runs"]);
  const [, path] = /To lock the gain in: bareme baseline '?(.*?)'? --only/.exec(stdout);
  expect(realpathSync(resolve(suite.cwd, "inner", path))).toBe(realpathSync(join(suite.cwd, "suite.json")));
});

test("a baseline gate's means are of the cases that have a score now, and say how many those are", async () => {
  const suite = await afterAMonth();
  suite.answer({ 1: crash, 2: wrongAnswer });
  expect((await suite.run()).stdout).toContain("pass 0.966, was 0.966, on 29 of 30 cases");
});

test("a damaged run in the store does not keep a regression from being reported", async () => {
  const suite = await afterAMonth();
  const store = join(suite.cwd, ".bareme/runs");
  const [file] = readdirSync(store).filter((name) => name.endsWith(".sqlite"));
  const database = new Database(join(store, file));
  database.exec("drop table details");
  database.close();
  const { code, stdout } = await suite.run();
  expect([code, firstLine(stdout)]).toEqual([1, "1 regressed, 1 fixed, 1 known"]);
});

test("with two baselines, a gain is locked in once the one that `baseline` writes has it", async () => {
  const suite = await afterAMonth();
  write(suite.cwd, { "release.json": readFileSync(join(suite.cwd, "baseline.json")) });
  suite.gate([{ baseline: "baseline.json" }, { baseline: "release.json" }]);
  expect(firstLine((await suite.run()).stdout)).toBe("1 regressed, 1 fixed, 1 known");
  await suite.baseline("--only", "id=c2");
  expect(firstLine((await suite.run()).stdout)).toBe("1 regressed, 1 known");
});

test("the chance that every try passes says when it leaves a case out", async () => {
  const suite = await changingSuite({ size: 3, gates: [] });
  suite.answer({ 1: (repeat) => (repeat === 1 ? { error: "the index is down" } : wrongAnswer) });
  const { markdown } = await suite.review("--repeats", "2");
  expect(markdown).toContain("on the 2 cases with every try scored");
});
