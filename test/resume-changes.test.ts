import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, jsonLines, rowsOf, write } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer, verdict } from "./support/suites.ts";

const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);
const gates = [{ metric: "pass", min: 0.9 }];

/** A suite whose assistant fails on the second case with this status, until it is given other answers. */
async function failing(status, keys = {}) {
  const assistant = { answer: (n) => (n === 2 ? reply(status, {}) : rightAnswer(n)) };
  return { assistant, ...(await numberedSuite({ answer: (n) => assistant.answer(n), gates, ...keys })) };
}

test.each([
  [["--limit", "2"]],
  [["--only", "id=c2"]],
  [["--shard", "2/3"]],
  [["--cases", "smoke.jsonl"]],
  [["--repeats", "1"]],
])("a finished run made with %j is not what a bare --resume asks for", async (flags) => {
  const { cwd, assistant } = await failing(400, { repeats: 2 });
  write(cwd, { "smoke.jsonl": jsonLines(numberedCases(2)) });
  const narrow = (await run(cwd, ...flags)).json();
  assistant.answer = (n) => rightAnswer(n === 6 ? 0 : n);
  const { code, json, stderr } = await run(cwd, "--resume");
  expect([code, json().answers.total]).toEqual([1, 12]);
  expect(stderr).toContain(`made with ${flags[0]}`);
  expect(stderr).toContain(`--resume ${narrow.run}`);
});

test("the command that made a narrower run tries its errors again", async () => {
  const { cwd, assistant, target } = await failing(400);
  const { run: id } = (await run(cwd, "--limit", "2")).json();
  assistant.answer = rightAnswer;
  expect((await run(cwd, "--limit", "2", "--resume")).json()).toMatchObject({ run: id, status: "passed", notices: [] });
  expect(target.requests.length).toBe(3);
});

test("an unfinished narrower run is continued, and its verdict says what it covers", async () => {
  const { cwd, assistant } = await failing(401);
  const { run: id } = (await run(cwd, "--limit", "3")).json();
  assistant.answer = rightAnswer;
  const notices = [expect.stringMatching(/only the 3 cases .* --limit 3/)];
  expect((await run(cwd, "--resume")).json()).toMatchObject({ run: id, cases: 3, notices });
});

test("a bare --resume after a rescoring asks the target", async () => {
  const { cwd, assistant } = await failing(400);
  await run(cwd);
  await bareme(cwd, ["rescore", "latest"]);
  assistant.answer = () => rightAnswer(0);
  expect((await run(cwd, "--resume")).json().metrics.pass).toMatchObject({ mean: 0, scored: 6 });
});

test.each([
  [["run"], 3],
  [["run", "--repeats", "4"], 4],
  [["baseline", "--repeats", "2"], 2],
])("baseline --resume after %j has %i repeats", async (command, repeats) => {
  const { cwd, assistant } = await failing(400);
  const { run: id } = (await bareme(cwd, [...command, "suite.json", "--json"])).json();
  assistant.answer = rightAnswer;
  expect((await bareme(cwd, ["baseline", "suite.json", "--resume", "--json"])).json().run).toBe(id);
  expect(JSON.parse(readFileSync(join(cwd, "baseline.json"), "utf8")).repeats).toBe(repeats);
});

test("a column that nothing reads is stored on resuming, and nothing is paid twice", async () => {
  const { cwd, assistant, target, judge } = await failing(400, { judge: () => verdict(true) });
  await run(cwd);
  assistant.answer = rightAnswer;
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(6).map((one) => ({ ...one, comment: "seen" }))) });
  expect([(await run(cwd, "--resume")).code, target.requests.length, judge.requests.length]).toEqual([0, 7, 6]);
  expect((await rowsOf(cwd)).map(({ fields }) => fields.comment)).toEqual(Array(6).fill("seen"));
});

test("a case moved into a gate's category is gated on resuming", async () => {
  const { cwd } = await numberedSuite({
    answer: (n) => rightAnswer(n === 1 ? 0 : n),
    gates: [{ metric: "pass", min: 1, where: { category: "trap" } }],
  });
  const first = await run(cwd);
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(6).map((one) => ({ ...one, category: "trap" }))) });
  expect([first.code, (await run(cwd, "--resume", first.json().run)).code]).toEqual([0, 1]);
});

test("a user's scorer grades a changed case again, since it may read any field", async () => {
  const { cwd, target } = await numberedSuite({ size: 3, gates, scorers: [{ module: "own.mjs" }] });
  write(cwd, { "own.mjs": 'export default (one) => !JSON.stringify(one).includes("wrong");' });
  const first = await run(cwd);
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(3).map((one, at) => (at ? one : { ...one, mark: "wrong" }))) });
  const resumed = await run(cwd, "--resume", first.json().run);
  expect([first.code, resumed.code, target.requests.length]).toEqual([0, 1, 3]);
  expect(resumed.json().metrics.pass).toMatchObject({ scored: 3, errors: 0 });
});

test("rescore knows a case without an id by its question, and an edited one stays an error", async () => {
  const { cwd } = await numberedSuite();
  const rows = numberedCases(7).map(({ id, ...row }) => row);
  write(cwd, { "cases.jsonl": jsonLines(rows.slice(0, 6)) });
  const { run: id } = (await run(cwd)).json();
  const rescore = async (order) => {
    write(cwd, { "cases.jsonl": jsonLines(order) });
    return (await bareme(cwd, ["rescore", id, "--json"])).json();
  };
  const inserted = await rescore([rows[6], ...rows.slice(0, 6).toReversed()]);
  expect(inserted.metrics.pass).toMatchObject({ mean: 1, scored: 6, errors: 0 });
  expect(inserted.notices).toEqual([expect.stringContaining("1 new case (1)")]);
  const edited = await rescore([rows[6], ...rows.slice(0, 6).with(3, { ...rows[3], question: "question 44" })]);
  expect(edited.metrics.pass).toMatchObject({ mean: 1, scored: 5, errors: 1 });
  expect(edited.errors).toMatchObject([{ ids: ["5"], message: expect.stringContaining("question has changed") }]);
});
