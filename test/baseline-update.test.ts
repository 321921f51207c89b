import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, parseLines, root, write } from "./support/command.ts";
import { completion, promptOf, reply, serve } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./support/suites.ts";

const wrong = { answer: "something else" };
const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");
const scoresIn = (cwd) =>
  JSON.parse(read(cwd, "baseline.json")).cases.map(({ id, scores }) => `${id}:${scores.pass.join("")}`);
const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);
const measure = (cwd, ...flags) => bareme(cwd, ["baseline", "suite.json", ...flags]);
const commandIn = (text) => /bareme (baseline [^`\n]*)/.exec(text)[1].replace("SUITE", "suite.json").split(" ");
const withoutIds = (cases) => cases.map(({ id, ...rest }) => rest);

/** Four cases with their baseline, in which the last fails. `state.failing` says which do from then on. */
async function measured({ cases = numberedCases(4), failing = [4], ...options } = {}) {
  const state = { failing, failure: wrong };
  const answer = (n) => (state.failing.includes(n) ? state.failure : rightAnswer(n));
  const made = await numberedSuite({ answer, gates: [{ baseline: "baseline.json" }], ...options });
  const save = (all) => write(made.cwd, { "cases.jsonl": jsonLines(all) });
  save(cases);
  return { ...made, state, save, first: await measure(made.cwd) };
}

test("fields that nothing reads leave every case compared, and one that the target sees does not", async () => {
  const cases = numberedCases(4).map((one) => ({ ...one, lang: "fr" }));
  const { cwd, suite, state, save } = await measured({ cases });
  write(cwd, { "suite.json": { ...suite, target: { ...suite.target, fields: ["lang"] } } });
  await measure(cwd);
  const reviewed = cases.map((one) => ({ ...one, reviewed: true, comment: "ok", category: "other" }));
  save(reviewed);
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "passed", compared: 4, edited: [], added: [] }]);
  save(reviewed.with(3, { ...reviewed[3], lang: "en" }));
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "inconclusive", edited: ["c4"], unaccepted: ["c4"] }]);
  save(reviewed);
  state.failing = [1, 4];
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "failed", regressed: ["c1"] }]);
});

test("a field that a judge's prompt or a user's scorer names is read", async () => {
  const judge = await serve(() => completion("pass"));
  const scorers = [
    { module: "own.mjs" },
    { judge: { model: { id: "compatible:j", baseUrl: judge.url }, prompt: "Is {{ answer }} {{ tone }}?" } },
  ];
  const cases = numberedCases(4).map((one) => ({ ...one, tone: "calm", most: 99, least: 1, note: "" }));
  const { cwd } = await numberedSuite({ scorers });
  const own =
    "export default ({ fields }, { text }) => { const { least } = fields; return text.length < fields.most + least; };";
  write(cwd, { "own.mjs": own, "cases.jsonl": jsonLines(cases) });
  await measure(cwd);
  expect(JSON.parse(read(cwd, "baseline.json")).reads).toEqual(["least", "most", "tone"]);
});

test("a case without an id is known by its question, wherever its row goes", async () => {
  const { cwd, state, save } = await measured({ cases: withoutIds(numberedCases(4)) });
  const [one, two, three, four, five] = withoutIds(numberedCases(5));
  save([five, one, two, three, four]);
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "passed", compared: 4, added: ["1"], removed: [] }]);
  state.failing = [4, 5];
  const refused = await run(cwd);
  expect([refused.code, refused.json().gates[0].unaccepted]).toEqual([3, ["1"]]);
  expect((await bareme(cwd, commandIn(refused.json().gates[0].reason))).code).toBe(0);
  expect(scoresIn(cwd)).toEqual(["1:000", "2:111", "3:111", "4:111", "5:000"]);
  expect((await run(cwd)).code).toBe(0);
  state.failing = [1, 4, 5];
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "failed", regressed: ["2"] }]);
});

test.each([
  ["fail", wrong],
  ["err", reply(500, {})],
])("edited cases that %s are not green, and the gate says how few it compared", async (_, failure) => {
  const { cwd, state, save } = await measured({ failing: [] });
  save(numberedCases(4).map((one, index) => (index > 0 ? { ...one, must_not_include: ["x1"] } : one)));
  Object.assign(state, { failing: [2, 3, 4], failure });
  const { code, stdout } = await bareme(cwd, ["run", "suite.json"]);
  expect(code).toBe(3);
  expect(stdout).toMatch(/was 1.000, on 1 of 4 cases\n +c2, c3, c4: new or edited/);
});

test("a baseline of 0.1.0 knows its cases after columns and rows are added", async () => {
  const cwd = folder();
  cpSync(join(root, "test/fixtures/format-1"), cwd, { recursive: true });
  const grades = new Map(parseLines(read(cwd, "rows.jsonl")).map(({ input, scores }) => [input, scores.quality]));
  const judge = await serve((request) => completion(String(grades.get(promptOf(request).split("\n")[0]))));
  write(cwd, {
    "cases.jsonl": jsonLines(
      parseLines(read(cwd, "cases.jsonl")).map((one) => ({ ...one, reviewed: true, note: "ok" })),
    ),
  });
  const { gates } = (await bareme(cwd, ["run", "suite.yaml", "--json"], { JUDGE_URL: judge.url })).json();
  expect(gates[0]).toMatchObject({ status: "passed", compared: 16, edited: [] });

  const python = folder();
  cpSync(join(root, "test/fixtures/format-1-targets/python"), python, { recursive: true });
  const [head, ...rows] = read(python, "cases.csv").trim().split("\n");
  write(python, { "cases.csv": [head, ...rows.toReversed()].join("\n") });
  expect((await bareme(python, ["audit", "suite.yaml"], { JUDGE_URL: judge.url })).stdout).toContain("covers 4 of 4");
});

test("a worse baseline is written only once it is accepted, without asking again", async () => {
  const { cwd, target, state } = await measured();
  const before = [read(cwd, "baseline.json"), read(cwd, "BASELINE.md")];
  state.failing = [2];
  const refused = await measure(cwd);
  expect([refused.code, read(cwd, "baseline.json"), read(cwd, "BASELINE.md")]).toEqual([1, ...before]);
  expect(refused.stdout).toMatch(/Regressed +c2\nFixed +c4\n/);
  expect(refused.stdout).not.toMatch(/PASSED|Commit/);

  const calls = target.requests.length;
  const accepted = await bareme(cwd, commandIn(refused.stdout));
  expect([accepted.code, target.requests.length]).toEqual([0, calls]);
  expect(accepted.stdout).toMatch(/Regressed +c2\nFixed +c4\n/);
  expect(scoresIn(cwd)).toEqual(["c1:111", "c2:000", "c3:111", "c4:111"]);
});

test("neither an edit nor a changed scorer carries a regression into the baseline", async () => {
  const { cwd, suite, state, save } = await measured();
  save(numberedCases(4).map((one) => ({ ...one, must_not_include: ["never"] })));
  write(cwd, { "suite.json": { ...suite, scorers: [{ checks: { refusals: ["Ask the desk"] } }] } });
  state.failing = [1, 4];
  expect((await measure(cwd, "--json")).json()).toMatchObject({
    status: "failed",
    written: [],
    changes: { regressed: ["c1"] },
  });
  expect((await measure(cwd, "--only", "id=c2")).stderr).toContain("checks changed since the baseline");
  state.failing = [4];
  expect((await measure(cwd)).code).toBe(0);
});

test("--only and --limit measure some cases again, and keep the others and the page", async () => {
  const gates = [{ baseline: "baseline.json" }, { metric: "pass", min: 1, where: { category: "trap" } }];
  const { cwd, target, state } = await measured({ gates });
  const page = read(cwd, "BASELINE.md");
  target.requests.length = 0;
  state.failing = [2];
  expect([(await measure(cwd, "--limit", "1")).code, target.requests.length]).toEqual([0, 3]);
  const fixed = await measure(cwd, "--only", "id=c4");
  expect([fixed.code, fixed.stdout]).toEqual([0, expect.stringMatching(/Fixed +c4\nKept +3 cases/)]);
  expect((await measure(cwd, "--only", "id=c2")).code).toBe(1);
  expect([scoresIn(cwd), read(cwd, "BASELINE.md")]).toEqual([["c1:111", "c2:111", "c3:111", "c4:111"], page]);
});

test("a baseline in which nothing passes says so, and excuses no failure", async () => {
  const { cwd, state, first } = await measured({ failing: [1, 2, 3, 4] });
  expect([first.code, first.stdout]).toEqual([3, expect.stringContaining("protects nothing")]);
  const accepted = await measure(cwd, "--accept");
  expect([accepted.code, accepted.stdout]).toEqual([3, expect.stringContaining("protects nothing")]);
  const still = await run(cwd);
  expect([still.code, still.json().gates[0].reason]).toEqual([3, expect.stringContaining("protects nothing")]);
  state.failing = [];
  expect((await run(cwd)).code).toBe(0);
});

test("recall is watched by default, down to one document of three", async () => {
  let found = ["a", "b", "c"];
  const answer = (n) => ({ ...rightAnswer(n), sources: n === 2 ? found : ["a", "b", "c"] });
  const cases = numberedCases(4).map((one) => ({ ...one, sources: ["a", "b", "c"] }));
  const { cwd } = await measured({ cases, answer, scorers: ["checks", "retrieval"] });
  found = ["a", "b", "z"];
  const { code, json } = await run(cwd);
  expect([code, json().metrics.pass.mean, json().gates[0].regressed]).toEqual([1, 1, ["c2"]]);
});

test("a damaged baseline is replaced only once that is accepted", async () => {
  const { cwd } = await numberedSuite();
  write(cwd, { "baseline.json": "<<<<<<< HEAD\n" });
  const refused = await measure(cwd);
  expect(refused.code).toBe(2);
  expect((await measure(cwd, "--accept", "--only", "id=c1")).code).toBe(2);
  expect((await bareme(cwd, commandIn(refused.stderr))).code).toBe(0);
});

test("another case file does not replace the baseline's cases unless that is accepted", async () => {
  const { cwd } = await measured();
  write(cwd, { "smoke.jsonl": jsonLines(numberedCases(1)) });
  expect([(await measure(cwd, "--cases", "smoke.jsonl")).code, scoresIn(cwd).length]).toEqual([1, 4]);
});

test("grades that drop are not hidden by rewording the cases, or by replacing them", async () => {
  let grade = 5;
  const { cwd, suite } = await numberedSuite({ size: 12, answer: () => ({ answer: `${grade}` }) });
  const scorers = [{ module: { file: "own.mjs", scale: [1, 5] } }];
  const own = "export default (_, { text }) => Number(text);";
  write(cwd, { "own.mjs": own, "suite.json": { ...suite, scorers, gates: [{ baseline: "baseline.json" }] } });
  await measure(cwd);
  const reworded = numberedCases(12).map((one) => ({ ...one, question: `${one.question}.0` }));
  write(cwd, { "cases.jsonl": jsonLines(reworded) });
  expect((await run(cwd)).code).toBe(0);
  grade = 4;
  expect((await run(cwd)).code).toBe(1);
  write(cwd, { "cases.jsonl": jsonLines(reworded.map((one) => ({ ...one, id: `new-${one.id}` }))) });
  expect((await run(cwd)).json().gates).toMatchObject([
    { status: "inconclusive", reason: expect.stringContaining("most cases are new") },
  ]);
});

test("a scorer added since the baseline is not green while cases do badly on it", async () => {
  let sources = ["a"];
  const cases = numberedCases(4).map((one) => ({ ...one, sources: ["a"] }));
  const { cwd, suite } = await measured({ cases, answer: (n) => ({ ...rightAnswer(n), sources }) });
  write(cwd, { "suite.json": { ...suite, scorers: ["checks", "retrieval"] } });
  expect((await run(cwd)).code).toBe(0);
  sources = [];
  const { code, json } = await run(cwd);
  expect([code, json().gates[0].reason]).toEqual([3, expect.stringContaining("the baseline has no recall")]);
});

test("what a user's scorer imports is part of it", async () => {
  const { cwd } = await numberedSuite({
    scorers: [{ module: "rules/own.mjs" }],
    gates: [{ baseline: "baseline.json" }],
  });
  write(cwd, {
    "rules/own.mjs": "export { check as default } from './helper.mjs';",
    "rules/helper.mjs": "export const check = ({ fields }, { text }) => text !== fields.banned;",
  });
  await measure(cwd);
  expect(JSON.parse(read(cwd, "baseline.json")).reads).toEqual(["banned"]);
  write(cwd, { "rules/helper.mjs": "export const check = () => true;" });
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "inconclusive", changedScorers: ["check"] }]);
});
