import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonLines, write } from "./support/command.ts";
import { fiveHeadings, laeProject, legalCases, pythonResult, sheetsOf, verdict } from "./support/legal.ts";
import { reply } from "./support/server.ts";

const range = (start, count) => ["--start-from", String(start), "--max-samples", String(count)];
const scores = (project) =>
  Object.fromEntries(project.lines().map((line) => [line.sample_idx, line.evaluation.score_global]));
const runFiles = ({ results }) => readdirSync(join(results, "runs")).filter((name) => name.endsWith(".sqlite"));

/** Starts a run of one call at a time, and resolves once the model is asked for `sample`, which it never answers. */
async function stalledAt(project, sample) {
  const { answer } = project.behave;
  const reached = new Promise((resolve) => {
    project.behave.answer = (asked) => (asked === sample ? resolve() : answer(asked));
  });
  const { child, ended } = project.start(["run", "--dataset", "cases.jsonl", "--sync"]);
  await reached;
  project.behave.answer = answer;
  return (signal) => child.kill(signal) && ended;
}

test("--start-from merges by sample_idx: an overlap doubles nothing, a gap is named, a failure erases no score", async () => {
  const project = await laeProject({ count: 8 });
  await project.run(["--max-samples", "3"]);
  project.behave.judge = (sample) => (sample === 1 ? "illisible" : verdict(80));
  expect(await project.run(range(1, 3))).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("earlier score stands"),
  });
  const result = await project.run(["--start-from", "7"]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("gap at sample_idx 4 to 6") });
  expect(scores(project)).toEqual({ 0: 50, 1: 50, 2: 80, 3: 80, 7: 80 });
  expect(project.summary()).toMatchObject({ sample_count: 5, global_score: { mean: 68 }, missing_samples: [[4, 6]] });
  expect(project.read("evaluation.log").match(/ - sample \d, judge/g)).toHaveLength(7);
});

test("a fresh run replaces the folder's results and keeps the earlier run file", async () => {
  const project = await laeProject();
  await project.run();
  const earlier = join(project.results, "runs", runFiles(project)[0]);
  const bytes = readFileSync(earlier);
  await project.run(["--max-samples", "1"]);
  expect(scores(project)).toEqual({ 0: 50 });
  await project.run();
  expect(project.asked()).toEqual([0, 0, 0, 1, 1, 2, 2, 3, 3]);
  expect(runFiles(project)).toHaveLength(3);
  expect(readFileSync(earlier).equals(bytes)).toBe(true);
});

test("the same command resumes a killed run and says so, while a second writer is refused", async () => {
  const project = await laeProject();
  const stop = await stalledAt(project, 2);
  expect(await project.run()).toMatchObject({ code: 2, stderr: expect.stringContaining("another run is writing") });
  await stop("SIGKILL");
  expect(await project.run()).toMatchObject({ code: 0, stderr: expect.stringContaining("resuming the run") });
  expect(project.asked()).toEqual([0, 1, 2, 2, 3]);
  expect(scores(project)).toEqual({ 0: 50, 1: 50, 2: 50, 3: 50 });
  expect(runFiles(project)).toHaveLength(1);
});

test("--start-from after a crash continues what the killed run had stored", async () => {
  const project = await laeProject();
  await (await stalledAt(project, 2))("SIGKILL");
  await project.run(["--start-from", "2"]);
  expect(project.summary()).toMatchObject({ sample_count: 4, missing_samples: [] });
  expect(project.asked()).toEqual([0, 1, 2, 2, 3]);
});

test.skipIf(process.platform === "win32")(
  "Ctrl-C writes what is done, and changed settings then start anew",
  async () => {
    const project = await laeProject();
    expect((await (await stalledAt(project, 2))("SIGINT")).code).toBe(130);
    expect(project.summary()).toMatchObject({ sample_count: 2, stopped: "interrupted" });
    const result = await project.run([], { TEMPERATURE: "0.7" });
    expect(result).toMatchObject({ code: 0, stderr: expect.stringMatching(/temperature.*a new run begins/) });
    expect(project.asked()).toEqual([0, 0, 1, 1, 2, 2, 3]);
  },
);

test("a run that ended without writing its files is not paid for again", async () => {
  const project = await laeProject({ files: { "results/org_my_model_1_5/evaluation_summary.csv/in-the-way": "" } });
  expect((await project.run()).stderr).toContain("evaluation_summary.csv");
  rmSync(join(project.results, "evaluation_summary.csv"), { recursive: true });
  expect((await project.run()).code).toBe(0);
  expect(project.asked()).toEqual([0, 1, 2, 3]);
});

test("a refused key leaves the folder as it was, and the answers are judged once it is mended", async () => {
  const project = await laeProject({ count: 1 });
  await project.run();
  project.behave.judge = () => reply(401, { error: { message: "Access denied" } });
  expect(await project.run()).toMatchObject({ code: 3, stdout: expect.stringContaining("AZURE_OPENAI_API_KEY") });
  expect(scores(project)).toEqual({ 0: 50 });
  project.behave.judge = () => verdict(60);
  await project.run();
  expect([scores(project), project.asked()]).toEqual([{ 0: 60 }, [0, 0]]);
});

const python = [
  pythonResult(3, 0, "Aucune réponse juste."),
  pythonResult(0, 90),
  pythonResult(1, 0, "Évaluation échouée"),
  pythonResult(2, 0, "Erreur: timeout", { error: "timeout" }),
  pythonResult(0, 60),
];

test("--start-from continues a folder of the Python tool, keeps a copy of it, and refuses another model", async () => {
  const cut = `${jsonLines(python)}{"sample_idx": 4, "ques`;
  const project = await laeProject({
    count: 5,
    env: { RESULTS_DIR: "old" },
    files: { "old/detailed_results.jsonl": cut },
  });
  expect(await project.run(["--start-from", "4"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("jsonl:6"),
  });
  expect(project.lines().map((line) => line.evaluation.score_global)).toEqual([60, null, null, 0, 50]);
  expect(project.read(`runs/before-${project.summary().run}/detailed_results.jsonl`)).toBe(cut);
  expect(await project.run(range(1, 2), { MODEL_NAME: "other" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("two models"),
  });
  expect((await project.run(range(1, 2))).code).toBe(0);
  expect(project.asked()).toEqual([1, 2, 4]);
});

test("analyze takes the Python tool's zero-filled failures out of the means, and writes only what is asked", async () => {
  const summary = { model_name: "old", global_score: { mean: 30 }, configuration: { batch_size: 20 } };
  const text = JSON.stringify({ summary, detailed_results: python }).replace(":30", ":NaN");
  const project = await laeProject({ env: { RESULTS_DIR: "unused" }, files: { "old/evaluation_results.json": text } });
  const result = await project.lae(["analyze", "--results-file", "old/evaluation_results.json", "--report"]);
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Global Score +30\.00.*2 scored, 2 failed.*15\.00/s),
  });
  expect(readdirSync(join(project.cwd, "old"))).toEqual(["analysis_report.md", "evaluation_results.json"]);
  expect(readFileSync(join(project.cwd, "old/analysis_report.md"), "utf8")).toMatch(
    /Model:\*\* old.*batch_size:\*\* 20.*## Best.*\| 0 \|.*## Hardest.*\| 3 \|.*## Failures.*Évaluation échouée.*timeout/s,
  );
});

test("analyze writes a report, a workbook and two plots in which an answer stays text", async () => {
  const cases = legalCases(3).map((row) => ({ ...row, question: `=1+1 | <b>${row.question}` }));
  const project = await laeProject({
    cases,
    answer: (sample) => ({ text: sample ? fiveHeadings : `=SUM(A1) ${"é".repeat(600)}` }),
    judge: (sample) => [verdict(10), verdict(70), "illisible"][sample],
  });
  await project.run();
  expect((await project.lae(["analyze"])).code).toBe(0);
  const sheets = await sheetsOf(join(project.results, "evaluation_results.xlsx"));
  expect(sheets.Summary.at(-1)).toEqual(["Global Score", 40, expect.closeTo(30), 10, 70]);
  expect(sheets.Detailed_Results.slice(1).map((row) => row[2])).toEqual([10, 70, null]);
  expect(sheets.Challenging_Samples[1]).toEqual([0, cases[0].question, 10, `=SUM(A1) ${"é".repeat(491)}...`]);
  expect(project.read("analysis_report.md")).toContain("=1+1 \\| &lt;b&gt;Cas 0");
  for (const name of ["score_distributions.png", "correlation_heatmap.png"])
    expect(project.read(name).slice(1, 4)).toBe("PNG");
});

test("analyze says what is wrong with a missing, cut or unrelated file", async () => {
  const project = await laeProject();
  write(project.cwd, { "cut.json": '{"summary": {', "other.json": "[1]" });
  for (const [file, message] of [
    [undefined, "lae-eval run"],
    ["absent.json", "does not exist"],
    ["cut.json", "not valid JSON"],
    ["other.json", "no detailed_results"],
    ["cases.jsonl", "without a sample_idx"],
  ]) {
    const result = await project.lae(["analyze", ...(file ? ["--results-file", file] : [])]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(existsSync(join(project.cwd, "analysis_report.md"))).toBe(false);
});

test("zeros are failures when no judge justified them, however the failure is worded", async () => {
  const failures = ["", "Erreur", "Échec du parsing", "Erreur de parsing JSON", "Error during evaluation"];
  const results = [...failures, "Erreur de droit : le délai est faux."].map((why, index) =>
    pythonResult(index, 0, why),
  );
  const project = await laeProject({ files: { "old.jsonl": jsonLines(results) } });
  const { stdout } = await project.lae(["analyze", "--report", "--results-file", "old.jsonl"]);
  expect(stdout).toContain("1 scored, 5 failed");
});
