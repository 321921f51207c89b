import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bareme, jsonLines, parseLines, write } from "./support/command.ts";
import { chatSuite } from "./support/conversations.ts";
import { runToLabel } from "./support/labelling.ts";
import { openViewer, twoRuns } from "./support/viewer.ts";

test("labels are blind, checked, replaced when a rater changes their mind, and read by calibrate", async () => {
  const { cwd, b: run } = await twoRuns();
  const { get, send, origin } = await openViewer(cwd);
  const batch = await get("batch", { run });
  expect(JSON.stringify(batch)).not.toMatch(/Contredit|Exact|"status"/);
  const put = ({ id, repeat, answer_hash }, rest) =>
    send("/api/label", {
      method: "PUT",
      headers: { origin },
      body: JSON.stringify({ run, metric: "quality", id, repeat, answer_hash, rater: "A", ...rest }),
    });
  await Promise.all(batch.answers.map((answer) => put(answer, { score: 5, rater: "A" })));
  const paie = batch.answers.find(({ id }) => id === "paie");
  await put(paie, { score: 2, rater: "a" });
  for (const wrong of [
    { score: 6 },
    { score: "5" },
    ...[undefined, "", " ", "-", "\u200b"].map((rater) => ({ score: 5, rater })),
    { score: 5, answer_hash: "0" },
    { score: 5, metric: "../other" },
  ]) {
    expect((await put(paie, wrong)).status).toBe(400);
  }
  const rows = parseLines(readFileSync(join(cwd, batch.file), "utf8"));
  expect(rows).toHaveLength(4);
  expect(rows.at(-1)).toEqual({ id: "paie", score: 2, repeat: 1, rater: "A", answer_hash: paie.answer_hash });
  expect((await get("batch", { run, rater: "A" })).answers.map(({ given }) => given).sort()).toEqual([2, 5, 5, 5]);
  expect((await get("batch", { run, rater: "B" })).answers.filter((one) => "given" in one)).toEqual([]);
  const calibration = (await bareme(cwd, [...batch.command.split(" ").slice(1), "--json"])).json();
  expect(calibration).toMatchObject({ labelled: 4, agreement: 1 });
  expect(calibration).toMatchObject(await get("agreement", { run, rater: "A" }));
});

const calibrated = async ({ cwd, run, file }, ...flags) =>
  await bareme(cwd, ["calibrate", run, "--labels", file, ...flags]);

test("names that differ in case, spaces or Unicode form are one rater, under their first spelling", async () => {
  const { give, saved, viewer, run } = await runToLabel();
  for (const rater of [" Zoé  L ", "zoe\u0301 l", "ＺＯÉ　Ｌ", "Zo\u200béL"]) await give([1, 3, rater]);
  await give([1, 4, "第一 評価者"]);
  await give([1, 5, "第一評価者"]);
  expect(saved()).toEqual([
    [1, 3, "Zoé L"],
    [1, 5, "第一 評価者"],
  ]);
  const batch = await viewer.get("batch", { run, rater: "ZOEL" });
  expect([batch.rater, batch.raters, batch.answers[0].given]).toEqual(["Zoé L", ["Zoé L", "第一 評価者"], 3]);
});

test("a rater is sent nothing of the judge or of other raters on answers that they have yet to label", async () => {
  const { store, give, viewer, run, answers } = await runToLabel();
  const agreement = (more) => viewer.get("agreement", { run, rater: "B", ...more });
  const sent = async () => [await agreement(), (await viewer.get("batch", { run, rater: "B" })).answers];
  const both = [
    [1, 5, "A"],
    [1, 4, "B"],
  ];
  store(both);
  const alone = await sent();
  store([...both, [2, 1, "A"], [3, 3, "A"], [3, 4, "A"], [4, 5]]);
  expect(await sent()).toEqual(alone);
  expect(JSON.stringify(alone).match(/Reason \d+/g)).toEqual([`Reason ${answers[0].id}`]);
  expect(alone[0]).toMatchObject({ labelled: 1, labels: 1, raters: 1 });
  expect(alone[0]).not.toHaveProperty("corrected");
  expect((await agreement({ overall: "yes" })).corrected.judgeOnly.mean).toBe(2);
  for (const rater of ["", "C"]) expect(Object.keys(await agreement({ rater }))).toEqual(["message"]);

  store(both);
  for (const number of [2, 3, 4]) await give([number, 2, "B"]);
  expect((await agreement()).corrected.judgeOnly.mean).toBe(2);
});

test("a rater's agreement and disagreements are their own, where calibrate reads every rater's", async () => {
  const labelling = await runToLabel();
  const { store, viewer, run, answers } = labelling;
  store([
    [1, 2, "A"],
    [1, 5, "B"],
    [1, 5],
    [2, 2, "A"],
    [2, 2, "B"],
  ]);
  const agreement = (rater) => viewer.get("agreement", { run, rater });
  expect(await agreement("a")).toMatchObject({ labels: 2, raters: 1, agreement: 1, disagreements: [] });
  expect(await agreement("B")).toMatchObject({ agreement: 0.5, disagreements: [{ id: answers[0].id, people: 5 }] });
  expect((await calibrated(labelling, "--json")).json()).toMatchObject({ labels: 5, raters: 2 });
});

async function sheetOf(cwd, ...flags) {
  await bareme(cwd, ["calibrate", "latest", "--sample", "99", "--out", "sheet.csv", ...flags]);
  return readFileSync(join(cwd, "sheet.csv"), "utf8");
}

test("with more repeats, a labelled case keeps its answer for every rater, and the others draw among all", async () => {
  const cases = Array.from({ length: 40 }, (_, index) => ({ id: `c${index}`, input: "Hi", must_include: ["Hello"] }));
  const cwd = chatSuite({ target: { module: "agent.mjs" }, scorers: ["checks"] }, cases, {
    "agent.mjs": 'export default () => "Hello " + Math.random();',
  });
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  const viewer = await openViewer(cwd, run);
  const batch = (rater) => viewer.get("batch", { run, rater, size: 40 });
  const { answers, file } = await batch("A");
  const labelled = answers.slice(0, 15);
  const labels = labelled.map(({ id, repeat, answer_hash }) => ({ id, repeat, answer_hash, score: 1, rater: "A" }));
  write(cwd, { [file]: jsonLines(labels) });
  expect(await bareme(cwd, ["run", "suite.json", "--resume", run, "--repeats", "3"])).toMatchObject({ code: 0 });

  const [own, other] = [(await batch("A")).answers, (await batch("B")).answers];
  expect(own.slice(0, 15)).toEqual(labelled.map((answer) => ({ ...answer, given: 1 })));
  expect(own).toMatchObject(other);
  expect(own.slice(15).some(({ repeat }) => repeat > 1)).toBe(true);
  expect((await sheetOf(cwd, "--metric", "pass")).match(/Hello \d[-.e\d]*/g)).toEqual(
    other.map(({ answer }) => answer),
  );
});

test("without a judge, the batch and the sheet say what a case requires, turn by turn, and not what was met", async () => {
  const cases = [
    {
      id: "one",
      input: "Hi",
      must_include: ["25 days"],
      must_not_include: ["30 days"],
      expect_refusal: false,
      sources: ["leave.pdf"],
      expect_tools: [{ name: "search", arguments: { topic: "leave" } }],
      forbid_tools: ["delete"],
    },
    { id: "listed", input: "Salary?", checks: ["refusal"] },
    { id: "turns", turns: ["Hi", { input: "And?", must_include: ["Friday"], expect_tools: [] }] },
  ];
  const cwd = chatSuite({ target: { module: "agent.mjs" }, scorers: ["checks", "tools"] }, cases, {
    "agent.mjs": 'export default () => ({ answer: "30 days", sources: ["pay.pdf"], tool_calls: [] });',
  });
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  const { answers } = await (await openViewer(cwd, run)).get("batch", { run, metric: "pass" });
  expect(Object.fromEntries(answers.map(({ id, requirements }) => [id, requirements.split("\n")]))).toEqual({
    one: [
      "Must not refuse",
      'Must include: "25 days"',
      'Must not include: "30 days"',
      "Expected sources: leave.pdf",
      'Expected calls: search({"topic":"leave"})',
      "Must not call: delete",
    ],
    listed: ["Must refuse"],
    turns: ['Turn 2 · Must include: "Friday"', "Turn 2 · Expected calls: none"],
  });
  expect(answers.find(({ id }) => id === "one")).toMatchObject({ retrieved_documents: "pay.pdf", answer: "30 days" });
  const sheet = await sheetOf(cwd, "--metric", "pass");
  for (const { requirements } of answers) expect(sheet).toContain(requirements.replaceAll('"', '""'));
});

test("a label that was written for another answer to the case is no grade for this one", async () => {
  const { cwd, file, row, viewer, run } = await runToLabel();
  write(cwd, { [file]: jsonLines([{ ...row(1, 5, "B"), answer_hash: "0".repeat(32) }, row(1, 4, "A")]) });
  expect((await viewer.get("batch", { run, rater: "B" })).answers[0]).not.toHaveProperty("given");
  expect(await viewer.get("agreement", { run, rater: "B" })).not.toHaveProperty("confusion");
});

test("labels without a name are all read, make no second rater, and can be claimed", async () => {
  const labelling = await runToLabel();
  const { cwd, file, row, store, put, rows, saved } = labelling;
  store([
    [1, 5],
    [2, 4],
  ]);
  expect((await calibrated(labelling, "--json")).json()).toMatchObject({ labels: 2, raters: 1, unnamed: 0 });

  const labels = [row(1, 5), { ...row(2, 4), comment: "unsure" }, row(1, 5, "A"), row(3, 1, "A"), row(3, 2)];
  write(cwd, { [file]: jsonLines(labels), "other.jsonl": jsonLines([row(4, 1)]) });
  const figures = (await calibrated(labelling, "--json")).json();
  expect(figures).toMatchObject({ labels: 5, labelled: 3, raters: 1, unnamed: 3, ceiling: null });
  expect((await calibrated(labelling)).stdout).toMatch(/No name +3 labels/);
  expect((await calibrated(labelling, "--labels", "other.jsonl", "--json")).json().ceiling).toBeNull();

  await put("/api/claim", { rater: "a" });
  expect(saved()).toEqual([
    [2, 4, "A"],
    [1, 5, "A"],
    [3, 2, "A"],
  ]);
  expect(rows()[0].comment).toBe("unsure");
});

test("a file that is not one label a line is left as it is", async () => {
  const { cwd, file, row, give } = await runToLabel();
  const edited = JSON.stringify([row(1, 5, "A"), row(2, 4, "A")], undefined, 2);
  write(cwd, { [file]: edited });
  expect(await give([1, 3, "A"])).toMatchObject({ status: 400, text: expect.stringContaining("one label a line") });
  expect(readFileSync(join(cwd, file), "utf8")).toBe(edited);
});

test("two viewers on one store lose no grade, even if one is killed among its saves", async () => {
  const { cwd, give, saved, viewer, answers } = await runToLabel({ size: 40 });
  const other = await openViewer(cwd);
  const numbers = answers.map((_, index) => index + 1);
  const by = (rater) => saved().flatMap((label) => (label[2] === rater ? label[0] : []));
  await Promise.all(numbers.flatMap((number) => [give([number, 1, "A"], viewer), give([number, 2, "B"], other)]));
  expect([by("A").length, by("B").length]).toEqual([40, 40]);

  const confirmed = [];
  await Promise.allSettled(
    numbers.flatMap((number) => [
      give([number, 3, "C"], viewer),
      give([number, 4, "D"], other).then(() => confirmed.push(number) === 10 && other.child.kill("SIGKILL")),
    ]),
  );
  expect([by("A").length, by("B").length, by("C").length]).toEqual([40, 40, 40]);
  expect(by("D")).toEqual(expect.arrayContaining(confirmed));
});

test("a save waits for the process that holds the file, and goes on when that one dies", async () => {
  const { cwd, file, give, saved, viewer, run } = await runToLabel();
  const hold = `const lock = new (require("libsql"))(process.argv[1]);
    lock.exec("pragma journal_mode = memory; begin exclusive");
    console.log("held");
    setInterval(() => lock, 1000);`;
  const holder = spawn(process.execPath, ["-e", hold, join(cwd, `${file}.lock`)]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const saving = give([1, 3, "A"]);
  for (let times = 0; times < 5; times++) await viewer.get("batch", { run });
  expect(saved()).toEqual([]);
  holder.kill("SIGKILL");
  expect([(await saving).status, saved()]).toEqual([200, [[1, 3, "A"]]]);
});

test("the legend gives the ends of the scale, the pass mark, and the judge's criteria and rubric", async () => {
  const mark = { reason: "So", score: 2 };
  const { viewer, run } = await runToLabel({
    size: 1,
    judges: [{ criteria: { tone: "Is polite", facts: "Is true" }, rubric: "Take a point off for jargon." }],
    verdict: { reason: undefined, tone: mark, facts: mark },
  });
  const legend = async (metric) => (await viewer.get("batch", { run, metric })).legend;
  const { scale, instructions } = await legend("quality");
  expect(scale).toBe("1 is the worst and 5 the best. Give the mean of tone, facts. The pass mark is 4.");
  expect(instructions).toMatch(/1 \(wholly wrong\).*- tone: Is polite.*Take a point off for jargon\.$/s);
  expect((await legend("quality.tone")).scale).toBe("1 is the worst and 5 the best. Grade only tone.");
  expect(await legend("pass")).toEqual({ scale: "Pass if the answer does what is required. Otherwise fail." });
});

test("the legend of a judge with labels orders them", async () => {
  const judges = [{ scale: undefined, labels: "correctness", passAt: 0.5 }];
  const { viewer, run } = await runToLabel({ size: 1, judges, verdict: { verdict: "partial" } });
  expect((await viewer.get("batch", { run })).legend).toEqual({
    scale: "From worst to best: incorrect (0), partial (0.5), correct (1). The pass mark is 0.5.",
    instructions: expect.stringContaining('"partial" if it is right as far as it goes'),
  });
});
