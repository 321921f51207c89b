import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, start, write } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { shell } from "./support/shell.ts";
import { numberedSuite, rightAnswer, until, verdict } from "./support/suites.ts";

const report = async (cwd, ...args) => (await bareme(cwd, ["report", ...args])).stdout;
const commandsIn = (text) =>
  [...text.matchAll(/^(?:To|The answers|Then|A rescored).*?: (bareme .*)$/gm)].map(([, line]) => line);
const paste = async (cwd, command) => (await shell(cwd, `${command} --json`).ended).json();

/** A suite whose target fails on the second case until it is mended. */
async function ailing(keys = {}) {
  let isMended = false;
  const answer = (number) => (number === 2 && !isMended ? reply(400, "the index is down") : rightAnswer(number));
  return { ...(await numberedSuite({ size: 4, answer, ...keys })), mend: () => (isMended = true) };
}

function withTones(suite, tone) {
  const http = { ...suite.target.http, headers: { "x-tone": `\${matrix.tone}` } };
  return { "suite.json": { ...suite, matrix: { tone }, target: { http } } };
}

test.each([
  ["a whole run", []],
  ["a shard", ["--shard", "2/2"]],
  ["a selection with repeats", ["--only", "category=plain", "--repeats", "2", "--concurrency", "1"]],
])("the report of %s with errors gives the command that `run` gave, and it mends them", async (_, flags) => {
  const { cwd, mend } = await ailing();
  renameSync(join(cwd, "suite.json"), join(cwd, "l'été.json"));
  const store = ["--store", "my runs"];
  const given = commandsIn((await bareme(cwd, ["run", "l'été.json", ...store, ...flags])).stdout)[0];
  expect(commandsIn(await report(cwd, "latest", ...store))).toEqual([given]);
  expect(await report(cwd, "latest", ...store, "--format", "md")).toContain(
    `To try the failed steps again:\n\n\`\`\`sh\n${given}\n`,
  );
  mend();
  const { run, answers } = await paste(cwd, given);
  expect([given.includes(run), answers.errors]).toEqual([true, 0]);
  expect(commandsIn(await report(cwd, "latest", ...store))).toEqual([]);
});

test("a run that is going is not to be resumed, and once killed keeps its time and its budget", async () => {
  let isHeld = true;
  const answer = (number) => (number === 3 && isHeld ? new Promise(() => undefined) : rightAnswer(number));
  const { cwd, target } = await numberedSuite({ size: 3, answer, judge: () => verdict(true) });
  const { child, ended } = start(cwd, ["run", "suite.json", "--budget", "5", "--timeout", "900"]);
  await until(() => target.requests.length === 3);
  const stored = async () => JSON.parse(await report(cwd, "latest", "--json"));
  const first = await stored();
  await expect.poll(async () => (await stored()).seconds, { timeout: 30_000 }).toBeGreaterThan(first.seconds + 0.5);
  for (const format of [[], ["--format", "md"]]) {
    const text = await report(cwd, "latest", ...format);
    expect(text).toMatch(new RegExp(`It is still running. To follow it:\\s+(\`{3}sh\n)?bareme view ${first.run}`));
    expect(text).not.toContain("--resume");
  }

  child.kill("SIGKILL");
  await ended;
  const killed = await stored();
  expect(killed.seconds).toBeGreaterThan(0.5);
  const command = `bareme run suite.json --resume ${first.run} --timeout 900 --budget 5`;
  expect(await report(cwd, "latest")).toContain(`To resume: ${command}\n`);
  isHeld = false;
  const resumed = await paste(cwd, command);
  expect([resumed.answers.pending, resumed.seconds > killed.seconds]).toEqual([0, true]);
});

test("a run that its budget stopped is resumed with a higher one", async () => {
  const { cwd } = await numberedSuite({ size: 3, judge: () => verdict(true) });
  await bareme(cwd, ["run", "suite.json", "--budget", "0.02", "--concurrency", "1"]);
  const [command] = commandsIn(await report(cwd, "latest"));
  expect(command).toMatch(/--concurrency 1 --budget 0.04$/);
  expect((await paste(cwd, command)).answers.pending).toBe(0);
});

test("a variant is resumed alone, and an experiment whole", async () => {
  const { cwd, mend, suite } = await ailing();
  write(cwd, withTones(suite, ["very dry", "warm", "cold"]));
  const { experiment, variants } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  mend();
  const [alone] = commandsIn(await report(cwd, variants[0].run));
  expect((await paste(cwd, alone)).variants).toMatchObject([{ run: variants[0].run, answers: { errors: 0 } }]);
  const [whole] = commandsIn(await report(cwd, "latest"));
  expect(whole).toBe(`bareme run suite.json --resume ${experiment.id}`);
  for (const format of ["md", "html"]) expect(await report(cwd, "latest", "--format", format)).toContain(whole);
  expect((await paste(cwd, whole)).variants.map(({ answers }) => answers.errors)).toEqual([0, 0, 0]);
});

test("a rescored run's missing answers are asked for in the run that gave them", async () => {
  const { cwd, mend } = await ailing();
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  const steps = [`bareme run suite.json --resume ${run}`, `bareme rescore ${run} suite.json`];
  expect(commandsIn((await bareme(cwd, ["rescore", run])).stdout).slice(0, 2)).toEqual(steps);
  expect(commandsIn(await report(cwd, "latest"))).toEqual(steps);
  mend();
  await paste(cwd, steps[0]);
  expect(commandsIn(await report(cwd, "latest"))).toEqual([steps[1]]);
  expect((await paste(cwd, steps[1])).answers.errors).toBe(0);
});

test("a baseline's run is resumed as a baseline", async () => {
  const { cwd } = await ailing();
  const { run } = (await bareme(cwd, ["baseline", "suite.json", "--json"])).json();
  expect(commandsIn(await report(cwd, "latest"))).toEqual([`bareme baseline suite.json --resume ${run}`]);
});

test("a run file from another checkout is resumed by its path, with this checkout's suite", async () => {
  const { cwd: other, mend } = await ailing();
  const { run } = (await bareme(other, ["run", "suite.json", "--json"])).json();
  const cwd = folder();
  cpSync(join(other, ".bareme", "runs", `${run}.sqlite`), join(cwd, "ci.sqlite"));
  renameSync(join(other, "suite.json"), join(cwd, "moved.json"));
  cpSync(join(other, "cases.jsonl"), join(cwd, "cases.jsonl"));
  expect(await report(cwd, "ci.sqlite")).toContain(
    "with the suite's file as SUITE: bareme run SUITE --resume ci.sqlite",
  );
  renameSync(join(cwd, "moved.json"), join(cwd, "suite.json"));
  const [command] = commandsIn(await report(cwd, "ci.sqlite"));
  expect(commandsIn((await shell(cwd, command).ended).stdout)[0]).toBe(command);
  mend();
  expect(await paste(cwd, command)).toMatchObject({ run, answers: { errors: 0 } });
});

test("a list of errors that is cut counts what it leaves out", async () => {
  const kind = (number) => String.fromCharCode(96 + Math.max(number - 7, 1)).repeat(3);
  const { cwd, suite } = await numberedSuite({ size: 30, answer: (number) => reply(400, `fault ${kind(number)}`) });
  const text = (await bareme(cwd, ["run", "suite.json", "--repeats", "2"])).stdout;
  expect(text).toContain("16 errors  c1, c2, c3, c4, c5 and 3 more");
  expect(text).toMatch(/^36 more errors: `bareme report/m);
  expect(JSON.parse(await report(cwd, "latest", "--json")).otherErrors).toBe(6);
  write(cwd, withTones(suite, ["dry", "warm"]));
  expect((await bareme(cwd, ["run", "suite.json"])).stdout).toContain("44 more errors, in 2 variants");
});
