import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseLines } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { laeProject, legalCases, sampleIn, sheetsOf } from "../support/legal.ts";

const read = (...parts) => readFileSync(dataPath("les-audits", ...parts), "utf8");
const theirs = (name) => read("result-folder", name);
const theirWorkbook = () => sheetsOf(dataPath("les-audits", "result-folder", "evaluation_results.xlsx"));
const close = (rows) =>
  rows.map((row) => row.map((cell) => (typeof cell === "number" ? expect.closeTo(cell, 9) : cell)));

/** Every key at any depth, with the type of its value. */
const keysOf = (value, path = "") =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, item]) => keysOf(item, `${path}.${key}`))
    : [`${path}: ${typeof value}`];

describeData("les-audits", "Les Audits-Affaires", () => {
  test("three real answers have the five headings and, with their verdicts replayed, score 76, 84 and 84", async () => {
    const real = JSON.parse(read("results_openai_gpt-4o.json"));
    const project = await laeProject({
      cases: legalCases(3).map((row, index) => ({ ...row, question: `${row.question} ${real[index].question}` })),
      answer: (sample) => ({ generated_text: real[sample].response }),
      judge: (sample) => JSON.stringify(real[sample].evaluation),
    });
    expect((await project.run(["--strict"])).code).toBe(0);
    expect(project.lines().map(({ evaluation }) => evaluation)).toEqual(real.map(({ evaluation }) => evaluation));
    expect(project.summary()).toMatchObject({ format: 1, global_score: { min: 76, median: 84, max: 84 } });
    expect(project.model.requests.map(({ text }) => sampleIn(text)).sort()).toEqual([0, 1, 2]);
  });

  test("our folder has every key, column and sheet of the Python tool's, and its figures on the same verdicts", async () => {
    const lines = parseLines(theirs("detailed_results.jsonl"));
    const judge = (sample) => JSON.stringify(lines.find((line) => line.sample_idx === sample).evaluation);
    const project = await laeProject({ count: lines.length, judge });
    await project.run();
    await project.lae(["analyze", "--excel"]);
    for (const name of ["evaluation_results.json", "evaluation_summary.json"])
      expect(keysOf(JSON.parse(project.read(name)))).toEqual(expect.arrayContaining(keysOf(JSON.parse(theirs(name)))));
    expect(keysOf(project.lines())).toEqual(expect.arrayContaining(keysOf(lines)));
    expect(project.read("evaluation_summary.csv").split("\n")[0]).toBe(theirs("evaluation_summary.csv").split("\n")[0]);
    const [ours, original] = [await sheetsOf(join(project.results, "evaluation_results.xlsx")), await theirWorkbook()];
    const heads = (sheets) => Object.entries(sheets).map(([name, rows]) => [name, rows[0], rows.length]);
    expect(heads(ours)).toEqual(heads(original));
    expect(ours.Summary).toEqual(close(original.Summary));
  });

  test("analyze on the Python tool's folder gives that tool's workbook, cell for cell", async () => {
    const files = { "old/evaluation_results.json": theirs("evaluation_results.json") };
    const project = await laeProject({ files, env: { RESULTS_DIR: "old" } });
    expect((await project.lae(["analyze"])).code).toBe(0);
    const ours = await sheetsOf(join(project.results, "evaluation_results.xlsx"));
    const sorted = (rows) => rows.toSorted((a, b) => String(a[0]).localeCompare(String(b[0])));
    for (const [name, rows] of Object.entries(await theirWorkbook()))
      expect(sorted(ours[name])).toEqual(close(sorted(rows)));
    expect(project.read("analysis_report.md")).toContain("| Global Score | 71.50 |");
  });
});
