import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { invalid } from "../core/errors.ts";
import { isObject, type JsonObject, textOf } from "../core/json.ts";
import { clip } from "../core/wording.ts";
import { writeAtomically } from "../io/write.ts";
import { distributionChart } from "../report/charts/distributions.ts";
import { heatmapChart } from "../report/charts/heatmap.ts";
import { escapeMarkdown, markdownTable } from "../report/markdown.ts";
import { number } from "../report/phrases.ts";
import { workbookBytes } from "../report/writers/xlsx.ts";
import { correlationsOf } from "../results/correlation.ts";
import { figureOf } from "../results/figure.ts";
import { files, firstIn, summaryIn } from "./folder.ts";
import { describeFigures, namedScores, scoreTable } from "./phrases.ts";
import { type Result, rubricNames, rubrics, scale } from "./result.ts";
import { inOrder, readSaved } from "./saved.ts";
import { type Notify, notifier, readSettings, type Surroundings } from "./settings.ts";
import { figuresOf, lineOf, type ScoreFigures } from "./summary.ts";

/** With none of the three outputs named, all are written. */
export interface AnalyzeOptions extends Surroundings {
  readonly resultsFile?: string;
  readonly plots?: boolean;
  readonly report?: boolean;
  readonly excel?: boolean;
}

interface Analysis {
  /** The summary as it was saved. Its figures are not used, since the Python tool's count failures as zeros. */
  readonly saved: JsonObject;
  readonly figures: ScoreFigures;
  readonly results: readonly Result[];
  /** The scored results, lowest first. */
  readonly ranking: readonly Result[];
}

const listed = { report: 5, workbook: 20, failures: 20 };
const longestAnswer = 500;

/** Writes the report, the workbook and the plots beside a results file. */
export async function analyze(options: AnalyzeOptions): Promise<{ figures: ScoreFigures; written: string[] }> {
  const notify = notifier(options);
  const file = await resultsFile(options);
  const folder = dirname(file);
  const { slots, summary } = await readSaved(file, notify);
  if (slots.size === 0) throw invalid("holds no result", { file, fix: "make some with `lae-eval run`" });
  const results = Array.from(inOrder(slots), (result) => ({
    ...result,
    model_response: abridged(result.model_response),
  }));
  const globalOf = ({ evaluation }: Result): number => Number(evaluation.score_global);
  const analysis: Analysis = {
    saved: summary ?? (await summaryIn(folder)),
    figures: figuresOf(results.map(lineOf)),
    results,
    ranking: results.filter(({ metadata }) => !metadata.error).sort((a, b) => globalOf(a) - globalOf(b)),
  };

  const all = !(options.plots || options.report || options.excel);
  const outputs = {
    ...((all || options.report) && { "analysis_report.md": report(analysis) }),
    ...((all || options.excel) && { "evaluation_results.xlsx": await workbook(analysis) }),
    ...((all || options.plots) && (await plots(analysis, notify))),
  };
  for (const [name, content] of Object.entries(outputs)) await writeAtomically(join(folder, name), content);
  return { figures: analysis.figures, written: Object.keys(outputs).map((name) => join(folder, name)) };
}

async function resultsFile(options: AnalyzeOptions): Promise<string> {
  const { resultsFile: given } = options;
  if (given !== undefined && !statSync(given, { throwIfNoEntry: false })?.isDirectory()) return given;
  const folder = given ?? (await readSettings(options)).folder;
  const file = firstIn(folder, files.results, files.lines);
  if (file) return file;
  throw invalid(`holds no ${files.results}`, { file: folder, fix: "run `lae-eval run` first, or give --results-file" });
}

function abridged(answer: string): string {
  return answer.length > longestAnswer ? `${clip(answer, longestAnswer + 1).slice(0, -1)}...` : answer;
}

function report({ saved, figures, results, ranking }: Analysis): string {
  const list = (facts: readonly (readonly [string, string])[]): string =>
    `${facts.map(([label, text]) => `- **${escapeMarkdown(label)}:** ${escapeMarkdown(text)}\n`).join("")}\n`;
  const section = (title: string, isWanted: boolean, body: string): string =>
    isWanted ? `## ${title}\n\n${body}` : "";
  const questions = (title: string, chosen: readonly Result[]): string => {
    const rows = chosen.map(({ sample_idx, question, evaluation }) => [
      String(sample_idx),
      clip(question, 300),
      number(evaluation.score_global, scale),
    ]);
    return section(title, rows.length > 0, markdownTable({ head: ["sample", "question", "score"], rows }, 2));
  };
  const failures = results.flatMap(({ sample_idx, metadata: { error } }) =>
    error ? [[String(sample_idx), clip(error, 300)]] : [],
  );
  const scenarios = Object.entries(figures.scenario_scores);
  const configuration = Object.entries(isObject(saved.configuration) ? saved.configuration : {});
  const about = Object.entries({
    Model: saved.model_name,
    Dataset: saved.dataset_name,
    Date: saved.evaluation_timestamp,
  });
  const asText = ([label, value]: (typeof configuration)[number]): [string, string] => [
    label,
    textOf(value ?? "unknown"),
  ];
  return [
    "# Les Audits-Affaires: analysis report\n\n",
    list([...about.map(asText), ...describeFigures(figures)]),
    section("Scores", true, markdownTable(scoreTable("rubric", namedScores(figures)))),
    section("Global score by scenario", scenarios.length > 0, markdownTable(scoreTable("scenario", scenarios))),
    section("Configuration", configuration.length > 0, list(configuration.map(asText))),
    questions("Best questions", ranking.slice(-listed.report).reverse()),
    questions("Hardest questions", ranking.slice(0, listed.report)),
    section(
      failures.length > listed.failures ? `First ${listed.failures} failures` : "Failures",
      failures.length > 0,
      markdownTable({ head: ["sample", "error"], rows: failures.slice(0, listed.failures) }, 2),
    ),
  ].join("");
}

function workbook({ figures, results, ranking }: Analysis): Promise<Uint8Array> {
  const common = ["Sample_ID", "Question", "Global_Score"];
  const perRubric = (prefix: string): string[] => rubrics.map((rubric) => prefix + rubric);
  return workbookBytes([
    {
      name: "Summary",
      head: ["Category", "Mean Score", "Std Dev", "Min Score", "Max Score"],
      rows: namedScores(figures).map(([name, { mean, std, min, max }]) => [name, mean, std, min, max]),
    },
    {
      name: "Detailed_Results",
      head: [...common, "Generation_Time", "Evaluation_Time", ...perRubric("Score_"), ...perRubric("GT_")],
      rows: results.map(({ sample_idx, question, evaluation, metadata, ground_truth }) => [
        ...[sample_idx, question, evaluation.score_global, metadata.generation_time, metadata.evaluation_time],
        ...rubrics.map((rubric) => evaluation.scores[rubric]),
        ...rubrics.map((rubric) => ground_truth[rubric]),
      ]),
    },
    {
      name: "Challenging_Samples",
      head: [...common, "Model_Response"],
      rows: ranking
        .slice(0, listed.workbook)
        .map((result) => [result.sample_idx, result.question, result.evaluation.score_global, result.model_response]),
    },
  ]);
}

async function plots({ saved, results }: Analysis, notify: Notify): Promise<Record<string, Uint8Array>> {
  const { pngBytes } = await import("../report/writers/png.ts");
  const titled = (title: string): string => (saved.model_name ? `${title}: ${textOf(saved.model_name)}` : title);
  const columns = Object.fromEntries([
    ["Global Score", results.map(({ evaluation }) => evaluation.score_global)] as const,
    ...rubrics.map((key) => [rubricNames[key], results.map(({ evaluation }) => evaluation.scores[key])] as const),
  ]);
  const figures = Object.fromEntries(Object.entries(columns).map(([name, scores]) => [name, figureOf(scores, scale)]));
  const heatmap = heatmapChart({ title: titled("Correlation of the scores"), ...correlationsOf(columns) });
  return {
    "score_distributions.png": pngBytes([distributionChart({ title: titled("Score distributions"), figures })], notify),
    "correlation_heatmap.png": pngBytes([heatmap], notify),
  };
}
