import { existsSync } from "node:fs";
import { dirname, extname, isAbsolute } from "node:path";
import { invalid } from "../../core/errors.ts";
import { passMetric } from "../../core/gate.ts";
import type { RunInfo } from "../../core/run.ts";
import type { StoreOptions, SuiteOptions } from "../../engine/options.ts";
import { writeAtomically } from "../../io/write.ts";
import { withRun } from "../../store/store.ts";
import { type Calibration, calibrateRun } from "./calibration.ts";
import { gradingScaleOf, judgedMetrics, metricToCalibrate } from "./grades.ts";
import { type Label, type LabelSet, readLabels } from "./labels.ts";
import { sampleAnswers } from "./sample.ts";
import { keepLabelled, labelsFileOf, labelsIn } from "./viewer-labels.ts";

export interface CalibrateOptions extends StoreOptions, Pick<SuiteOptions, "onEvent"> {
  /** By default, the run's only judge. */
  readonly metric?: string;
}

export interface SavedCalibration extends Calibration {
  /** The `calibration.json` that was written. Null for a preset, a suite that is no file, or the metric `pass`. */
  readonly written: string | null;
}

export interface SampleOptions extends CalibrateOptions {
  /** Draws other answers than the run's usual sample. */
  readonly seed?: string;
}

/** A sheet that was written for people to fill in. */
export interface LabelSheet {
  readonly format: 1;
  readonly run: string;
  readonly file: string;
  readonly rows: number;
  /** How many cases could be drawn. */
  readonly available: number;
  /** The metric to grade and what to write for it. Null where the run has no judge, or several. */
  readonly metric: string | null;
  readonly choices: string | null;
}

/** Compares a run's judge with people's labels, given as files or as rows, and keeps the result beside the suite. */
export function calibrate(
  run: string,
  labels: string | readonly (string | Label)[],
  options: CalibrateOptions = {},
): Promise<SavedCalibration> {
  return withRun(run, options, async (file) => {
    const calibration = calibrateRun(file, await readAllLabels([labels].flat(), options), options.metric);
    return { ...calibration, written: await saveAgreement(calibration, file.info) };
  });
}

/**
 * With several files, a row that names no rater takes its file's name as the rater, unless the file has a named label
 * for the same case: both may be one person's.
 */
async function readAllLabels(sources: readonly (string | Label)[], { onEvent }: CalibrateOptions): Promise<LabelSet> {
  let labels = sources.filter((source) => typeof source !== "string");
  let blank = 0;
  for (const file of sources.filter((source) => typeof source === "string")) {
    const read = await readLabels(file, (message) => onEvent?.({ type: "notice", message }));
    const named = new Set(read.labels.filter(({ rater }) => rater !== undefined).map(({ id }) => id));
    const raterOf = ({ id, rater }: Label): string | undefined =>
      rater ?? (sources.length > 1 && !named.has(id) ? file : undefined);
    labels = labels.concat(read.labels.map((label) => ({ ...label, rater: raterOf(label) })));
    blank += read.blank;
  }
  return { labels, blank };
}

async function saveAgreement(calibration: Calibration, info: RunInfo): Promise<string | null> {
  const { metric, labelled, agreement, intervals, kappa } = calibration;
  const [{ source }, { scorer }] = [info.plan, metricToCalibrate(info, metric)];
  // A run file may come from another machine, whose suite is not here.
  if (!scorer || !source || !isAbsolute(source) || !existsSync(source)) return null;
  const { keepAgreement } = await import("../../gates/calibration-file.ts");
  return keepAgreement(dirname(source), scorer, metric, { labelled, agreement, ...intervals.agreement, kappa });
}

/** Writes a random sample of a run's answers, without any score, as CSV or xlsx. It never replaces a file. */
export async function writeLabelSheet(
  run: string,
  size: number,
  out: string,
  options: SampleOptions = {},
): Promise<LabelSheet> {
  const ending = extname(out).toLowerCase();
  if (!(Number.isSafeInteger(size) && size > 0)) throw invalid("the sample's size must be a whole number from 1");
  if (ending !== ".csv" && ending !== ".xlsx") {
    throw invalid("cannot tell a sheet's format from this name", { file: out, fix: "end it with .csv or .xlsx" });
  }
  if (existsSync(out)) {
    throw invalid("exists already, and may hold someone's labels", {
      file: out,
      fix: "name another file, or remove it",
    });
  }
  const { labelSheet } = await import("./label-sheet.ts");
  return withRun(run, options, async (file) => {
    const { info } = file;
    const isKnown = options.metric !== undefined || judgedMetrics(info).length === 1;
    const metric = isKnown ? metricToCalibrate(info, options.metric) : undefined;
    const all = sampleAnswers(file, { metric: metric?.name, seed: options.seed });
    if (all.length === 0) {
      throw invalid(`run ${info.id} has no ${metric ? `answer that ${metric.name} scored` : "answer"}`, {
        fix: "resume it if it has errors",
      });
    }
    let sample = all.slice(0, size);
    if (options.seed === undefined) {
      // So that those who fill in the sheet grade the same answers as those who use the viewer.
      const { name } = metric ?? judgedMetrics(info)[0] ?? passMetric;
      sample = keepLabelled(file, name, sample, (await labelsIn(labelsFileOf(file.file, name))).labels);
    }
    await writeAtomically(out, await labelSheet(file, sample, ending, metric), { isPrivate: true });
    return {
      format: 1,
      run: info.id,
      file: out,
      rows: sample.length,
      available: all.length,
      metric: metric?.name ?? null,
      choices: metric ? gradingScaleOf(metric).choices : null,
    };
  });
}
