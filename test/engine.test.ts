import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { run as runInProcess } from "../src/index.ts";
import { bareme, folder, jsonLines, rowsOf, write } from "./support/command.ts";
import { completion, reply, serve } from "./support/server.ts";
import { figuresOf, numberedCases, numberedSuite, rightAnswer, until, verdict } from "./support/suites.ts";

const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);

/** Holds each call until `width` are in flight, the first time, and then for a turn so that any more can arrive. */
function flightCounter(width) {
  const counter = { now: 0, most: 0 };
  counter.hold = async (result) => {
    counter.most = Math.max(counter.most, ++counter.now);
    await until(() => counter.most >= width);
    await sleep(5);
    counter.now--;
    return result;
  };
  return counter;
}

test("target and judge together stay within --concurrency, and use all of it", async () => {
  const flights = flightCounter(4);
  const { cwd } = await numberedSuite({
    size: 20,
    answer: (n) => flights.hold(rightAnswer(n)),
    judge: () => flights.hold(verdict(true)),
  });
  const result = await run(cwd, "--concurrency", "4");
  expect(result.json().metrics.judge).toMatchObject({ mean: 1, scored: 20 });
  expect(flights.most).toBe(4);
  expect(readdirSync(join(cwd, ".bareme/runs")).filter((name) => name !== ".gitignore")).toEqual([
    `${result.json().run}.sqlite`,
  ]);
});

test("a target's own concurrency is kept, and its queue is no latency", async () => {
  const flights = flightCounter(1);
  const { cwd, suite } = await numberedSuite({ size: 30, answer: (n) => flights.hold(rightAnswer(n)) });
  write(cwd, { "suite.json": { ...suite, target: { ...suite.target, concurrency: 1 } } });
  const { latency, seconds } = (await run(cwd, "--concurrency", "30")).json();
  expect(flights.most).toBe(1);
  // One call at a time, the latencies cannot overlap on any machine. With the queue counted, they would sum to 15 runs.
  expect(latency.mean * 30).toBeLessThan(seconds * 2);
});

test("one slow case holds up neither the other answers nor their judging", async () => {
  let judged = 0;
  const { cwd } = await numberedSuite({
    size: 12,
    answer: (n) => until(() => n > 1 || judged === 11).then(() => rightAnswer(n)),
    judge: () => verdict(++judged > 0),
  });
  expect((await run(cwd, "--concurrency", "2")).json().metrics.pass.scored).toBe(12);
  expect((await rowsOf(cwd)).map(({ id }) => id)).toEqual(numberedCases(12).map(({ id }) => id));
});

test("a timeout closes the connection and is an error, not a score", async () => {
  // The only case is never answered, so the limit is met however slow or fast the machine is.
  let closed = false;
  const { cwd, target } = await numberedSuite({
    size: 1,
    answer: (_number, _repeat, response) => void response.on("close", () => (closed = true)),
  });
  const summary = await runInProcess(join(cwd, "suite.json"), { timeout: 0.5, store: join(cwd, "runs") });
  // This process lives on, so only the timeout can have closed the connection.
  await until(() => closed || target.requests.length === 0);
  expect(summary).toMatchObject({
    status: "inconclusive",
    metrics: { pass: { mean: null, scored: 0, errors: 1 } },
    errors: [{ step: "target", ids: ["c1"], message: expect.stringContaining("timed out after 0.5 s") }],
  });
});

test("repeats are averaged per case, and the cause of each unstable case is told", async () => {
  let asked = 0;
  const { cwd } = await numberedSuite({
    size: 4,
    answer: (n, repeat) =>
      n === 1 && repeat === 2 ? { answer: "no idea" } : n === 3 && repeat > 1 ? reply(500, {}) : rightAnswer(n),
    judge: (n) => verdict(n !== 2 || asked++ > 0),
  });
  const summary = (await run(cwd, "--repeats", "3")).json();
  expect(summary.metrics.pass).toMatchObject({ cases: 4, scored: 10, errors: 2 });
  expect(summary.metrics.pass.mean).toBeCloseTo((2 / 3 + 2 / 3 + 1 + 1) / 4, 12);
  expect(summary.unstable).toEqual(["c1", "c2"]);
  expect(summary.variations.map(({ cause }) => cause)).toEqual(["answer", "judge"]);
});

test("--only and --limit choose cases, which keep the ids of their rows", async () => {
  const { cwd } = await numberedSuite();
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(12).map(({ id, ...rest }) => rest)) });
  await run(cwd, "--only", "Catégorie=TRAP", "--limit", "3");
  expect((await rowsOf(cwd)).map(({ id }) => id)).toEqual(["3", "6", "9"]);
  const mistyped = await run(cwd, "--only", "category=trpa");
  expect(mistyped.code).toBe(2);
  expect(mistyped.stderr).toContain('did you mean "trap"?');
});

test("a broken case file makes no call and leaves no run", async () => {
  const { cwd, target } = await numberedSuite();
  write(cwd, { "cases.jsonl": jsonLines([...numberedCases(3), { ...numberedCases(1)[0], question: "again" }]) });
  const result = await run(cwd);
  expect(result.code).toBe(2);
  expect(result.json()).toMatchObject({ status: "invalid", problems: [{ file: "cases.jsonl", line: 4, id: "c1" }] });
  expect(target.requests).toEqual([]);
  expect((await bareme(cwd, ["runs", "--json"])).json().runs).toEqual([]);
});

test("a target that cannot start leaves no run", async () => {
  const cwd = folder({
    "suite.json": { cases: numberedCases(2), target: { module: "./empty.mjs" } },
    "empty.mjs": "export const other = 1;",
  });
  expect((await run(cwd)).code).toBe(2);
  expect((await bareme(cwd, ["runs", "--json"])).json().runs).toEqual([]);
});

test("nothing is reused across runs unless --cache asks, and then only the same request and repeat", async () => {
  const { cwd, target, judge } = await numberedSuite({ size: 3, judge: () => verdict(true) });
  const calls = () => [target.requests.length, judge.requests.length];
  await run(cwd);
  await run(cwd);
  expect(calls()).toEqual([6, 6]);
  expect((await run(cwd, "--cache", "judge")).json().reused).toEqual({ answers: 0, scorings: 3 });
  expect(calls()).toEqual([9, 6]);
  const all = (await run(cwd, "--cache", "all")).json();
  expect(all).toMatchObject({
    reused: { answers: 3, scorings: 3 },
    latency: { mean: null },
    usage: { inputTokens: 0 },
  });
  await run(cwd, "--cache", "all", "--repeats", "2");
  expect(calls()).toEqual([12, 9]);
  write(cwd, {
    "cases.jsonl": jsonLines(numberedCases(3).map((c) => (c.id === "c1" ? { ...c, reference: "fact 1, surely" } : c))),
  });
  await run(cwd, "--cache", "all");
  expect(calls()).toEqual([12, 10]);
});

test("--budget stops the run at an amount, and a higher one resumes it", async () => {
  const { cwd, target, judge } = await numberedSuite({ size: 10, judge: () => verdict(true) });
  const stopped = await run(cwd, "--budget", "0.035", "--concurrency", "1");
  expect(stopped.code).toBe(3);
  expect(stopped.json().usage.judge.cost).toBeCloseTo(0.04);
  expect(stopped.stderr).toMatch(/--resume .* --budget 0.07/);
  expect((await run(cwd, "--resume", "--budget", "0.035")).code).toBe(3);
  expect(judge.requests.length).toBe(4);
  const resumed = await run(cwd, "--resume", "--budget", "1");
  expect(resumed.code).toBe(0);
  expect(resumed.json().usage.cost).toBeCloseTo(0.1);
  expect([target.requests.length, judge.requests.length]).toEqual([10, 10]);
});

test("--dry-run shows prompts, calls and cost, and --budget refuses an unknown price", async () => {
  const server = await serve(() => completion("unused"));
  const model = { id: "compatible:m", baseUrl: server.url };
  const suite = (price) => ({
    cases: numberedCases(4),
    target: { model: { ...model, price }, prompt: "Answer: {{ input }}" },
    scorers: [{ judge: { model: { ...model, id: "compatible:j", price } } }],
  });
  const cwd = folder({ "suite.json": suite({ input: 1, output: 2 }), "unpriced.json": suite() });
  const forecast = (await run(cwd, "--dry-run", "--repeats", "2")).json();
  expect(forecast.calls).toEqual({ total: 16, target: 8, judge: 8 });
  expect(forecast.usage.cost).toBeGreaterThan(0);
  expect(forecast.prompts[0].messages).toEqual([{ role: "user", content: "Answer: question 1" }]);
  expect((await bareme(cwd, ["run", "unpriced.json", "--dry-run"])).stdout).toContain("cost unknown");
  const refused = await bareme(cwd, ["run", "unpriced.json", "--budget", "1"]);
  expect([refused.code, server.requests.length]).toEqual([2, 0]);
  expect(refused.stderr).toContain("price of compatible:m");
});

test("rescore calls the target zero times, and scores against today's cases", async () => {
  const { cwd, suite, target } = await numberedSuite({ gates: [{ metric: "latency_p95", max: 60 }] });
  const first = (await run(cwd)).json();
  const same = (await bareme(cwd, ["rescore", "latest", "--json"])).json();
  expect(same.run).not.toBe(first.run);
  expect(figuresOf(same)).toEqual(figuresOf(first));

  const [one, two, ...rest] = numberedCases(6);
  write(cwd, {
    "cases.jsonl": jsonLines([{ ...one, must_include: ["other"] }, { ...two, question: "question 22" }, ...rest]),
    "keyed.json": { ...suite, gates: [], target: { http: { url: "${NOT_SET}" } } },
  });
  const edited = await bareme(cwd, ["rescore", first.run, "keyed.json", "--json"]);
  expect(edited.json().metrics.pass).toMatchObject({ mean: 0.8, scored: 5, errors: 1 });
  expect(edited.json().errors[0].message).toContain("the question has changed");
  expect((await bareme(cwd, ["run", "keyed.json", "--resume", edited.json().run])).code).toBe(3);
  expect(target.requests.length).toBe(6);
  expect((await bareme(cwd, ["runs", "--json"])).json().runs.map(({ run }) => run)).toEqual([
    edited.json().run,
    same.run,
    first.run,
  ]);
});

test("a module's prints, stray errors and exit neither spoil the JSON nor pass for a verdict", async () => {
  const cwd = folder({
    "suite.json": { cases: numberedCases(2), target: { module: "./noisy.mjs" } },
    "noisy.mjs": `export default async (input) => {
      console.log("chatter"); setInterval(() => {}, 1000); Promise.reject(new Error("stray"));
      if (process.env.QUIT) process.exit(0);
      return "fact " + input.slice(9);
    };`,
  });
  const result = await run(cwd);
  expect([result.code, result.json().metrics.pass.mean]).toEqual([0, 1]);
  expect(result.stderr).toMatch(/chatter[\s\S]*stray/);
  expect((await bareme(cwd, ["run", "suite.json"], { QUIT: "1" })).code).toBe(3);
});
