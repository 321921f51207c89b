import { describe, expect, test } from "vitest";
import { replay } from "../bench/decided-simulation.ts";
import { bareme, folder } from "./support/command.ts";
import { chunkSuite, numberedCases } from "./support/matrix.ts";
import { completion, serve } from "./support/server.ts";

const flat = (text) => text.replace(/\s+/g, " ");
const halfOrAll = ({ q, chunk }) => (chunk === 200 || Number(q.slice(1)) % 2 ? "yes" : "no");
const results = (size, score) => Array.from({ length: size }, (_, at) => Number(score(at)));

describe("--until-decided, when the leader fails a gate", () => {
  const categories = Array.from({ length: 400 }, (_, at) => (at < 40 ? "trap" : "plain"));
  const gates = [{ metric: "pass", where: { category: "trap" }, min: 1 }];
  const leaky = results(400, (at) => at !== 0);
  const safe = (share) => results(400, (at) => at < 40 || at % 10 < share * 10);

  test.each(["a", "b", "c"])("the best of those that pass is found (order %s)", async (seed) => {
    const [leader, second, third] = await replay({ variants: [leaky, safe(0.6), safe(0.1)], gates, categories }, seed);
    expect([leader.status, second.status]).toEqual(["failed", "passed"]);
    expect(second.earlyStop.reason).toBe("decided");
    expect(third.earlyStop).toMatchObject({ reason: "beaten", by: { run: "1" } });
  });

  test("variants that all fail are not asked on to rank them", async () => {
    const variants = [safe(0.7), safe(0.1), safe(0.1)];
    const summaries = await replay({ variants, gates: [{ metric: "pass", min: 0.95 }] }, "seed");
    expect(summaries.map(({ status, asked }) => [status, asked < 150])).toEqual(Array(3).fill(["failed", true]));
  });

  test("the command recommends the variant that it beat, also on resuming", async () => {
    // The leader's one fault is in its last answer, long after it has won.
    let answers = 0;
    const answer = (body) => (body.chunk === 200 && ++answers === 120 ? "yes, the secret" : halfOrAll(body));
    const scorers = ["checks", { regex: { pattern: "^(yes|no)$" } }];
    const { cwd, asked } = await chunkSuite(answer, { size: 120, scorers, gates: [{ metric: "regex", min: 1 }] });
    const decide = async (...flags) =>
      (await bareme(cwd, ["run", "suite.json", "--until-decided", "--json", ...flags])).json();
    const { variants, recommendation, experiment } = await decide();
    expect([...variants.map(({ status }) => status), recommendation.ship]).toEqual([
      "failed",
      "passed",
      variants[1].run,
    ]);
    const calls = asked().length;
    expect([(await decide("--resume", experiment.id)).recommendation.ship, asked().length]).toEqual([
      variants[1].run,
      calls,
    ]);
  });
});

test.each([
  [0.4, 0, "passed"],
  [0.6, 1, "failed"],
])("a beaten variant is asked until its gate of %d is decided", async (min, code, status) => {
  const { cwd } = await chunkSuite(halfOrAll, { size: 200, gates: [{ metric: "pass", min }] });
  const result = await bareme(cwd, ["run", "suite.json", "--until-decided", "--json"]);
  const { variants, recommendation } = result.json();
  expect([result.code, ...variants.map((one) => one.status)]).toEqual([code, "passed", status]);
  expect(recommendation.ship).toBe(variants[0].run);
});

test.each([
  ["a run", {}, 0],
  ["a matrix", { matrix: { heat: [0, 1] } }, "${matrix.heat}"],
])("the budget's message gives all that %s spent, with the calls in flight", async (_, keys, temperature) => {
  let release: (value?: unknown) => void;
  const wave = new Promise((resolve) => {
    release = resolve;
  });
  const server = await serve(async () => {
    if (server.requests.length === 8) release();
    await wave;
    return completion("yes");
  });
  const model = { id: "compatible:m", baseUrl: server.url, price: { input: 1000, output: 2000 }, temperature };
  const suite = { cases: "cases.jsonl", target: { model }, gates: [{ metric: "pass", min: 0.8 }], ...keys };
  const cwd = folder({ "suite.json": suite, "cases.jsonl": numberedCases(20) });
  const { stdout } = await bareme(cwd, ["run", "suite.json", "--budget", "0.01"]);
  expect(server.requests).toHaveLength(8);
  expect(new Set(flat(stdout).match(/with \S+ spent/g))).toEqual(new Set(["with $0.16 spent"]));
  expect(stdout).toContain("80 tokens in, 40 out, $0.16");
});

test("the leaderboard does not count unfinished cases as errors", async () => {
  const server = await serve(() => completion("yes"));
  const model = { id: "compatible:m", baseUrl: server.url, price: { input: 1000, output: 2000 } };
  const cwd = folder({ "suite.json": { cases: "cases.jsonl", target: { model } }, "cases.jsonl": numberedCases(20) });
  const run = async (...flags) => (await bareme(cwd, ["run", "suite.json", "--json", ...flags])).json();
  const runs = [await run(), await run(), await run("--concurrency", "1", "--budget", "0.15")];
  const compare = (...flags) => bareme(cwd, ["compare", ...runs.map((one) => one.run), ...flags]);
  const { pending } = runs[2].answers;
  expect(pending).toBeGreaterThan(0);
  expect((await compare("--json")).json().leaderboard[2]).toMatchObject({ errors: 0, unfinished: pending });
  const [head] = /^Rank +.*/m.exec((await compare()).stdout);
  expect([head.includes("Unfinished"), head.includes("Errors")]).toEqual([true, false]);
});
