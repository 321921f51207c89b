import { existsSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { notifier } from "../../engine/events.ts";
import type { StoreOptions, SuiteOptions } from "../../engine/options.ts";
import { summarise } from "../../gates/summarise.ts";
import { withWritable } from "../../io/writable.ts";
import { writeAtomically } from "../../io/write.ts";
import { formatOf, type ReportContent, type ReportFormat, renderReport } from "../../report/formats.ts";
import { type NextStep, nextSteps } from "../../report/next-step.ts";
import { type Row, rowsOf } from "../../results/rows.ts";
import type { Summary } from "../../results/summary.ts";
import { withRun } from "../../store/store.ts";
import type { MatrixSummary } from "../run/index.ts";
import { readExperiment, readExperimentSteps } from "./experiment.ts";

export type { Summary };

export interface ReportOptions extends StoreOptions, Pick<SuiteOptions, "onEvent"> {
  /** By default, the one that the file's ending stands for. */
  readonly format?: ReportFormat;
}

/** The summary of a stored run, named by its id, `latest` or its file's path. */
export function readSummary(run: string, options: StoreOptions = {}): Promise<Summary> {
  return withRun(run, options, (file) => summarise(file));
}

/** What to do about a stored run that has stopped or has errors. */
export function readNextSteps(run: string, options: StoreOptions): Promise<NextStep[]> {
  return withRun(run, options, (file) => nextSteps(file, summarise(file)));
}

/** A row for each case and repeat of a stored run, in the cases' order. */
export function readRows(run: string, options: StoreOptions = {}): Promise<Row[]> {
  return withRun(run, options, (file) => [...rowsOf(file)]);
}

/** Writes a report of a stored run or experiment to a file, whole or not at all. Plots may go to a folder instead, a file each. */
export async function writeReport(run: string, out: string, options: ReportOptions = {}): Promise<void> {
  const format = options.format ?? formatOf(out);
  const experiment = await readExperiment(run, options);
  if (experiment) return writeExperiment(experiment, out, options);
  if (!isPlotFolder(out, format))
    return streamReport(run, { ...options, format }, (content) => writeAtomically(out, content));
  const { pngFiles } = await import("../../report/png.ts");
  const plots = await withRun(run, options, (file) => pngFiles(file, notifier(options.onEvent)));
  for (const [name, bytes] of plots) await writeAtomically(join(out, name), bytes);
}

export async function writeExperiment(experiment: MatrixSummary, out: string, options: ReportOptions): Promise<void> {
  const format = options.format ?? formatOf(out);
  const content = await renderExperiment(experiment, { ...options, format });
  await writeAtomically(isPlotFolder(out, format) ? join(out, "experiment.png") : out, content);
}

async function renderExperiment(
  experiment: MatrixSummary,
  { format, onEvent, store }: ReportOptions & { readonly format: ReportFormat },
): Promise<ReportContent> {
  const steps = await readExperimentSteps(experiment, { store });
  return (await import("../compare/index.ts")).renderCompared(format, experiment, notifier(onEvent), steps);
}

/** Does work that ends in writing these reports. A wrong name or place is refused first, before anything is paid for. */
export function withReports<T>(outs: readonly string[], work: () => Promise<T>): Promise<T> {
  return withWritable(
    outs.map((out) => (isPlotFolder(out, formatOf(out)) ? join(out, "rates.png") : out)),
    work,
  );
}

function isPlotFolder(out: string, format: ReportFormat): boolean {
  return (
    format === "png" && (extname(out).toLowerCase() !== ".png" || (existsSync(out) && statSync(out).isDirectory()))
  );
}

/** Hands a report to `send` as it is made. */
export async function streamReport(
  run: string,
  options: ReportOptions & { readonly format: ReportFormat },
  send: (content: ReportContent) => Promise<void>,
): Promise<void> {
  const experiment = await readExperiment(run, options);
  if (experiment) return send(await renderExperiment(experiment, options));
  return withRun(run, options, async (file) =>
    send(await renderReport(options.format, file, notifier(options.onEvent))),
  );
}
