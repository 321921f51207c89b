import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, jsonLines, rowsOf, start, write } from "./support/command.ts";
import { completion, reply } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer, until } from "./support/suites.ts";

const wrong = { answer: "something else" };
const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");
const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);

/** A suite of 30 cases with its baseline measured. `behaviour.answer` is what the target does from then on. */
async function measured({ gates = [], ...options } = {}) {
  const behaviour = { answer: rightAnswer };
  const made = await numberedSuite({
    size: 30,
    answer: (...args) => behaviour.answer(...args),
    gates: [{ baseline: "baseline.json" }, ...gates],
    ...options,
  });
  expect((await bareme(made.cwd, ["baseline", "suite.json"])).code).toBe(0);
  expect(made.target.requests.splice(0)).toHaveLength(90);
  return { ...made, behaviour };
}

test("the baseline is the same file for the same results, holds no answer, and its page keeps what people wrote", async () => {
  let failingRepeat = 2;
  const { cwd } = await numberedSuite({
    answer: (n, repeat) => (n === 2 && repeat === failingRepeat ? wrong : rightAnswer(n)),
    gates: [{ baseline: "baseline.json" }, { metric: "pass", where: { category: "trap" }, min: 1 }],
  });
  const early = await run(cwd);
  expect([early.code, early.stderr]).toEqual([2, expect.stringContaining("bareme baseline")]);

  await bareme(cwd, ["baseline", "suite.json"]);
  const [data, page] = [read(cwd, "baseline.json"), read(cwd, "BASELINE.md")];
  expect(JSON.parse(data)).toMatchObject({ format: 1, repeats: 3, unstable: ["c2"] });
  expect(data).toMatch(/^ {4}\{"id":"c2",.*"pass":\[1,1,0\].*$/m);
  expect(data + page).not.toMatch(/It is fact|something else/);
  expect(page).toMatch(/\| Run \| Pass rate \| trap \| p95 latency \|\n.*\n\| 1 \| 1.000 .*\n\| 2 \| 0.833 \| 1.000 /);
  expect(page).toContain("| c2 | passed 2 of 3 | the answer |");
  expect(page).toContain("{ metric: pass, where: { category: trap }, min: 1 }");

  const notes = ["Owned by the HR team.", "c2 is flaky because of its wording.", "Ask before removing a case."];
  const edited = `${notes[0]}\n${page.replace("## Suggested", `${notes[1]}\n\n## Suggested`).replaceAll(" | ", "   |   ")}\n${notes[2]}\n`;
  write(cwd, { "BASELINE.md": edited.replaceAll("\n", "\r\n") });
  failingRepeat = 3;
  for (const _ of [1, 2]) await bareme(cwd, ["baseline", "suite.json"]);
  const rewritten = read(cwd, "BASELINE.md");
  expect(read(cwd, "baseline.json")).toBe(data);
  for (const once of [...notes, "| Run ", "## Updating the golden set"])
    expect(rewritten.split(once), once).toHaveLength(2);
  expect(rewritten).toContain("| 3 | 0.833 |");
});

test("a run with errors makes no baseline until it is resumed", async () => {
  let down = true;
  const { cwd, target } = await numberedSuite({ answer: (n) => (down && n === 1 ? reply(500, {}) : rightAnswer(n)) });
  const first = await bareme(cwd, ["baseline", "suite.json", "--repeats", "2"]);
  expect([first.code, existsSync(join(cwd, "baseline.json"))]).toEqual([3, false]);
  down = false;
  expect((await bareme(cwd, /bareme (baseline .*)/.exec(first.all)[1].split(" "))).code).toBe(0);
  expect(JSON.parse(read(cwd, "baseline.json")).repeats).toBe(2);
  expect(target.requests).toHaveLength(14);
});

test("an unchanged target passes at no extra cost, and one broken case blocks", async () => {
  const { cwd, target, behaviour } = await measured();
  expect([(await run(cwd)).code, target.requests.length]).toEqual([0, 30]);
  behaviour.answer = (n) => (n === 7 ? wrong : rightAnswer(n));
  const broken = await run(cwd);
  expect(broken.code).toBe(1);
  expect(broken.json().gates[0]).toMatchObject({ status: "failed", regressed: ["c7"], before: 1, extraAnswers: 13 });
  expect((await bareme(cwd, ["report", "latest"])).stdout).toContain(
    "c7: always passed before, and failed all 14 answers now",
  );
  expect((await bareme(cwd, ["rescore", "latest"])).code).toBe(1);
});

test("a case that passes when asked again does not block, improves no score, and excuses no min: 1 gate", async () => {
  const { cwd, behaviour } = await measured({ gates: [{ metric: "pass", where: { category: "trap" }, min: 1 }] });
  behaviour.answer = (n, repeat) => (n === 3 && repeat < 3 ? wrong : rightAnswer(n));
  const result = await run(cwd);
  expect(result.json().gates).toMatchObject([
    { status: "passed", regressed: [], extraAnswers: 2 },
    { status: "failed" },
  ]);
  expect(result.json().metrics.pass).toMatchObject({ mean: 29 / 30, scored: 30 });
  expect([result.code, (await rowsOf(cwd)).length]).toEqual([1, 30]);
});

test("a low total is repeated three times, and blocks only if it stays low", async () => {
  const { cwd, behaviour } = await measured();
  behaviour.answer = (n, repeat) => (n <= 4 && repeat === 1 ? wrong : rightAnswer(n));
  expect((await run(cwd)).json().gates[0]).toMatchObject({
    status: "passed",
    extraAnswers: 90,
    drops: [{ significant: false }],
  });
  behaviour.answer = (n, repeat) => ((n + repeat) % 5 === 0 ? wrong : rightAnswer(n));
  expect((await run(cwd)).json().gates[0]).toMatchObject({
    status: "failed",
    regressed: [],
    drops: [{ significant: true }],
  });
});

test("re-asks that are interrupted leave the gate undecided, and resume where they stopped", async () => {
  const { cwd, target, behaviour } = await measured();
  behaviour.answer = (n, repeat) => (n !== 1 ? rightAnswer(n) : repeat < 3 ? wrong : undefined);
  const { child, ended } = start(cwd, ["run", "suite.json"]);
  await until(() => target.requests.length === 32);
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  expect((await bareme(cwd, ["report", "latest", "--json"])).json().status).toBe("inconclusive");
  behaviour.answer = rightAnswer;
  expect([(await run(cwd, "--resume")).code, target.requests.length]).toEqual([0, 33]);
});

test("new and edited cases that pass, and removed ones, are named and not compared", async () => {
  const { cwd } = await measured();
  const [one, , ...rest] = numberedCases(31);
  write(cwd, { "cases.jsonl": jsonLines([{ ...one, must_include: ["is fact 1"] }, ...rest]) });
  const [gate] = (await run(cwd)).json().gates;
  expect(gate).toMatchObject({ status: "passed", added: ["c31"], edited: ["c1"], removed: ["c2"], scored: 28 });
  expect(gate.reason).toContain("edited, and so not compared: c1");
});

test("a judge's grades are compared too, and a changed judge is named instead", async () => {
  let grade = () => 4;
  const { cwd, suite } = await numberedSuite({
    size: 12,
    judge: (n) => completion(JSON.stringify({ reason: "so", score: grade(n) })),
    gates: [{ baseline: "baseline.json" }],
  });
  suite.scorers[1].judge.scale = [1, 5];
  write(cwd, { "suite.json": suite });
  await bareme(cwd, ["baseline", "suite.json"]);
  expect(read(cwd, "BASELINE.md")).toContain("compatible:j-1, which answered as stand-in-2026-01-01");
  expect((await run(cwd)).code).toBe(0);
  grade = () => 3;
  expect((await run(cwd)).json().gates[0]).toMatchObject({
    status: "failed",
    drops: [{ metric: "judge", significant: true }],
  });
  grade = (n) => (n === 5 ? 1 : 4);
  expect((await run(cwd)).json().gates[0]).toMatchObject({ status: "failed", regressed: ["c5"] });
  const changed = await run(cwd, "--judge", "compatible:j-2");
  expect([changed.code, changed.json().gates[0].changedScorers]).toEqual([3, ["judge"]]);
});

test("a function's booleans count once, its numbers apart, and scores that are gone give no green", async () => {
  const { cwd, suite } = await numberedSuite({ gates: [{ baseline: "baseline.json", metrics: ["brief", "pass"] }] });
  const own = "export const right = () => (process.env.SKIP ? undefined : true), brief = () => 0.25;";
  suite.scorers = [{ module: "own.mjs:right" }, { module: "own.mjs:brief" }];
  write(cwd, { "suite.json": suite, "own.mjs": own });
  await bareme(cwd, ["baseline", "suite.json"]);
  expect(JSON.parse(read(cwd, "baseline.json")).metrics).toEqual(["pass", "brief"]);
  expect((await run(cwd)).json().gates).toMatchObject([{ status: "passed", metric: "brief", value: 0.25 }]);
  const skipping = await bareme(cwd, ["run", "suite.json", "--json"], { SKIP: "1" });
  expect([skipping.code, skipping.json().gates[0].skipped.length]).toEqual([3, 6]);
});

test("a damaged baseline is refused, and one of a later format is never overwritten", async () => {
  const { cwd, target } = await numberedSuite({ gates: [{ baseline: "baseline.json" }] });
  write(cwd, { "baseline.json": '{\n<<<<<<< HEAD\n"format": 1' });
  expect((await bareme(cwd, ["verify", "suite.json"])).stdout).toMatch(/baseline.json:2 .*merge conflict/);
  write(cwd, { "baseline.json": '{"format":2}' });
  for (const command of ["run", "baseline"])
    expect((await bareme(cwd, [command, "suite.json"])).stderr).toContain("format 2");
  expect([read(cwd, "baseline.json"), target.requests.length]).toEqual(['{"format":2}', 0]);
});
