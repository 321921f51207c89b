import { expect, test } from "vitest";
import { bareme, rowsOf } from "./support/command.ts";
import { fenced, recordedSuite, serveJudge } from "./support/judge.ts";
import { promptOf, reply } from "./support/server.ts";

const says = (verdict) => JSON.stringify({ reason: "Read in full.", verdict });
/** Each answer names the reply that the stand-in gives for it. */
const echoing = () => serveJudge((prompt) => says(fenced(prompt, "answer").split(" ")[0]));
const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", ...flags]);

test("a model's verdict replaces the rules, and an empty answer costs no call", async () => {
  const judge = await echoing();
  const rows = ["declines", "both", "answers I don't know."].flatMap((answer) =>
    [true, false].map((expect_refusal) => ({ answer, expect_refusal })),
  );
  const cwd = recordedSuite([...rows, { answer: "", expect_refusal: true }], [{ checks: { model: judge.model() } }]);
  await run(cwd);
  const scored = await rowsOf(cwd);
  expect(scored.map(({ scores }) => `${scores.refused}${scores.refusal}`)).toEqual([
    "11",
    "10",
    "10",
    "10",
    "00",
    "01",
    "00",
  ]);
  expect(scored[2].reasons.refusal).toBe("declines, then answers anyway: Read in full.");
  expect(scored[3].reasons.refusal).toBe("refuses in part, where an answer was expected");
  expect(judge.requests).toHaveLength(6);
});

test.each([
  ["an unreadable verdict", "It is hard to tell."],
  ["a verdict off the list", says("maybe")],
  ["a failed call", reply(500, { error: { message: "down" } })],
])("%s is an error on refusal and refused alone", async (_, given) => {
  const judge = await serveJudge(() => given);
  const row = { answer: "25 days", must_include: ["25 days"], expect_refusal: false };
  const cwd = recordedSuite([row], [{ checks: { model: judge.model() } }]);
  const { code } = await run(cwd);
  const [{ scores, errors }] = await rowsOf(cwd);
  expect(scores).toEqual({ contains: 1 });
  expect(errors).toHaveProperty("refusal");
  expect(code).toBe(3);
});

test("the prompt is in the suite's language, with its own phrases, and does not say what is expected", async () => {
  const judge = await echoing();
  const checks = { model: judge.model(), language: "fr", refusals: ["Joker"] };
  const rows = [true, false].map((expect_refusal) => ({ input: "Combien ?", answer: "declines", expect_refusal }));
  for (const row of rows) await run(recordedSuite([row], [{ checks }]));
  const [first, second] = judge.requests.map(promptOf);
  expect(first).toMatch(/^Dites si la réponse/);
  expect(fenced(first, "refusals")).toBe("Joker");
  expect(second).toBe(first);
});

test("its calls are previewed, cached, paid for within the budget, and checked by doctor", async () => {
  const judge = await serveJudge(() => says("declines"));
  const model = { ...judge.model(), price: { input: 1000, output: 1000 } };
  const rows = Array.from({ length: 8 }, () => ({ answer: "Joker", expect_refusal: true }));
  const cwd = recordedSuite(rows, [{ checks: { model } }]);
  expect((await run(cwd, "--dry-run")).stdout).toContain("Say whether the answer below declines");
  expect(judge.requests).toHaveLength(0);
  await run(cwd, "--cache", "judge");
  await run(cwd, "--cache", "judge");
  expect(judge.requests).toHaveLength(8);
  expect((await run(cwd, "--budget", "0.001", "--concurrency", "1")).code).toBe(3);
  expect(judge.requests.length).toBeLessThan(16);
  const { stdout } = await bareme(cwd, ["doctor", "suite.json", "--json"]);
  expect(JSON.parse(stdout).models).toMatchObject([{ role: "checks" }]);
});

test("a language without a model is refused", async () => {
  const { code, stderr } = await run(
    recordedSuite([{ answer: "a", expect_refusal: true }], [{ checks: { language: "fr" } }]),
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining("these checks have no model")]);
});
