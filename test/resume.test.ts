import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import Libsql from "libsql";
import { expect, test } from "vitest";
import { bareme, jsonLines, launch, root, start, write } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { figuresOf, numberedCases, numberedSuite, rightAnswer, until, verdict } from "./support/suites.ts";

const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);
const mostlyRight = (n) => (n % 7 === 0 ? { answer: "something else" } : rightAnswer(n));

test("killed at random points and resumed, a run ends as an undisturbed one, paying twice only for calls in flight", async () => {
  const [size, concurrency, kills] = [150, 4, 6];
  const { cwd, target, judge } = await numberedSuite({
    size,
    answer: (n) => sleep(n % 5, mostlyRight(n)),
    judge: (n) => sleep(n % 3, verdict(n % 11 > 0)),
    gates: [{ metric: "pass", min: 0.5 }],
  });
  const calls = () => target.requests.length + judge.requests.length;
  const undisturbed = (await run(cwd, "--store", "calm")).json();
  const before = calls();

  for (const [index, more] of fc.sample(fc.integer({ min: 1, max: 35 }), { seed: 7, numRuns: kills }).entries()) {
    const killAt = calls() + more;
    const { child, ended } = start(cwd, [
      "run",
      "suite.json",
      "--concurrency",
      `${concurrency}`,
      ...(index > 0 ? ["--resume"] : []),
    ]);
    await until(() => calls() >= killAt);
    child.kill("SIGKILL");
    await ended;
  }
  const resumed = await run(cwd, "--resume");
  expect(resumed.code).toBe(0);
  expect(figuresOf(resumed.json())).toEqual(figuresOf(undisturbed));
  expect(calls() - before).toBeLessThanOrEqual(2 * size + kills * concurrency);
  expect(readdirSync(join(cwd, ".bareme/runs")).sort()).toEqual([".gitignore", `${resumed.json().run}.sqlite`]);
});

test("Ctrl-C exits 130 with a command that resumes, and a run being written is refused", async () => {
  let hang = true;
  const { cwd, target } = await numberedSuite({ size: 9, answer: (n) => (hang && n > 4 ? undefined : rightAnswer(n)) });
  const { child, ended } = start(cwd, ["run", "suite.json", "--concurrency", "1", "--limit", "8", "--store", "runs"]);
  await until(() => target.requests.length === 5);

  const second = await run(cwd, "--resume", "--store", "runs");
  expect(second.code).toBe(2);
  expect(second.stderr).toContain("another process is writing this run");
  expect((await bareme(cwd, ["runs", "--json", "--store", "runs"])).json().runs).toMatchObject([{ state: "running" }]);

  child.kill("SIGINT");
  const { code, stderr } = await ended;
  expect(code).toBe(130);
  const unfinished = (await bareme(cwd, ["report", "latest", "--json", "--store", "runs"])).json();
  expect(unfinished).toMatchObject({ status: "inconclusive", metrics: { pass: { scored: 4, errors: 0, pending: 4 } } });

  hang = false;
  const resumed = await bareme(cwd, [.../bareme (run .*)/.exec(stderr)[1].split(" "), "--json"]);
  expect(resumed.json()).toMatchObject({ run: unfinished.run, status: "passed", cases: 8 });
  expect(target.requests.length).toBe(9);
});

test("resuming with changed cases or a changed target is refused, saying what changed", async () => {
  const { cwd, suite, target } = await numberedSuite({ answer: (n) => (n === 2 ? reply(500, {}) : rightAnswer(n)) });
  expect((await run(cwd)).code).toBe(3);
  const [one, , ...rest] = numberedCases(7);
  write(cwd, {
    "cases.jsonl": jsonLines([{ ...one, must_include: ["fact"] }, ...rest]),
    "suite.json": { ...suite, target: { http: { ...suite.target.http, url: `${target.url}/v2` } } },
  });
  const refused = await run(cwd, "--resume");
  expect(refused.code).toBe(2);
  expect(refused.stderr).toContain("added c7; edited c1; removed c2");
  expect(refused.stderr).toMatch(/target has changed .*url was .* and is now .*\/v2/);
  expect(target.requests.length).toBe(6);
});

test("a finished run is resumed without a call or a change, unless its gates have changed", async () => {
  const { cwd, suite, target } = await numberedSuite({ size: 7, answer: mostlyRight });
  const first = await run(cwd);
  const { run: id, created, notices, ...summary } = first.json();
  expect((await run(cwd, "--resume", id)).json()).toMatchObject({ ...summary, run: id, stored: created });
  write(cwd, { "suite.json": { ...suite, gates: [{ metric: "pass", min: 0.9 }] } });
  expect([first.code, (await run(cwd, "--resume", id)).code]).toEqual([0, 1]);
  expect(target.requests.length).toBe(7);
});

test("a judge corrected before resuming scores the stored answers", async () => {
  const { cwd, target, judge } = await numberedSuite({
    size: 3,
    judge: () => (judge.requests.at(-1).body.model === "j-2" ? verdict(true) : reply(500, {})),
  });
  expect((await run(cwd)).json().metrics.judge.errors).toBe(3);
  const resumed = await run(cwd, "--resume", "--judge", "compatible:j-2");
  expect(resumed.json().metrics.judge).toMatchObject({ mean: 1, scored: 3, errors: 0 });
  expect(target.requests.length).toBe(3);
});

test.skipIf(process.platform === "win32")("a full disk stops the run with a message, and the run resumes", async () => {
  const { cwd, target } = await numberedSuite({
    size: 60,
    answer: (n) => ({ answer: `fact ${n} ${"words ".repeat(3000)}` }),
  });
  const command = [
    "-c",
    'ulimit -f 1000; exec "$@"',
    "sh",
    process.execPath,
    join(root, "dist/bareme.js"),
    "run",
    "suite.json",
  ];
  const full = await launch("sh", command, { cwd }).ended;
  expect(full.code).toBe(3);
  expect(full.all).toMatch(/cannot write .* disk[\s\S]*--resume/);
  expect(target.requests.length).toBeLessThan(60);
  expect((await run(cwd, "--resume")).json()).toMatchObject({ status: "passed", metrics: { pass: { scored: 60 } } });
  expect(target.requests.length).toBeLessThanOrEqual(60 + 8);
});

test("a run of a later format, or a file that is no run, is refused and left untouched", async () => {
  const { cwd } = await numberedSuite({ size: 1 });
  const file = join(cwd, ".bareme/runs", `${(await run(cwd)).json().run}.sqlite`);
  const database = new Libsql(file);
  database.exec("pragma user_version = 99");
  database.close();
  const bytes = readFileSync(file);
  for (const args of [
    ["report", file],
    ["run", "suite.json", "--resume", file],
    ["report", "latest"],
  ]) {
    const { code, stderr } = await bareme(cwd, args);
    expect([code, stderr]).toEqual([2, expect.stringContaining("format 99")]);
  }
  expect(readFileSync(file).equals(bytes)).toBe(true);
  expect((await bareme(cwd, ["report", "cases.jsonl"])).stderr).toContain("not a Barème run file");
});
