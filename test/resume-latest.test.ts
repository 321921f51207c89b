import { join } from "node:path";
import Libsql from "libsql";
import { expect, test } from "vitest";
import { bareme, write } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { numberedSuite, rightAnswer } from "./support/suites.ts";

const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);
const gates = [{ metric: "pass", min: 0.6 }];

/** A suite whose assistant can be made to answer otherwise. */
async function setUp(first, keys = { gates }) {
  const assistant = { answer: first };
  return { assistant, ...(await numberedSuite({ answer: (n) => assistant.answer(n), ...keys })) };
}

const broken = () => ({ answer: "nonsense" });
const oneError = (n) => (n === 2 ? reply(400, {}) : rightAnswer(n));
const mostlyErrors = (n) => (n > 1 ? reply(400, {}) : rightAnswer(n));

async function expectNewRun(cwd, target) {
  const before = target.requests.length;
  const { code, stderr, json } = await run(cwd, "--resume");
  expect(stderr).toContain("there is nothing to resume, so a new run begins");
  expect([code, target.requests.length - before, json().stored]).toEqual([1, 6, undefined]);
  return stderr;
}

test("with no run at all, --resume begins one", async () => {
  const { cwd, target } = await setUp(broken);
  await expectNewRun(cwd, target);
});

test.each([
  ["without errors", rightAnswer],
  ["despite an error", oneError],
])("a run that passed %s is never today's verdict", async (_, first) => {
  const { cwd, target, assistant } = await setUp(first);
  expect((await run(cwd)).code).toBe(0);
  assistant.answer = broken;
  await expectNewRun(cwd, target);
});

test("an unfinished run behind a finished one is left alone", async () => {
  const { cwd, target, assistant } = await setUp(() => reply(401, {}));
  expect((await run(cwd)).json().stopped).toContain("401");
  assistant.answer = rightAnswer;
  expect((await run(cwd)).code).toBe(0);
  assistant.answer = broken;
  await expectNewRun(cwd, target);
});

test("a finished run's errors are not tried again once a later run has died at start-up", async () => {
  const { cwd, suite, target, assistant } = await setUp(mostlyErrors);
  const first = (await run(cwd)).json();
  write(cwd, { "suite.json": { ...suite, description: "${UNSET}" } });
  expect([first.status, (await run(cwd)).code]).toEqual(["inconclusive", 2]);
  write(cwd, { "suite.json": suite });
  assistant.answer = broken;
  expect(await expectNewRun(cwd, target)).toContain(`--resume ${first.run} tries its errors again`);
});

test("nor are they a day later", async () => {
  const { cwd, target, assistant } = await setUp(mostlyErrors);
  const database = new Libsql(join(cwd, ".bareme/runs", `${(await run(cwd)).json().run}.sqlite`));
  const yesterday = new Date(Date.now() - 24 * 3_600_000);
  database.exec(`update run set data = json_set(data, '$.created', '${yesterday.toISOString()}')`);
  database.exec(`update details set data = json_set(data, '$.start', ${yesterday.getTime()})`);
  database.close();
  assistant.answer = broken;
  await expectNewRun(cwd, target);
});

test("a finished run named by its id says that its verdict is a stored one, and from when", async () => {
  const { cwd, target } = await setUp(rightAnswer);
  const { run: id, created } = (await run(cwd)).json();
  const said = `a stored verdict, from ${created.slice(0, 10)} at ${created.slice(11, 16)} UTC`;
  expect((await bareme(cwd, ["run", "suite.json", "--resume", id])).stderr).toContain(said);
  const again = (await run(cwd, "--resume", id)).json();
  expect(again).toMatchObject({ stored: created, notices: [expect.stringContaining(said)] });
  expect(target.requests.length).toBe(6);
  expect((await run(cwd, "--resume", id, "--repeats", "2")).json().stored).toBeUndefined();
});
