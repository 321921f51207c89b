import type { JsonObject } from "../core/json.ts";
import { figureOf } from "../results/figure.ts";
import { meanOf, orNull } from "../results/statistics.ts";
import { byRubric, type Result, type Rubric, scale } from "./result.ts";

/** A result without its texts: all that figures need. */
export interface ResultLine extends Pick<Result, "sample_idx" | "metadata"> {
  readonly global: number | null;
  readonly scores: Result["evaluation"]["scores"];
}

export function lineOf({ sample_idx, evaluation, metadata }: Result): ResultLine {
  return { sample_idx, global: evaluation.score_global, scores: evaluation.scores, metadata };
}

/** The figures of one score. Failures stay out of all but the last, and what rests on nothing is null. */
export interface Statistics {
  readonly mean: number | null;
  /** The population's, as in the Python tool. */
  readonly std: number | null;
  readonly min: number | null;
  readonly max: number | null;
  readonly median: number | null;
  /** The 95% interval of the mean. */
  readonly low: number | null;
  readonly high: number | null;
  readonly scored: number;
  readonly mean_with_failures_as_zero: number | null;
}

/** What follows from the results alone. */
export interface ScoreFigures {
  readonly sample_count: number;
  readonly successful_evaluations: number;
  readonly failed_evaluations: number;
  readonly global_score: Statistics;
  readonly category_scores: Readonly<Record<Rubric, Statistics>>;
  /** The global score for each `scenario_type`. */
  readonly scenario_scores: Readonly<Record<string, Statistics>>;
  /** The share of answers with the five headings. */
  readonly format: number | null;
  /** The mean share of the ground truth's articles that an answer cites. */
  readonly references: number | null;
  /** The first and last `sample_idx` of each gap below the highest one. */
  readonly missing_samples: readonly (readonly [first: number, last: number])[];
}

/** `evaluation_summary.json` */
export interface EvaluationSummary extends ScoreFigures {
  readonly model_name: string;
  readonly dataset_name: string;
  readonly evaluation_timestamp: string;
  readonly configuration: JsonObject;
  /** The id of the run that last wrote the folder. */
  readonly run: string;
  /** Why that run is unfinished, when it is. */
  readonly stopped?: string;
}

/** `lines` are in the order of `sample_idx`. */
export function figuresOf(lines: readonly ResultLine[]): ScoreFigures {
  const globalOf = (some: readonly ResultLine[]): Statistics => statisticsOf(some.map((line) => line.global));
  const share = (name: "format" | "references"): number | null =>
    orNull(meanOf(lines.flatMap(({ metadata }) => metadata[name] ?? [])));
  const scenarios = new Map<string, ResultLine[]>();
  for (const line of lines) {
    const name = line.metadata.scenario_type;
    if (name !== undefined && !scenarios.get(name)?.push(line)) scenarios.set(name, [line]);
  }
  const global = globalOf(lines);
  return {
    sample_count: lines.length,
    successful_evaluations: global.scored,
    failed_evaluations: lines.length - global.scored,
    global_score: global,
    category_scores: byRubric((rubric) => statisticsOf(lines.map(({ scores }) => scores[rubric]))),
    scenario_scores: Object.fromEntries([...scenarios].map(([name, own]) => [name, globalOf(own)])),
    format: share("format"),
    references: share("references"),
    missing_samples: lines.flatMap(({ sample_idx }, rank) => {
      const next = (lines[rank - 1]?.sample_idx ?? -1) + 1;
      return next < sample_idx ? [[next, sample_idx - 1] as const] : [];
    }),
  };
}

function statisticsOf(scores: readonly (number | null)[]): Statistics {
  const { mean, std, min, max, median, low, high, scored } = figureOf(scores, scale);
  return {
    mean,
    std: std === null ? (scored === 1 ? 0 : null) : std * Math.sqrt((scored - 1) / scored),
    min,
    max,
    median,
    low,
    high,
    scored,
    mean_with_failures_as_zero: orNull(meanOf(scores.map((score) => score ?? scale[0]))),
  };
}
