import { expect, test } from "vitest";
import { changingSuite, crash, wrongAnswer } from "./support/changing.ts";
import { bareme, folder, jsonLines } from "./support/command.ts";
import { rightAnswer } from "./support/suites.ts";

const mark = { known_failure: "the index lacks the 2026 grid" };
const everyCase = [{ metric: "pass", min: 1 }];

test("a marked case is asked, shown and counted in the figures, and left out of the gates", async () => {
  const suite = await changingSuite({ size: 4, gates: everyCase });
  suite.edit({ 2: mark });
  suite.answer({ 2: wrongAnswer });
  const { code, summary, terminal, marked, tests, junit } = await suite.review();
  expect([code, summary.metrics.pass.mean]).toEqual([0, 0.75]);
  expect(summary.gates).toMatchObject([{ value: 1, scored: 3, knownFailures: 1 }]);
  expect(terminal).toMatch(/^1 known\n\n· c2 {2}known \(the answer is wrong\), marked "the index lacks the 2026 grid"/);
  expect(terminal).toContain("without 1 case marked known_failure");
  expect([marked("error"), marked("warning"), tests("skipped")]).toEqual([[], [], ["c2"]]);
  expect(junit).not.toContain("<failure");

  suite.answer({ 2: wrongAnswer, 3: wrongAnswer });
  expect((await suite.review()).tests("failure")).toEqual(["c3"]);
});

test("a marked case that passes every time is to lose its mark, and one that passes now and then is not", async () => {
  const suite = await changingSuite({ size: 4, gates: everyCase });
  suite.edit({ 1: mark, 2: mark });
  suite.answer({ 1: (repeat) => (repeat === 2 ? wrongAnswer : rightAnswer(1)) });
  const { code, terminal, markdown } = await suite.review("--repeats", "2");
  expect(code).toBe(0);
  expect(terminal).toMatch(/^1 fixed, 1 known\n\n✓ c2 {2}fixed: passes now\. Remove its known_failure/);
  expect(markdown).toContain("- **c2:** passes now. Remove its known_failure");
});

test("marks cannot make a gate green: one that has no case left is undecided", async () => {
  const gates = [{ baseline: "baseline.json" }, { metric: "pass", min: 1 }, { metric: "latency_p95", max: 60 }];
  const suite = await changingSuite({ size: 2, gates });
  await suite.baseline();
  suite.edit({ 1: mark, 2: mark });
  suite.answer({ 1: wrongAnswer, 2: wrongAnswer });
  for (const flags of [[], ["--until-decided"]]) {
    const { code, json } = await suite.run("--json", ...flags);
    expect([code, ...json().gates.map(({ status }) => status)]).toEqual([3, ...gates.map(() => "inconclusive")]);
  }
});

test("to a baseline a mark is no edit: the case is not asked again, and regresses once the mark is gone", async () => {
  const suite = await changingSuite({ size: 6 });
  await suite.baseline();
  suite.edit({ 2: mark });
  suite.answer({ 2: wrongAnswer });
  const { code, summary, terminal } = await suite.review();
  expect([code, summary.gates[0]]).toMatchObject([0, { edited: [], removed: [], compared: 5, extraAnswers: 0 }]);
  expect(terminal).toContain("though it did better in baseline.json");
  suite.edit({});
  expect((await suite.run("--json")).json()).toMatchObject({ status: "failed", change: { blocking: ["c2"] } });
});

test("a case that is known to crash blocks neither a gate nor a baseline, and any other does", async () => {
  const suite = await changingSuite({ size: 6 });
  suite.edit({ 2: mark });
  suite.answer({ 2: crash, 3: crash });
  expect((await suite.baseline("--json")).json()).toMatchObject({ status: "inconclusive", written: [] });
  suite.answer({ 2: crash });
  expect((await suite.baseline()).code).toBe(0);
  const { code, tests } = await suite.review();
  expect([code, tests("error"), tests("skipped")]).toEqual([0, [], ["c2"]]);
});

test("a run that stops early leaves marked cases out of its test too", async () => {
  const suite = await changingSuite({ size: 300, gates: [{ metric: "pass", min: 0.7 }] });
  const half = (value) => Object.fromEntries(Array.from({ length: 150 }, (_, index) => [2 * index + 1, value]));
  suite.edit(half(mark));
  suite.answer(half(wrongAnswer));
  const summary = (await suite.run("--until-decided", "--json")).json();
  expect([summary.status, summary.gates[0].value]).toEqual(["passed", 1]);
  expect(summary.asked).toBeLessThan(300);
});

test("what a spreadsheet says in the other rows of that column marks nothing", async () => {
  const plain = [
    "",
    "no",
    "FALSE",
    "FAUX",
    "0",
    "0.0",
    "-",
    "–",
    "N/A",
    "#N/A",
    "none",
    "nan",
    "aucun",
    "なし",
    "N.A.",
    "Résolu",
    "no longer",
  ];
  const marks = ["HR-412", "yes", "1412", "no source yet"];
  const rows = [...plain, ...marks].map((cell, index) => `r${index},question ${index},right,${cell}\n`);
  const cwd = folder({
    "cases.csv": `id,question,must_include,Known failure\n${rows.join("")}`,
    "a.mjs": 'export default () => "wrong";',
    "suite.json": { cases: "cases.csv", target: { module: "./a.mjs" }, gates: everyCase },
  });
  const { change } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  expect(change.counts).toMatchObject({ failing: plain.length, known: marks.length });
  expect(change.cases.map(({ knownFailure }) => knownFailure)).toEqual(marks.with(1, "no reason is given"));
});

test("a mark that would not be read is named", async () => {
  const checked = { question: "why?", must_include: ["so"] };
  const cwd = folder({
    "cases.jsonl": jsonLines([
      { id: "object", ...checked, known_failure: { bug: 12 } },
      { id: "slip", ...checked, question: "how?", known_failures: "HR-1" },
      { id: "turn", turns: [checked, { ...checked, known_failure: "forgets" }] },
    ]),
    "a.mjs": 'export default () => "so";',
    "suite.json": { cases: "cases.jsonl", target: { module: "./a.mjs" } },
  });
  const { problems } = (await bareme(cwd, ["verify", "suite.json", "--json"])).json();
  expect(problems.map(({ id, severity, message }) => [id, severity, message]).sort()).toEqual([
    ["object", "error", '"known_failure" holds a list or an object where text is expected'],
    ["slip", "warning", 'has "known_failures", which leaves no case out of the gates'],
    ["turn", "error", 'turn 2: "known_failure" cannot mark one turn'],
  ]);
});

test.each([[{ baseline: "baseline.json" }], [{ metric: "recall", min: 1 }]])(
  "a marked case that passes is not fixed while %j would still object to it",
  async (gate) => {
    const suite = await changingSuite({ size: 2, scorers: ["checks", "retrieval"], gates: [gate] });
    const retrieving = (source) => ({
      1: { ...rightAnswer(1), sources: [source] },
      2: { ...rightAnswer(2), sources: ["doc"] },
    });
    suite.edit({ 1: { sources: ["doc"], ...mark }, 2: { sources: ["doc"] } });
    suite.answer(retrieving("doc"));
    await suite.baseline();
    expect((await suite.run()).stdout).toContain("✓ c1  fixed");
    suite.answer(retrieving("other"));
    expect((await suite.run()).stdout).toContain("· c1  known (recall 0");
  },
);

test("a baseline keeps a marked case's better scores, so that taking the mark away cannot hide its fall", async () => {
  const suite = await changingSuite({ size: 6 });
  await suite.baseline();
  suite.edit({ 2: mark });
  suite.answer({ 2: wrongAnswer });
  expect((await suite.baseline()).code).toBe(0);
  suite.edit({});
  expect((await suite.run("--json")).json().change.blocking).toEqual(["c2"]);
});

test("a marked case with no pass rule is fixed at the top of its scale", async () => {
  const suite = await changingSuite({ size: 2, scorers: ["retrieval"] });
  const found = { answer: "Here.", sources: ["doc"] };
  suite.edit({ 1: { sources: ["doc"], ...mark }, 2: { sources: ["doc"] } });
  suite.answer({ 1: found, 2: found });
  await suite.baseline();
  expect((await suite.run("--json")).json().change.cases).toMatchObject([{ id: "c1", kind: "fixed" }]);
});

test("a baseline gate is undecided when marks leave it only the cases that always failed", async () => {
  const suite = await changingSuite({ size: 3 });
  suite.answer({ 3: wrongAnswer });
  await suite.baseline();
  suite.edit({ 1: mark, 2: mark });
  suite.answer({ 1: wrongAnswer, 2: wrongAnswer, 3: wrongAnswer });
  const { code, json } = await suite.run("--json");
  expect([code, json().gates[0].reason]).toEqual([3, expect.stringContaining("so none is guarded")]);
});

test("a column of that name cannot be kept as an ordinary one, and marks nothing once it is renamed", async () => {
  const run = (cases) => {
    const cwd = folder({
      "cases.csv": "id,question,must_include,known_failure\na,why?,right,a note\nb,how?,wrong,\n",
      "a.mjs": 'export default () => "wrong";',
      "suite.json": { cases: { file: "cases.csv", ...cases }, target: { module: "./a.mjs" }, gates: everyCase },
    });
    return bareme(cwd, ["run", "suite.json"]);
  };
  const kept = await run({ keep: ["known_failure"] });
  expect([kept.code, kept.all]).toEqual([2, expect.stringContaining("cannot be listed under keep")]);
  expect((await run({ fields: { note: "known_failure" } })).code).toBe(1);
});
