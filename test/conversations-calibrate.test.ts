import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRecords } from "../src/io/records.ts";
import { bareme, jsonLines, parseLines, write } from "./support/command.ts";
import { chatSuite } from "./support/conversations.ts";
import { fenced, serveJudge } from "./support/judge.ts";
import { openViewer } from "./support/viewer.ts";

/** The judge fails the answers to "bad", and nothing else. */
async function judgedRun(cases) {
  const judge = await serveJudge((prompt) => {
    const pass = fenced(prompt, "answer") !== "Re bad";
    return JSON.stringify({ reason: pass ? "Fine." : "Poor.", pass });
  });
  const cwd = chatSuite({ target: { module: "agent.mjs" }, scorers: [{ judge: { model: judge.model() } }] }, cases, {
    "agent.mjs": `export default (input, context) => ({ answer: "Re " + input, tool_calls: input === "call" ? [{ name: "move", arguments: { day: 5 }, result: "moved" }] : [] });`,
  });
  await bareme(cwd, ["run", "suite.json"]);
  return cwd;
}

async function sheetOf(cwd) {
  await bareme(cwd, ["calibrate", "latest", "--sample", "100", "--out", "sheet.csv"]);
  const rows = [];
  const options = { notify: () => undefined, isHeader: (name) => name === "id" };
  for await (const { spelt } of readRecords({ file: join(cwd, "sheet.csv") }, options)) rows.push(spelt);
  return rows;
}

function calibrate(cwd, labels, ...args) {
  write(cwd, { "labels.jsonl": jsonLines(labels) });
  return bareme(cwd, ["calibrate", "latest", "--labels", "labels.jsonl", "--json", ...args]);
}

const judged = (input) => ({ input, criterion: `About ${input}` });
const threeTurns = (id) => ({ id, turns: ["good", "bad", "fine"].map(judged) });

test("the sheet shows what the judge saw: the conversation so far with its calls, or all of it", async () => {
  const messages = ["Before", "Yes", "call"].map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  const cwd = await judgedRun([
    { id: "turn", turns: ["call", judged("second"), "later"] },
    { id: "whole", turns: ["first", "second"], criterion: "Throughout" },
    { id: "history", messages, criterion: "Now" },
  ]);
  const rows = Object.fromEntries((await sheetOf(cwd)).map((row) => [row.id, row]));
  const call = 'user: call\ntool_call: move({"day":5})\ntool_result: moved\nassistant: Re call';
  expect(rows.turn).toMatchObject({
    turn: "2",
    conversation: `${call}\nuser: second\nassistant: Re second`,
    input: "second",
    criterion: "About second",
    answer: "Re second",
  });
  expect(rows.whole).toMatchObject({
    conversation: "user: first\nassistant: Re first\nuser: second\nassistant: Re second",
    criterion: "Throughout",
  });
  expect(rows.history.conversation).toBe(`user: Before\nassistant: Yes\n${call}`);
  const labels = Object.values(rows).map((row) => ({ ...row, score: "pass" }));
  expect((await calibrate(cwd, labels)).json()).toMatchObject({ labelled: 3, agreement: 1 });
});

test("a label meets the verdict on its own turn, cases are what is counted, and the corrected score holds", async () => {
  const cwd = await judgedRun(Array.from({ length: 60 }, (_, index) => threeTurns(`c${index}`)));
  const rows = await sheetOf(cwd);
  expect([rows.length, new Set(rows.map(({ turn }) => turn)).size]).toEqual([60, 3]);
  const labels = rows
    .slice(0, 30)
    .map(({ id, answer, answer_hash }) => ({ id, answer_hash, score: answer !== "Re bad" }));
  const { labelled, agreement, corrected } = (await calibrate(cwd, labels)).json();
  expect([labelled, agreement]).toEqual([30, 1]);
  expect(Math.abs(corrected.mean - 2 / 3)).toBeLessThanOrEqual(Math.abs(corrected.labelsOnly.mean - 2 / 3) / 2 + 1e-9);

  const byNumber = await calibrate(
    cwd,
    [1, 2, 3].map((turn) => ({ id: "c0", turn, score: "pass" })),
  );
  expect(byNumber.json()).toMatchObject({
    labelled: 1,
    labels: 3,
    disagreements: [{ turn: 2, input: "bad", answer: "Re bad", reason: "Poor." }],
  });
  const whole = [{ id: "c0", score: "fail" }];
  expect(await calibrate(cwd, whole)).toMatchObject({ code: 2, stderr: expect.stringContaining('a column "turn"') });
  expect((await calibrate(cwd, whole, "--metric", "pass")).json().agreement).toBe(1);
});

test("the viewer gives a turn with its transcript, and saves its label for that turn", async () => {
  const cwd = await judgedRun([{ id: "a", turns: ["good", judged("bad"), "fine"] }]);
  const { run } = (await bareme(cwd, ["report", "latest", "--format", "json"])).json();
  const { get, send, origin } = await openViewer(cwd);
  const { answers, file } = await get("batch", { run });
  const [{ id, repeat, answer_hash, turn, transcript }] = answers;
  expect([turn, transcript.map(({ content }) => content)]).toEqual([2, ["good", "Re good", "bad", "Re bad"]]);
  for (const score of [1, 0]) {
    const body = JSON.stringify({ run, metric: "judge", id, repeat, answer_hash, score, rater: "A" });
    expect((await send("/api/label", { method: "PUT", headers: { origin }, body })).status).toBe(200);
  }
  expect(parseLines(readFileSync(join(cwd, file), "utf8"))).toMatchObject([{ turn: 2, score: 0 }]);
  expect((await get("batch", { run, rater: "A" })).answers[0].given).toBe(0);
});
