import { exitCodes, type Output } from "../cli/output.ts";
import { withProgress } from "../cli/with-progress.ts";
import { InvalidInput } from "../core/errors.ts";
import { version } from "../core/version.ts";
import { clip, count } from "../core/wording.ts";
import { drawDoctorReport } from "../features/doctor/index.ts";
import { number } from "../report/phrases.ts";
import { drawLabelled, drawTable, inert, joinBlocks, oneLine, type Screen } from "../report/screen.ts";
import type { Summary } from "../results/summary.ts";
import type { AnalyzeOptions } from "./analyze.ts";
import { type EvaluationOptions, evaluate } from "./evaluate.ts";
import { hosts, judgeModel, modeOf, type NamedModel, testedModel } from "./models.ts";
import { describeFigures, namedScores, scoreTable } from "./phrases.ts";
import { judgeName, rubrics, scale } from "./result.ts";
import { readSettings } from "./settings.ts";
import { preset } from "./suite.ts";
import type { ScoreFigures } from "./summary.ts";

export interface EvaluationFlags extends EvaluationOptions {
  readonly sync?: boolean;
  readonly chat?: boolean;
  readonly strict?: boolean;
}

function drawFigures(figures: ScoreFigures, screen: Screen): string[][] {
  return [
    drawTable(screen, scoreTable("rubric", namedScores(figures))),
    drawLabelled(screen, describeFigures(figures)),
  ];
}

export async function run(output: Output, { sync = false, chat, strict, ...flags }: EvaluationFlags): Promise<number> {
  const { result, interrupted } = await withProgress(output, (monitor) =>
    evaluate(modeOf(chat, strict), sync, { ...flags, ...monitor }),
  );
  const { folder, summary, run } = result;
  const { total, pending, errors, cutOff } = run.answers;
  if (interrupted && run.stopped) {
    output.tell(`Interrupted with ${total - pending} of ${total} samples done and stored. The same command resumes.\n`);
    return exitCodes.interrupted;
  }
  await output.print(
    joinBlocks([
      [`${oneLine(summary.model_name)} on Les Audits-Affaires`],
      ...(summary.sample_count > 0 ? drawFigures(summary, output.screen("stdout")) : []),
      describeErrors(run),
      [
        cutOff > 0 && `${count(cutOff, "answer")} reached the token cap.`,
        `Results are in ${oneLine(folder)}`,
        run.stopped && `Stopped: ${inert(run.stopped)}\nThe same command resumes.`,
        !run.stopped && errors > 0 && "To try the failed samples again, add --resume to the same command.",
      ].filter((line) => typeof line === "string"),
    ]),
  );
  return run.status === "passed" && summary.failed_evaluations === 0 ? exitCodes.passed : exitCodes.inconclusive;
}

export async function analyze(output: Output, flags: AnalyzeOptions): Promise<number> {
  const { analyze } = await import("./analyze.ts");
  const { result } = await withProgress(output, ({ onEvent }) => analyze({ ...flags, onEvent }));
  await output.print(
    joinBlocks([
      ...drawFigures(result.figures, output.screen("stdout")),
      result.written.map((file) => `Wrote ${oneLine(file)}`),
    ]),
  );
  return exitCodes.passed;
}

export async function testProviders(output: Output): Promise<number> {
  const { testProviders } = await import("./trial.ts");
  const { result } = await withProgress(output, ({ onEvent }) => testProviders({ onEvent }));
  const untried = result.untried.length > 0 ? `Not called, for want of a key: ${result.untried.join(", ")}\n` : "";
  await output.print(drawDoctorReport(result, output.screen("stdout")) + untried);
  return result.ok ? exitCodes.passed : exitCodes.inconclusive;
}

export async function testEvaluator(output: Output): Promise<number> {
  const { testEvaluator } = await import("./trial.ts");
  const { result } = await withProgress(output, ({ onEvent }) =>
    testEvaluator({ onEvent: (event) => event.type === "notice" && onEvent(event) }),
  );
  const { scores, reasons } = result.row;
  const marks = rubrics.map((rubric) => {
    const metric = `${judgeName}.${rubric}`;
    return [rubric, `${scores[metric]}  ${reasons[metric] ?? ""}`] as const;
  });
  const verdict = `${oneLine(result.judge)} gave a right answer ${number(scores[judgeName], scale)} out of 100.`;
  await output.print(joinBlocks([[verdict], drawLabelled(output.screen("stdout"), marks, 2, 3)]));
  return exitCodes.passed;
}

export async function info(output: Output): Promise<number> {
  const { result: settings } = await withProgress(output, readSettings);
  const { env } = settings;
  const keyed = [...hosts].filter(([, { keys }]) => keys.some((key) => env[key])).map(([name]) => name);
  const facts = Object.entries({
    Dataset: preset.cases.hub,
    Rubrics: rubrics.join(", "),
    Model: describeModel(() => testedModel(settings, "generate")),
    Judge: describeModel(() => judgeModel(env)),
    "Hosted keys": keyed.join(", ") || "none",
    Results: settings.folder,
    MODEL_NAME: settings.modelName,
    MAX_SAMPLES: settings.maxSamples ?? "all",
    BATCH_SIZE: `${settings.batchSize} (recorded only)`,
    TEMPERATURE: settings.temperature,
    MAX_TOKENS: settings.maxTokens,
    CONCURRENT_REQUESTS: settings.concurrentRequests,
    EXTRACT_SOLUTION_TAGS: settings.extractSolutionTags,
    LOG_LEVEL: settings.logLevel,
  }).map(([label, value]) => [label, String(value)] as const);
  await output.print(
    joinBlocks([[`lae-eval ${version}, for Les Audits-Affaires`], drawLabelled(output.screen("stdout"), facts)]),
  );
  return exitCodes.passed;
}

/** An address is shown without its credentials and its query, where a key may be. */
function describeModel(find: () => NamedModel): string {
  try {
    const { id, baseUrl } = find();
    const url = baseUrl && new URL(baseUrl);
    return url ? `${id} at ${url.origin}${url.pathname}` : id;
  } catch (error) {
    if (error instanceof InvalidInput) return `not ready: ${error.message.replace(/\n */g, "; ")}`;
    throw error;
  }
}

const mostErrors = 3;

function describeErrors({ errors, otherErrors = 0 }: Summary): string[] {
  const rest = errors.slice(mostErrors).reduce((sum, group) => sum + group.count, otherErrors);
  return [
    ...errors
      .slice(0, mostErrors)
      .map((group) => `${count(group.count, "failure")}: ${clip(oneLine(group.message), 400)}`),
    ...(rest > 0 ? [`${count(rest, "more failure")}: evaluation.log, beside the results, lists them all.`] : []),
  ];
}
