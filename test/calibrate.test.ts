import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readRecords } from "../src/io/records.ts";
import { csvLines } from "../src/report/writers/csv.ts";
import { workbookBytes } from "../src/report/writers/xlsx.ts";
import { bareme, folder, jsonLines, write } from "./support/command.ts";
import { fixture } from "./support/data.ts";
import { fenced, serveJudge } from "./support/judge.ts";
import { readOff, recordedRun, scoring } from "./support/scored-runs.ts";
import { numberedSuite, verdict } from "./support/suites.ts";

const graded = [readOff({ scale: [1, 5] })];
const labelsOf = (scores, rest) => scores.map((score, index) => ({ id: `c${index + 1}`, score, ...rest }));
const flat = (text) => text.replace(/\s+/g, " ");
const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");

function calibrate(cwd, labels, ...args) {
  const name = typeof labels === "string" ? "labels.csv" : "labels.jsonl";
  write(cwd, { [name]: typeof labels === "string" ? labels : jsonLines(labels) });
  return bareme(cwd, ["calibrate", "latest", "--labels", name, ...args]);
}
const figures = async (...args) => (await calibrate(...args, "--json")).json();

async function rowsIn(cwd, name) {
  const rows = [];
  const options = { notify: () => undefined, isHeader: (column) => column === "id" };
  for await (const { values } of readRecords({ file: join(cwd, name) }, options)) rows.push(values);
  return rows;
}

describe("figures", () => {
  test("agreement, kappas and correlations are SciPy's, each within its interval", async () => {
    const { a, b, agreement, b_minus_a } = fixture("statistics.json").paired_scores_1_to_5;
    const cwd = folder();
    await recordedRun(cwd, "answers", scoring([...b, 5, 5]), graded);
    const result = await figures(cwd, labelsOf(a));
    const { exact, quadratic_kappa, kendall_tau_b, ...sameNames } = agreement;
    const expected = { ...sameNames, agreement: exact, quadraticKappa: quadratic_kappa, kendall: kendall_tau_b };
    for (const [key, value] of Object.entries(expected)) {
      expect(result[key]).toBeCloseTo(value, 8);
      expect(result.intervals[key].low).toBeLessThan(value);
      expect(result.intervals[key].high).toBeGreaterThan(value);
    }
    expect(result).toMatchObject({ labelled: 24, unlabelled: 2, tooFew: false, rough: true, ceiling: null });
    expect(result.leniency).toMatchObject({ verdict: "neither", p: expect.closeTo(b_minus_a.p, 6) });
    expect(result.confusion.counts[1]).toEqual([2, 0, 2, 2, 0]);
    expect(result.disagreements[0]).toMatchObject({ id: "c10", judge: 4, people: 2, reason: "it says 4" });
    expect(result.corrected.mean).toBeGreaterThan(result.corrected.labelsOnly.mean);
    expect(flat((await calibrate(cwd, labelsOf(a))).stdout)).toMatch(/judge 4, people 2 .*figures are rough/);
    expect(flat((await calibrate(cwd, labelsOf(a.slice(0, 14)))).stdout)).toMatch(/Too few labels.*14 cases.*need 15/);
  });

  test("a judge that rewards length is found biased, unless people reward it too", async () => {
    const people = Array.from({ length: 36 }, (_, index) => 1 + (index % 3));
    const bonus = (index) => Math.floor(index / 12);
    const answers = (score) => people.map((_, index) => ({ answer: `${score(index)}${" well".repeat(index)}` }));
    const cwd = folder();
    await recordedRun(
      cwd,
      "answers",
      answers((index) => people[index] + bonus(index)),
      graded,
    );
    expect(await figures(cwd, labelsOf(people))).toMatchObject({
      tooFew: false,
      leniency: { verdict: "lenient", difference: 1 },
      length: { verdict: "longer" },
    });
    const alike = people.map((score, index) => Math.min(5, score + bonus(index) + (index % 2)));
    expect(await figures(cwd, labelsOf(alike))).toMatchObject({
      leniency: { verdict: "harsh" },
      length: { verdict: "neither" },
    });
  });

  test("several raters give the ceiling, whether in rows, columns or files", async () => {
    const cwd = folder();
    await recordedRun(cwd, "answers", scoring([1, 2, 4, 5]), graded);
    const [first, second] = [labelsOf([1, 2, 4, 5]), labelsOf([1, 3, 4])];
    const expected = {
      raters: 2,
      labelled: 4,
      labels: 7,
      agreement: 0.875,
      ceiling: { cases: 3, agreement: { value: expect.closeTo(2 / 3) }, kappa: { value: expect.closeTo(4 / 7) } },
      corrected: { mean: 3.125 },
    };
    const rows = [...labelsOf([1, 2, 4, 5], { rater: "r1" }), ...labelsOf([1, 3, 4], { rater: "r2" })];
    expect(await figures(cwd, rows)).toMatchObject(expected);
    expect(await figures(cwd, "ID;Score r1;Score r2\nc1;1;1\nc2;2;3\nc3;4;4\nc4;5;\n")).toMatchObject(expected);
    write(cwd, { "second.json": second });
    expect(await figures(cwd, first, "--labels", "second.json")).toMatchObject(expected);
  });

  test("what the labels leave undefined is null, never a number", async () => {
    const cwd = folder();
    await recordedRun(cwd, "answers", scoring([5, 5, 5, "unreadable"]), graded);
    const result = await figures(cwd, labelsOf([5, 5, 5, 1]));
    expect(result).toMatchObject({ labelled: 3, agreement: 1, kappa: null, pearson: null, unscored: ["c4"] });
    expect((await calibrate(cwd, labelsOf([5]))).stdout).not.toMatch(/NaN|undefined|Infinity/);
  });
});

describe("labels", () => {
  test("numbers take a decimal comma, and blank rows are counted", async () => {
    const cwd = folder();
    await recordedRun(cwd, "answers", scoring([3.5, 4, 2, 1]), graded);
    expect(await figures(cwd, "id;note\nc1;3,5\nc2;4/5\nc3;\nc4; \n")).toMatchObject({
      labelled: 2,
      blank: 2,
      agreement: 1,
      corrected: { labelsOnly: { mean: 3.75 } },
    });
  });

  test("a judge's label names and words for pass and fail are understood", async () => {
    const judge = await serveJudge((prompt, model) => {
      const index = Number(fenced(prompt, "answer"));
      return { named: ["correct", "partial", "incorrect"], plain: ["pass", "pass", "fail"], scaled: ["5", "3", "1"] }[
        model
      ][index];
    });
    const cwd = folder();
    const rows = scoring([0, 1, 2]).map((row) => ({ ...row, reference: "this" }));
    await recordedRun(cwd, "answers", rows, [
      { judge: { name: "named", model: judge.model("named"), labels: "correctness" } },
      { judge: { name: "plain", model: judge.model("plain") } },
      { judge: { name: "scaled", model: judge.model("scaled"), scale: [1, 5], passAt: 4 } },
    ]);
    const agreement = async (metric, scores) => (await figures(cwd, labelsOf(scores), "--metric", metric)).agreement;
    expect(await agreement("named", ["Correct", 0.5, "incorrect"])).toBe(1);
    expect(await agreement("plain", [true, "oui", "不合格"])).toBe(1);
    expect(await agreement("scaled", ["pass", "pass", "fail"])).toBeCloseTo(2 / 3);
    expect(await calibrate(cwd, labelsOf([1]))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--metric: named, plain, scaled"),
    });
  });

  test("every wrong label is listed at its line, and nothing is kept", async () => {
    const cwd = folder();
    await recordedRun(cwd, "answers", scoring([1, 2, 3, 4]), graded);
    const { code, json } = await calibrate(
      cwd,
      "id,score,repeat\nc1,7,\nc2,good,\nc33,3,\nc3,3,2\nc4,4,\nc4,1,\n",
      "--json",
    );
    expect([code, existsSync(join(cwd, "calibration.json"))]).toEqual([2, false]);
    expect(json().problems).toMatchObject([
      { line: 2, message: '"7" is not a score of quality', fix: "write a number from 1 to 5" },
      { line: 3, id: "c2" },
      { line: 4, fix: 'did you mean "c3"?' },
      { line: 5, message: "has no repeat 2" },
      { line: 7, message: "is given 1 here, and 4 at labels.csv:6" },
    ]);
    for (const [labels, message] of [
      ["id,scroe\nc1,3\n", 'rename "scroe"'],
      ["id,score\nc1,\n", "no label yet"],
      ["id,score\n,3\n", "has a score but no id"],
      ["id,score,answer_hsh\nc1,3,abc\n", 'did you mean "answer_hash"?'],
    ]) {
      expect(await calibrate(cwd, labels)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
  });

  test("a label goes to its own repeat, and its case counts once", async () => {
    const { cwd } = await numberedSuite({
      size: 2,
      repeats: 2,
      answer: (number, repeat) => ({ answer: `fact ${repeat === 1 ? number : "none"}` }),
      judge: () => verdict(true),
    });
    await bareme(cwd, ["run", "suite.json"]);
    const labels = [
      { id: "c1", repeat: 1, score: 1 },
      { id: "c1", repeat: 2, score: 1 },
      { id: "c2", score: 1 },
    ];
    expect(await figures(cwd, labels, "--metric", "contains")).toMatchObject({
      labelled: 2,
      labels: 3,
      agreement: 0.75,
      assumedFirst: 1,
      disagreements: [{ id: "c1", repeat: 2 }],
    });
  });
});

describe("sheets", () => {
  const answers = Array.from({ length: 30 }, (_, index) => ({
    id: `-0${index}`,
    answer: `${1 + (index % 5)} é, "="\nend`,
  }));
  const sample = (cwd, size, out, ...args) =>
    bareme(cwd, ["calibrate", "latest", "--sample", String(size), "--out", out, ...args]);

  test.each([
    ["sheet.csv", (grid) => [...csvLines(grid)].join("")],
    ["sheet.xlsx", (grid) => workbookBytes([{ name: "Labels", ...grid }])],
  ])("%s is blind, reads back half filled, and never labels a different answer", async (name, save) => {
    const cwd = folder();
    await recordedRun(cwd, "answers", answers, graded);
    expect((await sample(cwd, 10, name)).stdout).toContain("a number from 1 to 5");
    const rows = await rowsIn(cwd, name);
    const head = Object.keys(rows[0]);
    expect(head).toEqual(["id", "input", "answer", "score", "rater", "repeat", "answer_hash"]);
    expect(rows.map(({ score }) => score)).toEqual(Array(10).fill(""));

    const filled = rows.map((row, index) => Object.values({ ...row, score: index < 6 ? Number(row.answer[0]) : "" }));
    write(cwd, { [name]: await save({ head, rows: filled }) });
    const result = () => bareme(cwd, ["calibrate", "latest", "--labels", name, "--json"]);
    expect((await result()).json()).toMatchObject({ labelled: 6, blank: 4, agreement: 1, stale: [] });
    expect(await sample(cwd, 10, name)).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });

    const changed = answers.map((row) => (row.id === rows[0].id ? { ...row, answer: "3, anew" } : row));
    await recordedRun(cwd, "answers", changed, graded);
    expect((await result()).json()).toMatchObject({ labelled: 5, stale: [rows[0].id] });
    await recordedRun(
      cwd,
      "answers",
      answers.map((row) => ({ ...row, answer: "2" })),
      graded,
    );
    expect(await result()).toMatchObject({ code: 2, stderr: expect.stringContaining("written for other answers") });
  });

  test("a sample is shuffled, begins with any smaller one, and follows its seed", async () => {
    const cwd = folder();
    await recordedRun(cwd, "answers", [...answers, { id: "unanswered" }], graded);
    const ids = async (size, name, ...args) => {
      await sample(cwd, size, name, ...args);
      return (await rowsIn(cwd, name)).map(({ id }) => id);
    };
    const [few, all, other] = [await ids(8, "a.csv"), await ids(99, "b.csv"), await ids(8, "c.csv", "--seed", "x")];
    expect(all.toSorted()).toEqual(answers.map(({ id }) => id).toSorted());
    expect(all).not.toEqual(answers.map(({ id }) => id));
    expect(few).toEqual(all.slice(0, 8));
    expect(other).not.toEqual(few);
  });
});

describe("calibration.json", () => {
  const judged = (cwd, model, rest) =>
    recordedRun(cwd, "answers", [{ answer: "secret words", reference: "this" }], [{ judge: { model, ...rest } }]);

  test("it is stable, holds no answer, and serves only the judge that was measured", async () => {
    const [judge, moved] = [await serveJudge(() => "pass"), await serveJudge(() => "pass")];
    const cwd = folder();
    await judged(cwd, judge.model());
    expect((await calibrate(cwd, labelsOf(["pass"]))).stdout).toContain("Wrote calibration.json");
    const text = read(cwd, "calibration.json");
    expect(JSON.parse(text)).toMatchObject({ format: 1, judges: [{ metric: "judge", labelled: 1, agreement: 1 }] });
    expect(text).not.toContain("secret");

    const gate = async (model) => {
      await judged(cwd, model, { minAgreement: 0.1 });
      return (await bareme(cwd, ["report", "latest", "--format", "json"])).json().gates[0].value;
    };
    expect(await gate(moved.model())).toBe(1);
    await calibrate(cwd, labelsOf(["pass"]));
    expect(read(cwd, "calibration.json")).toBe(text);
    expect(await gate(moved.model("other"))).toBe(null);
    await calibrate(cwd, labelsOf(["fail"]));
    expect(JSON.parse(read(cwd, "calibration.json")).judges).toHaveLength(2);
  });

  test.each([
    ['{ "format": 2, "judges": {} }', "update Barème"],
    ["<<<<<<< HEAD", "is not valid JSON"],
  ])("%s is refused and left as it is", async (content, message) => {
    const cwd = folder({ "calibration.json": content });
    await recordedRun(cwd, "answers", scoring([1]), graded);
    expect(await calibrate(cwd, labelsOf([1]))).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect(read(cwd, "calibration.json")).toBe(content);
  });

  test("nothing is written for a preset", async () => {
    const judge = await serveJudge((_, model) => (model === "target" ? "答え" : "4"));
    const cwd = folder({ "cases.jsonl": jsonLines([{ id: "c1", input: "問", output: "答", eval_aspect: "基準" }]) });
    const models = ["model", "judge"].flatMap((part) => [`--${part}-url`, judge.url]);
    const names = ["--model", "compatible:target", "--judge", "compatible:judge"];
    await bareme(cwd, ["run", "elyza", "--cases", "cases.jsonl", ...models, ...names]);
    expect(await figures(cwd, labelsOf([4]))).toMatchObject({ agreement: 1, written: null });
  });
});
