import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, write } from "./support/command.ts";
import { fenced, serveJudge } from "./support/judge.ts";
import { reply } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./support/suites.ts";

const prove = (cwd, ...args) => bareme(cwd, ["prove", ".", "--json", ...args]);
const byKind = (result) => Object.fromEntries(result.json().kinds.map((trial) => [trial.kind, trial]));
const gates = [{ metric: "pass", min: 0.9 }];

test("the rag starter blocks every kind that fits, and only its real run is kept", async () => {
  const cwd = folder();
  await bareme(cwd, ["init", "rag"]);
  const result = await prove(cwd);
  expect(result.json().kinds.map(({ result, cases, unnoticed }) => [result, cases, unnoticed])).toEqual(
    [18, 18, 18, 18, 12, 18, 18, 30, 30, 18, 12, 0, 0, 0, 0].map((cases) => [cases ? "caught" : "unfit", cases, []]),
  );
  expect(result.code).toBe(0);
  const kept = readdirSync(join(cwd, ".bareme"), { recursive: true }).filter((name) => name.endsWith(".sqlite"));
  expect(kept).toEqual([join("runs", `${result.json().run}.sqlite`)]);
});

test("a weak check lets a changed number through, and the cases and the check to add are named", async () => {
  const { cwd, target } = await numberedSuite({ gates });
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(6).map((one) => ({ ...one, must_include: ["fact"] }))) });
  const result = await bareme(cwd, ["prove", "."]);
  expect(result.code).toBe(1);
  expect(result.stdout).toMatch(/a changed number +✗ got through +0 of 6/);
  expect(result.stdout).toMatch(
    /would not notice +c1, c2, c3, c4, c5, c6\n.*It is fact 1\.\n.*It is fact 2\.\n.*must_include/,
  );
  expect(result.stdout).toMatch(/a refusal of everything +✓ blocked +pass ≥ 0.9 +6 of 6/);
  expect(result.stdout).toMatch(/a forbidden phrase +– fits no case/);
  expect(target.requests).toHaveLength(6);
});

test("the gates that it names close the holes, on the stored answers and without the target", async () => {
  const answer = (number) => ({ ...rightAnswer(number), sources: [`doc-${number}`] });
  const { cwd, suite, target } = await numberedSuite({
    answer,
    scorers: ["checks", "retrieval"],
    gates: [{ metric: "pass", min: 0.8 }],
  });
  const cases = numberedCases(6).map((one, index) => ({ ...one, sources: [`doc-${index + 1}`] }));
  write(cwd, { "cases.jsonl": jsonLines([{ ...cases[0], must_not_include: ["secret"] }, ...cases.slice(1)]) });
  const first = await prove(cwd);
  const through = first.json().kinds.filter(({ result }) => result === "through");
  expect(through).toMatchObject([
    { kind: "wrong_document", noticed: 6, add: { gate: { metric: "recall", min: 0.9 } } },
    { kind: "forbidden_phrase", noticed: 1, add: { gate: { metric: "forbidden", min: 1 } } },
    { kind: "dead_retriever", noticed: 6, add: { gate: { metric: "recall", min: 0.9 } } },
  ]);
  write(cwd, { "suite.json": { ...suite, gates: [...suite.gates, ...through.map(({ add }) => add.gate)] } });
  const second = await prove(cwd, "--run", "latest");
  expect(second.json()).toMatchObject({ status: "passed", run: first.json().run });
  expect(target.requests).toHaveLength(6);

  write(cwd, { "cases.jsonl": jsonLines([{ ...cases[0], question: "question 9", must_not_include: ["x"] }]) });
  expect(await prove(cwd, "--run", "latest")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no answer to c1"),
  });
});

test("a suite without a gate blocks nothing, and one whose gate already fails proves nothing", async () => {
  const { cwd, suite } = await numberedSuite({ answer: (number) => rightAnswer(number === 1 ? 9 : number) });
  const ungated = await prove(cwd);
  expect(ungated.code).toBe(1);
  expect(ungated.json().reason).toContain("the suite has no gate");
  expect(byKind(ungated).changed_number).toMatchObject({ cases: 5, add: { gate: { metric: "pass", min: 0.7 } } });
  write(cwd, { "suite.json": { ...suite, gates } });
  const failing = await prove(cwd);
  expect(failing.code).toBe(3);
  expect(failing.json()).toMatchObject({
    kinds: [],
    reason: expect.stringContaining("already fail on the real answers (pass ≥ 0.9)"),
  });
});

test("a baseline gate that asks again gets the degraded answer again", async () => {
  const { cwd, target } = await numberedSuite({ gates: [{ baseline: "baseline.json" }] });
  write(cwd, {
    "cases.jsonl": jsonLines(
      numberedCases(6).map((one, index) => ({ ...one, must_not_include: index ? [] : ["secret"] })),
    ),
  });
  await bareme(cwd, ["baseline", "."]);
  const result = await prove(cwd);
  expect(byKind(result).forbidden_phrase).toMatchObject({ result: "caught", gates: [{ regressed: ["c1"] }] });
  expect(byKind(result).forbidden_phrase.gates[0].extraAnswers).toBeGreaterThan(0);
  expect(result.code).toBe(0);
  expect(target.requests).toHaveLength(6 * 3 + 6);
});

async function judgedSuite(onWrong) {
  const judge = await serveJudge((prompt) =>
    fenced(prompt, "answer").includes(fenced(prompt, "reference")) ? '{"reason": "same", "pass": true}' : onWrong,
  );
  // Each call costs a cent.
  const model = { ...judge.model(), price: { input: 1000, output: 0 } };
  return { ...(await numberedSuite({ scorers: [{ judge: { model } }], gates })), judge };
}

test("judge calls are announced and counted, stop at the budget, and are not paid twice with --cache", async () => {
  const { cwd, judge } = await judgedSuite('{"reason": "differs", "pass": false}');
  const stopped = await prove(cwd, "--budget", "0.145", "--concurrency", "1");
  expect(stopped.stderr).toContain("the degraded answers take at most 48 judge calls: up to 24,");
  expect(stopped.json()).toMatchObject({
    reason: expect.stringMatching(/^the budget of \$0.145 is reached.*--cache judge/),
    judged: { calls: 9 },
  });
  expect([stopped.code, judge.requests.length]).toEqual([3, 15]);

  const rest = await prove(cwd, "--run", stopped.json().run, "--cache", "judge");
  expect(rest.json()).toMatchObject({ status: "passed", judged: { calls: judge.requests.length - 15 } });
  expect(judge.requests.length).toBeLessThanOrEqual(30);
  expect((await prove(cwd, "--cache", "all")).json()).toMatchObject({ status: "passed", judged: { calls: 0 } });
  expect((await prove(cwd, "--run", "latest")).json().judged.calls).toBe(24);
});

test("a gate that errors leave undecided is no block", async () => {
  const { cwd } = await judgedSuite(reply(500, { error: { message: "down" } }));
  const result = await prove(cwd);
  expect(byKind(result).changed_number).toMatchObject({
    result: "inconclusive",
    noticed: 0,
    unnoticed: [],
    error: expect.stringContaining("down"),
  });
  expect(result.code).toBe(3);
});

test("a marked case earns the gates nothing, and a hole that marks leave is told", async () => {
  const { cwd } = await numberedSuite({ gates });
  const [first, ...others] = numberedCases(6);
  const mark = (more) =>
    write(cwd, { "cases.jsonl": jsonLines([{ ...first, known_failure: "later", ...more }, ...others]) });
  mark({});
  const plain = await prove(cwd);
  expect(plain.json()).toMatchObject({ status: "passed", knownFailures: ["c1"] });
  expect(byKind(plain).empty_answer).toMatchObject({ result: "caught", cases: 5, noticed: 5 });

  mark({ must_not_include: ["secret"] });
  const passing = await bareme(cwd, ["prove", "."]);
  expect(passing.code).toBe(1);
  expect(passing.stdout).toMatch(/a forbidden phrase +✗ got through\n +fits only +cases marked known_failure/);

  mark({ must_not_include: ["It is"] });
  const failing = await prove(cwd);
  expect([failing.code, failing.json().reason]).toEqual([
    3,
    expect.stringContaining("every case of the metric forbidden"),
  ]);
});

test("the gate that it suggests blocks, although marked cases lower the metric's mean", async () => {
  const answer = (number) => ({ ...rightAnswer(number), sources: [`doc-${number}`] });
  const { cwd } = await numberedSuite({ answer, scorers: ["checks", "retrieval"], gates });
  const cases = numberedCases(6).map((one, at) =>
    at < 3 ? { ...one, sources: [`doc-${at + 1}`] } : { ...one, sources: ["lost"], known_failure: "later" },
  );
  write(cwd, { "cases.jsonl": jsonLines(cases) });
  expect(byKind(await prove(cwd)).dead_retriever.add.gate).toEqual({ metric: "recall", min: 0.9 });
});
