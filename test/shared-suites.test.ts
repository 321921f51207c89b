import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InvalidInput, readRows, run } from "../src/index.ts";
import { folder, root } from "./support/command.ts";
import { completion, promptOf, serve } from "./support/server.ts";

const home = join(root, "test/fixtures/suites");
const suites = readdirSync(home).filter((name) => !name.includes("."));
const exitCodes = { passed: 0, failed: 1, inconclusive: 3 };

/** Runs a suite, and gives its rows and all that it said, or else only why it was refused. */
async function outcomeOf(name) {
  const file = join(home, name, "replies.json");
  const replies = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : ["ok"];
  const standIn = await serve((request) =>
    completion(replies[/CASE-(\d+)/.exec(promptOf(request))?.[1]] ?? replies[0]),
  );
  const events = [];
  const options = { store: folder(), env: { STANDIN: standIn.url }, onEvent: (event) => events.push(event) };
  try {
    const summary = await run(join(home, name), options);
    const means = Object.entries(summary.metrics).map(([metric, { mean }]) => `${metric} ${mean}`);
    const said = `${JSON.stringify(events)}\n${means.join("\n")}`;
    return { summary, said, rows: await readRows(summary.run, options), requests: standIn.requests };
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return { said: error.message, requests: standIn.requests };
  }
}

test.each(suites)("%s", async (name) => {
  const expected = JSON.parse(readFileSync(join(home, name, "expected.json"), "utf8"));
  const { summary, said, rows, requests } = await outcomeOf(name);
  for (const [id, acceptable] of Object.entries(expected.scores ?? {})) {
    const row = rows?.find((one) => one.id === id);
    const score = row
      ? (row.scores[expected.metric] ?? (Object.keys(row.errors).length > 0 ? "error" : "none"))
      : "not run";
    expect([acceptable].flat(), `${id}: ${rows ? JSON.stringify(row?.reasons) : said}`).toContain(score);
  }
  if (expected.exit) expect(expected.exit).toContain(summary ? exitCodes[summary.status] : 2);
  if (expected.cases) expect(summary?.cases, said).toBe(expected.cases);
  if (expected.says) expect(said).toMatch(new RegExp(expected.says));
  if (expected.roles) {
    const sent = requests.map(({ body }) => body.messages.map(({ role }) => role));
    expect(sent).toEqual(summary ? [expected.roles] : []);
  }
  if (expected.judgeSees && !said.includes(expected.orNames)) {
    expect(requests.map(promptOf).join()).toContain(expected.judgeSees);
  }
});
