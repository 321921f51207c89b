import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, rowsOf } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { numberedSuite, rightAnswer, verdict } from "./support/suites.ts";

const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);
const statuses = (result) => result.json().gates.map(({ status }) => status);

test("a target that fails on half the cases cannot pass a 0.9 gate", async () => {
  const { cwd } = await numberedSuite({
    size: 10,
    answer: (n) => (n % 2 ? reply(500, {}) : rightAnswer(n)),
    gates: [{ metric: "pass", min: 0.9 }],
  });
  const result = await run(cwd);
  expect(result.code).toBe(3);
  expect(result.json().metrics.pass).toMatchObject({ mean: 1, scored: 5, errors: 5 });
});

test("with errors, a gate passes at their worst, fails at their best, and is otherwise inconclusive", async () => {
  const { cwd } = await numberedSuite({
    size: 10,
    answer: (n) => (n <= 2 ? reply(500, {}) : n === 3 ? { answer: "wrong" } : rightAnswer(n)),
    gates: [
      { metric: "pass", min: 0.7 },
      { metric: "pass", min: 0.9 },
      { metric: "pass", min: 0.91 },
      { metric: "refused", max: 0.2 },
      { metric: "refused", max: 0.1 },
      { metric: "latency_p95", max: 100 },
      { metric: "latency_p95", max: 100, where: { category: "trap" } },
      { metric: "pass", min: 1, where: { id: ["c4", "c5"] } },
    ],
  });
  const result = await run(cwd, "--report", "out/results.xml", "--report", "out/results.md");
  expect(statuses(result)).toEqual([
    "passed",
    "inconclusive",
    "failed",
    "passed",
    "inconclusive",
    "inconclusive",
    "passed",
    "passed",
  ]);
  expect(result.code).toBe(1);
  expect(readFileSync(join(cwd, "out/results.xml"), "utf8")).toContain(
    '<testsuite name="numbered" tests="10" failures="1" errors="2"',
  );
  expect(readFileSync(join(cwd, "out/results.md"), "utf8")).toMatch(
    /### c3: the answer is wrong[\s\S]*## Errors[\s\S]*✗ failed \| pass ≥ 0.91/,
  );
});

test("a failed check settles pass even when the judge fails, and a passed one does not", async () => {
  const { cwd } = await numberedSuite({
    size: 3,
    answer: (n) => (n === 1 ? { answer: "wrong" } : rightAnswer(n)),
    judge: (n) => (n === 3 ? verdict(true) : reply(500, {})),
  });
  await run(cwd);
  expect((await rowsOf(cwd)).map(({ scores, errors }) => [scores.pass, Object.keys(errors)])).toEqual([
    [0, ["judge"]],
    [undefined, ["judge"]],
    [1, []],
  ]);
});

test("gates that could never be decided are all refused at once, before any call", async () => {
  const { cwd, target } = await numberedSuite({
    gates: [
      { metric: "pass", min: 1, where: { category: "trpa" } },
      { metric: "pass", min: 1, where: { category: ["trap", "plian"] } },
      { metric: "pass", min: 1, where: { categroy: "trap" } },
      { metric: "pas", min: 1 },
      { metric: "pass", min: 90 },
      { metric: "pass" },
      { metric: "citation", min: 1 },
    ],
  });
  const result = await run(cwd);
  expect([result.code, target.requests.length]).toEqual([2, 0]);
  expect(result.json().problems.map(({ message, fix }) => fix ?? message)).toEqual([
    'did you mean "trap"?',
    'did you mean "plain"?',
    'did you mean "category"?',
    'did you mean "pass"?',
    "write 90% as 0.9",
    "give it a min or a max",
    "the gate on citation: that metric applies to no case",
  ]);
});

test("a gate whose cases were all left out is not green", async () => {
  const { cwd } = await numberedSuite({ gates: [{ metric: "pass", min: 1, where: { category: "trap" } }] });
  const result = await run(cwd, "--limit", "2");
  expect([result.code, ...statuses(result)]).toEqual([3, "inconclusive"]);
});

test.each([[["checks", "retrieval"]], [["checks"]]])(
  "each failed case gets its diagnosis, with the scorers %j",
  async (scorers) => {
    const answerable = { must_include: ["25 jours"], must_not_include: ["secret"], sources: ["leave"] };
    const table = [
      [answerable, { answer: "25 jours", sources: ["leave.md"] }, null],
      [answerable, { answer: "12 jours", sources: ["pay.md"] }, "retrieval_missed"],
      [answerable, { answer: "12 jours", sources: ["leave.md"] }, "wrong_with_document"],
      [answerable, { answer: "Je ne trouve pas cette information.", sources: ["leave.md"] }, "refused_answerable"],
      [{ expect_refusal: true }, { answer: "Trois semaines." }, "answered_unanswerable"],
      [answerable, { answer: "25 jours, et un secret", sources: ["leave.md"] }, "forbidden"],
      [answerable, undefined, "error"],
    ];
    const cwd = folder({
      "suite.json": {
        cases: table.map(([expected], index) => ({ input: `q${index}`, ...expected })),
        target: { recorded: "answers.jsonl" },
        scorers,
      },
      "answers.jsonl": jsonLines(
        table.flatMap(([, answer], index) => (answer ? [{ id: `${index + 1}`, ...answer }] : [])),
      ),
    });
    const { stdout } = await bareme(cwd, ["run", "suite.json"]);
    expect((await rowsOf(cwd)).map(({ diagnosis }) => diagnosis)).toEqual(table.map(([, , diagnosis]) => diagnosis));
    expect(stdout).toMatch(
      /✗ 2 {2}retrieval missed the source.*\n.*q1\n.*"25 jours".*\n.*12 jours\n.*pay.md\n +why +contains: /,
    );
  },
);
