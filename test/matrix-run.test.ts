import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, start, write } from "./support/command.ts";
import { serveJudge } from "./support/judge.ts";
import { chunkSuite, numberedCases, variantsIn } from "./support/matrix.ts";
import { completion, reply, serve } from "./support/server.ts";

const runJson = (cwd, ...args) => bareme(cwd, ["run", "suite.json", "--json", ...args]);

/** Counts the calls that are under way at once. */
function crowd(answer) {
  const seen = { now: 0, most: 0 };
  const handle = async () => {
    seen.most = Math.max(seen.most, ++seen.now);
    await setTimeout(15);
    seen.now--;
    return answer;
  };
  return { seen, handle };
}

async function modelSuite(handle, settings = {}, size = 4) {
  const server = await serve(handle);
  const target = { model: { baseUrl: server.url, retries: 0, temperature: "${matrix.heat}", ...settings } };
  const suite = { cases: "cases.jsonl", matrix: { heat: [0, 1] }, target };
  return { server, cwd: folder({ "suite.json": suite, "cases.jsonl": numberedCases(size) }) };
}

test("variants are asked in turn", async () => {
  const { cwd, asked } = await chunkSuite(() => "yes", { matrix: { chunk: [1, 2, 3] }, size: 2 });
  const result = await runJson(cwd, "--concurrency", 1);
  expect(asked()).toEqual(["1 Q0", "2 Q0", "3 Q0", "1 Q1", "2 Q1", "3 Q1"]);
  expect(result.stderr).toMatch(/^6\/6 answers/m);
});

test("--concurrency, a target's concurrency and a model's each hold for all the variants together", async () => {
  const flag = crowd("yes");
  await runJson((await chunkSuite(flag.handle)).cwd, "--concurrency", 3);
  const target = crowd("yes");
  await runJson((await chunkSuite(target.handle, { target: { concurrency: 1 } })).cwd);
  const model = crowd(completion("yes"));
  await runJson((await modelSuite(model.handle, { id: "compatible:a", concurrency: 1 })).cwd);
  expect([flag, target, model].map(({ seen }) => seen.most > 0 && seen.most <= (seen === flag.seen ? 3 : 1))).toEqual([
    true,
    true,
    true,
  ]);
});

test("one budget stops all the variants, and resuming asks only for the rest", async () => {
  const { cwd, server } = await modelSuite(() => completion("yes"), {
    id: "compatible:a",
    price: { input: 1e5, output: 0 },
  });
  const stopped = await runJson(cwd, "--budget", 3, "--concurrency", 1);
  expect([stopped.code, server.requests.length]).toEqual([3, 3]);
  const { experiment, variants } = stopped.json();
  expect(stopped.stderr).toContain(`--resume ${experiment.id} --concurrency 1 --budget 6`);
  await runJson(cwd, "--resume", variants[1].run, "--budget", 3);
  expect(server.requests.length).toBe(3);
  const resumed = await runJson(cwd, "--resume", experiment.id);
  expect([resumed.code, server.requests.length]).toEqual([0, 8]);
  expect(resumed.json().variants.map(({ run }) => run)).toEqual(variants.map(({ run }) => run));
});

test("one model's bad key leaves the others to finish, and a bare --resume remembers the models", async () => {
  let isRefused = true;
  const handle = ({ body }) => (isRefused && body.model === "b" ? reply(401, { error: "bad key" }) : completion("yes"));
  const { cwd, server } = await modelSuite(handle);
  const first = await runJson(cwd, "--model", "compatible:a", "--model", "compatible:b");
  expect([first.code, ...first.json().variants.map(({ status }) => status)]).toEqual([
    3,
    "passed",
    "inconclusive",
    "passed",
    "inconclusive",
  ]);
  isRefused = false;
  server.requests.length = 0;
  const second = await runJson(cwd, "--resume");
  expect([second.code, server.requests.map(({ body }) => body.model).join("")]).toEqual([0, "bbbbbbbb"]);
  expect(second.json().variants.map(({ stored }) => stored !== undefined)).toEqual([true, false, true, false]);
});

test.each(["SIGINT", "SIGKILL"])("after %s, --resume finishes every variant", async (signal) => {
  const { cwd, asked, server } = await chunkSuite(() => {
    if (server.requests.length !== 4) return "yes";
    running.child.kill(signal);
    return new Promise(() => undefined);
  });
  const running = start(cwd, ["run", "suite.json", "--concurrency", "1"]);
  const { code, stderr } = await running.ended;
  if (signal === "SIGINT") expect([code, stderr]).toEqual([130, expect.stringContaining("3 of 8 answers")]);
  expect((await runJson(cwd, "--resume")).code).toBe(0);
  expect([asked().length, new Set(asked()).size]).toEqual([9, 8]);
});

test("a variant whose run was never made is made on resuming, from the stored models", async () => {
  const { cwd, server } = await modelSuite(() => completion("yes"), {}, 1);
  const { variants } = (await runJson(cwd, "--model", "compatible:a", "--model", "compatible:b")).json();
  for (const { run } of variants.slice(1)) rmSync(join(cwd, ".bareme/runs", `${run}.sqlite`));
  const resumed = await runJson(cwd, "--resume", variants[0].run);
  expect([variantsIn(resumed), server.requests.length]).toEqual([variants.map(({ variant }) => variant), 7]);
});

test("a value added to the matrix adds its variant, and a finished experiment is otherwise run anew", async () => {
  const { cwd, suite, asked } = await chunkSuite(() => "yes", { size: 1 });
  const { experiment } = (await runJson(cwd)).json();
  write(cwd, { "suite.json": { ...suite, matrix: { chunk: [100, 200, 500] } } });
  const grown = await runJson(cwd, "--resume");
  expect([grown.json().experiment.id, asked()]).toEqual([experiment.id, ["200 Q0", "500 Q0", "100 Q0"]]);
  const anew = await runJson(cwd, "--resume");
  expect([anew.json().experiment.id === experiment.id, asked().length]).toEqual([false, 6]);

  write(cwd, { "suite.json": { ...suite, matrix: { chunk: [7] } } });
  const changed = await runJson(cwd, "--resume", experiment.id);
  expect([changed.code, changed.all]).toEqual([2, expect.stringContaining("no longer has any of its variants")]);
});

test("an unfinished run of one variant is not resumed as the whole matrix", async () => {
  let isDown = true;
  const { cwd } = await chunkSuite(({ chunk }) => (isDown ? reply(401, {}) : chunk === 200 ? "yes" : "no"), {
    gates: [{ metric: "pass", min: 1 }],
  });
  const alone = await runJson(cwd, "--variant", "chunk=200");
  isDown = false;
  const whole = await runJson(cwd, "--resume");
  expect([alone.code, whole.code, variantsIn(whole).length]).toEqual([3, 1, 2]);
  expect((await runJson(cwd, "--resume", alone.json().run)).json()).toMatchObject({
    run: alone.json().run,
    status: "passed",
  });
});

async function judgedSuite(answer, decide, rest) {
  const judge = await serveJudge(decide);
  const scorers = [{ judge: { model: { ...judge.model(), price: { input: 1e5, output: 0 } } } }];
  const made = await chunkSuite(answer, { matrix: { chunk: [1, 2, 3] }, scorers, ...rest });
  write(made.cwd, { "cases.jsonl": jsonLines([{ id: "a", input: "Q", criterion: "It agrees." }]) });
  return { ...made, judge };
}
const verdict = JSON.stringify({ reason: "It does.", verdict: "pass" });

test("one answer is judged and paid for once in each repeat, whatever its sources, also after resuming", async () => {
  const answer = ({ chunk }) => ({
    answer: chunk === 3 ? "Indeed" : "Yes",
    sources: [{ id: "d", text: `A passage of ${chunk} words.` }],
  });
  const { cwd, suite, judge } = await judgedSuite(answer, () => verdict, { repeats: 2 });
  const { variants, experiment } = (await runJson(cwd)).json();
  expect(variants.map(({ metrics }) => metrics.pass.mean)).toEqual([1, 1, 1]);
  expect([judge.requests.length, variants.reduce((sum, { usage }) => sum + usage.judge.cost, 0)]).toEqual([4, 4]);
  write(cwd, { "suite.json": { ...suite, matrix: { chunk: [1, 2, 3, 4] } } });
  const grown = (await runJson(cwd, "--resume", experiment.id)).json();
  expect([grown.variants[3].metrics.pass.mean, judge.requests.length]).toEqual([1, 4]);
});

test("a judge that is shown the sources judges each variant's", async () => {
  const { cwd, suite, judge } = await judgedSuite(
    ({ chunk }) => ({ answer: "Yes", sources: [{ id: "d", text: `A passage of ${chunk} words.` }] }),
    () => verdict,
  );
  const scorers = [{ judge: { ...suite.scorers[0].judge, prompt: "Is {{ answer }} in {{ retrieved }}?" } }];
  write(cwd, { "suite.json": { ...suite, scorers } });
  const result = await runJson(cwd);
  expect(judge.requests.length, result.all).toBe(3);
});

test("a failed verdict is not shared", async () => {
  const { cwd, judge } = await judgedSuite(
    () => "Yes",
    () => (judge.requests.length === 1 ? reply(400, { error: "no" }) : verdict),
  );
  const { variants } = (await runJson(cwd)).json();
  expect([variants.map(({ answers }) => answers.errors).sort(), judge.requests.length]).toEqual([[0, 0, 1], 2]);
});

test("the terminal, the reports, the job summary and `latest` give the whole experiment", async () => {
  const gates = [{ metric: "pass", min: 0.9 }];
  const { cwd } = await chunkSuite(({ chunk }) => (chunk === 200 ? "no" : "yes"), { gates, size: 12 });
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(cwd, "job.md") };
  const { code, stdout } = await bareme(cwd, ["run", "suite.json", "--report", "all.xml"], env);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/Failed +chunk=200: pass ≥ 0.9[\s\S]*Ship chunk=500[\s\S]*1 failed, 1 passed/),
  ]);
  expect(stdout).toContain("The worst variant sets this status and the exit code, even though chunk=500 passed.");
  expect(readFileSync(join(cwd, "all.xml"), "utf8")).toMatch(
    /chunk=500" tests="1" failures="0"[\s\S]*chunk=200" tests="1" failures="1"/,
  );
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain("Ship chunk");

  const stored = (await bareme(cwd, ["report", "latest", "--json"])).json();
  expect([stored.status, stored.leaderboard.map(({ variant }) => variant.chunk)]).toEqual(["failed", [500, 200]]);
  rmSync(join(cwd, ".bareme/runs", `${stored.variants[0].run}.sqlite`));
  expect((await bareme(cwd, ["report", stored.experiment.id, "--json"])).json().status).toBe("inconclusive");
});

test("--until-decided stops asking once one variant is clearly the best", async () => {
  const { cwd, server } = await chunkSuite(({ chunk }) => (chunk === 200 ? "no" : "yes"), { size: 300 });
  const result = await runJson(cwd, "--until-decided");
  expect(result.json().variants.map(({ earlyStop }) => earlyStop.reason)).toEqual(["beaten", "best"]);
  expect([result.code, server.requests.length < 150]).toEqual([0, true]);
});
