import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { DomUtils, parseDocument } from "htmlparser2";
import readExcel from "read-excel-file/node";
import { expect, test } from "vitest";
import { readWorkbook } from "../src/io/workbook.ts";
import { bareme, folder, jsonLines, parseLines, write } from "./support/command.ts";
import { hostileTexts } from "./support/hostile.ts";
import { recordedSuite, serveJudge } from "./support/judge.ts";
import { reply } from "./support/server.ts";

const run = (cwd, ...files) => bareme(cwd, ["run", "suite.json", ...files.flatMap((file) => ["--report", file])]);
const text = (cwd, file) => readFileSync(join(cwd, file), "utf8");
const csvRows = (cwd, file) => parse(text(cwd, file), { bom: true, columns: true });

async function sheetsOf(cwd, file) {
  const named = ([head, ...rows]) => rows.map((row) => Object.fromEntries(head.map((name, at) => [name, row[at]])));
  return Object.fromEntries((await readExcel(join(cwd, file))).map(({ sheet, data }) => [sheet, named(data)]));
}

function sizeOf(cwd, file) {
  const bytes = readFileSync(join(cwd, file));
  expect(bytes.toString("latin1", 1, 4)).toBe("PNG");
  return { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
}

/** Each answer spells the two grades that the judge gives it. */
async function gradedSuite() {
  const judge = await serveJudge((prompt) => {
    const [, law, style] = /grades (\d) (\d)/.exec(prompt) ?? [];
    if (!law) return reply(500, { error: { message: "judge down" } });
    return JSON.stringify({ law: { reason: "As cited.", score: +law }, style: { reason: "Clear.", score: +style } });
  });
  const rows = [
    { category: "Congés", answer: "grades 5 5", level: 2 },
    { category: "Congés", answer: "grades 3 4", tags: ["a", "b"] },
    { category: "Paie", answer: "grades 1 2", status: "draft" },
    { category: "Santé", answer: "ungraded" },
  ];
  const criteria = { law: "Is it right?", style: "Is it clear?" };
  return recordedSuite(rows, [{ judge: { name: "quality", model: judge.model(), scale: [1, 5], criteria } }]);
}

test("CSV has a row per case with its scores and fields, and an error leaves the score empty", async () => {
  const cwd = await gradedSuite();
  await run(cwd, "r.csv");
  expect(csvRows(cwd, "r.csv")).toMatchObject([
    { id: "1", category: "Congés", status: "scored", quality: "5", input: "Question 1?", level: "2" },
    { quality: "3.5", "quality.law": "3", "quality.style": "4", answer: "grades 3 4", tags: '["a","b"]' },
    { status: "scored", quality: "1.5" },
    { status: "error", quality: "", "quality.law": "", errors: expect.stringContaining("judge down") },
  ]);
  const [, , third] = csvRows(cwd, "r.csv");
  expect(Object.values(third)).toContain("draft");
  expect(third.reasons.match(/As cited/g)).toHaveLength(1);
  expect((await bareme(cwd, ["report", "latest", "--format", "csv"])).stdout).toBe(text(cwd, "r.csv"));
});

test("the workbook has the summary's figures as numbers, and an error is neither a zero nor a hard case", async () => {
  const cwd = await gradedSuite();
  await run(cwd, "r.xlsx", "r.json");
  const sheets = await sheetsOf(cwd, "r.xlsx");
  const { low, high } = JSON.parse(text(cwd, "r.json")).metrics.quality;
  expect(Object.keys(sheets)).toEqual(["Summary", "Categories", "Cases", "Hardest cases", "Run"]);
  expect(sheets.Summary[0]).toMatchObject({ metric: "quality", mean: 10 / 3, scored: 3, errors: 1 });
  expect(sheets.Summary[0]).toMatchObject({ "low (95%)": low, "high (95%)": high });
  expect(sheets.Categories.filter(({ metric }) => metric === "quality")).toMatchObject([
    { category: "Congés", mean: 4.25 },
    { category: "Paie", mean: 1.5 },
    { category: "Santé", mean: null, errors: 1, note: "no score" },
  ]);
  expect(sheets.Cases.map(({ quality }) => quality)).toEqual([5, 3.5, 1.5, null]);
  expect(sheets["Hardest cases"]).toMatchObject([
    { id: "3", quality: 1.5 },
    { id: "2", quality: 3.5 },
  ]);
  expect(sheets.Run).toContainEqual({ item: "Status", value: "inconclusive: 1 of 4 answers had an error" });
});

test("the hardest cases are ranked over their repeats, and show the worst one", async () => {
  const cwd = folder({
    "suite.json": { cases: "cases.jsonl", target: { module: "./target.mjs" }, repeats: 2, scorers: ["checks"] },
    "cases.jsonl": jsonLines(["both", "first", "none"].map((id) => ({ id, input: id, must_include: ["right"] }))),
    "target.mjs": `export default (input, { repeat }) =>
      input === "both" || (input === "first" && repeat === 1) ? "right" : "wrong " + repeat;`,
  });
  await run(cwd, "r.xlsx");
  const sheets = await sheetsOf(cwd, "r.xlsx");
  expect(sheets.Cases).toHaveLength(6);
  expect(sheets["Hardest cases"]).toMatchObject([
    { id: "none", pass: 0, answer: "wrong 1" },
    { id: "first", pass: 0.5, "worst repeat": 2, answer: "wrong 2" },
  ]);
});

test("a case is not hard for a precision that retrieving five documents makes low", async () => {
  const retrieved = ["a", "b", "c", "d", "e"];
  const cwd = recordedSuite(
    ["a", "z"].map((source) => ({ answer: "Yes.", sources: [source], retrieved })),
    ["retrieval"],
  );
  await run(cwd, "r.xlsx");
  expect((await sheetsOf(cwd, "r.xlsx"))["Hardest cases"]).toMatchObject([{ id: "2", recall: 0 }]);
});

test("plots go into one image, or into a folder with a file for each", async () => {
  const cwd = await gradedSuite();
  await run(cwd, "all.png");
  write(cwd, { "old.png/notes.txt": "kept" });
  const plots = ["categories.png", "correlation_heatmap.png", "score_distributions.png"];
  for (const out of ["plots", "old.png"]) await bareme(cwd, ["report", "latest", "--format", "png", "--out", out]);
  expect(readdirSync(join(cwd, "plots")).sort()).toEqual(plots);
  expect(readdirSync(join(cwd, "old.png")).sort()).toEqual([...plots, "notes.txt"].sort());
  const stacked = plots.reduce((sum, plot) => sum + sizeOf(cwd, `plots/${plot}`).height, 0);
  expect(sizeOf(cwd, "all.png").width).toBe(1920);
  expect(sizeOf(cwd, "all.png").height).toBeGreaterThan(stacked);
});

test("a run without any score still has every report, and no zero in place of a score", async () => {
  const cwd = folder({
    "suite.json": { cases: "cases.jsonl", target: { module: "./target.mjs" }, scorers: ["checks"] },
    "cases.jsonl": jsonLines([{ input: "Why?", category: "a", must_include: ["because"] }]),
    "target.mjs": 'export default () => { throw new Error("down"); };',
  });
  expect((await run(cwd, "r.csv", "r.xlsx", "r.png")).code).toBe(3);
  expect(csvRows(cwd, "r.csv")).toMatchObject([{ status: "error", pass: "", contains: "", answer: "" }]);
  const sheets = await sheetsOf(cwd, "r.xlsx");
  expect(sheets.Summary[0]).toMatchObject({ metric: "pass", mean: null, min: null, errors: 1 });
  expect(sheets["Hardest cases"]).toEqual([]);
  expect(sizeOf(cwd, "r.png").width).toBe(1920);

  const refused = await bareme(cwd, ["report", "latest", "--format", "xlsx"]);
  expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("--out report.xlsx") });
});

test("hostile text stays text in every format", async () => {
  const rows = hostileTexts.map((answer, at) => ({
    answer,
    input: `${answer}?`,
    category: `${answer}${at}`,
    must_include: ["absent"],
  }));
  const cwd = recordedSuite(rows, ["checks"]);
  const ran = await run(cwd, "r.jsonl", "r.json", "r.csv", "r.xlsx", "r.md", "r.xml", "r.png");
  const forbidden = /[^\P{Cc}\n\t]|[\ufffe\uffff]/u;
  expect(ran.code, ran.all).toBe(0);
  expect(ran.stdout).not.toMatch(/[^\P{Cc}\n\t]/u);

  expect(parseLines(text(cwd, "r.jsonl")).map(({ answer }) => answer)).toEqual(hostileTexts);
  expect(JSON.parse(text(cwd, "r.json")).failures.map(({ answer }) => answer)).toEqual(hostileTexts);

  const csv = csvRows(cwd, "r.csv");
  expect(csv.flatMap(Object.values).filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
  expect(csv.map(({ answer }) => answer.replace(/^'/, ""))).toEqual(
    hostileTexts.map((answer) => answer.toWellFormed().replace("\0", "␀")),
  );

  for (const part of Object.values(unzipSync(readFileSync(join(cwd, "r.xlsx"))))) {
    expect(strFromU8(part)).not.toMatch(forbidden);
    expect(strFromU8(part)).not.toMatch(/<f[ >]|<b>|]]>/);
  }
  const [head, ...cases] = (await readWorkbook(join(cwd, "r.xlsx")))[2].rows().map(({ cells }) => cells);
  expect(cases.map((cells) => cells[head.indexOf("answer")])).toEqual(
    hostileTexts.map((answer) => answer.toWellFormed()),
  );

  const xml = text(cwd, "r.xml");
  const elements = DomUtils.findAll(() => true, parseDocument(xml, { xmlMode: true }).children);
  const failures = elements.filter(({ name }) => name === "skipped").map(DomUtils.textContent);
  expect(xml).not.toMatch(forbidden);
  expect(xml).not.toContain("]]>");
  expect(new Set(elements.map(({ name }) => name))).toEqual(
    new Set(["testsuites", "testsuite", "testcase", "skipped"]),
  );
  expect(failures).toHaveLength(hostileTexts.length);
  for (const [at, answer] of hostileTexts.entries()) {
    if (answer.isWellFormed() && !forbidden.test(answer)) expect(failures[at]).toContain(`answer: ${answer}`);
  }

  const markdown = text(cwd, "r.md");
  const unescaped = markdown.replace(/\\./g, "");
  const table = /## Categories\n\n(.*?)\n\n/s.exec(unescaped)[1].split("\n");
  expect(unescaped).not.toMatch(/[<>[\]]|[^\P{Cc}\n]|^# two/mu);
  expect(table).toHaveLength(hostileTexts.length + 2);
  expect(new Set(table.map((line) => line.split("|").length)).size).toBe(1);
  expect(markdown).toContain("&lt;b&gt;bold&lt;/b&gt; &amp;amp;");

  expect(sizeOf(cwd, "r.png").width).toBe(1920);
});
