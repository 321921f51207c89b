import { grouped, some } from "../core/wording.ts";
import type { Table } from "../report/metric-tables.ts";
import { interval, number } from "../report/phrases.ts";
import { rubricNames, rubrics, scale } from "./result.ts";
import type { ScoreFigures, Statistics } from "./summary.ts";

/** The five rubrics and then the global score, under the Python tool's names. */
export function namedScores({ category_scores, global_score }: ScoreFigures): [name: string, figure: Statistics][] {
  return [
    ...rubrics.map((key): [string, Statistics] => [rubricNames[key], category_scores[key]]),
    ["Global Score", global_score],
  ];
}

export function scoreTable(title: string, figures: readonly (readonly [string, Statistics])[]): Table {
  return {
    head: [title, "mean", "95% interval", "median", "std", "min", "max", "scored"],
    rows: figures.map(([name, { mean, low, high, median, std, min, max, scored }]) => [
      name,
      number(mean, scale),
      interval({ low, high, scale }),
      ...[median, std, min, max].map((value) => number(value, scale)),
      String(scored),
    ]),
  };
}

export function describeFigures(figures: ScoreFigures): [label: string, text: string][] {
  const { sample_count, successful_evaluations, failed_evaluations: failed, format, references } = figures;
  const gaps = figures.missing_samples.map(([first, last]) => (first === last ? `${first}` : `${first} to ${last}`));
  const asZero = number(figures.global_score.mean_with_failures_as_zero, scale);
  const facts: [string, string | false][] = [
    [
      "Samples",
      `${grouped(sample_count)} in all, ${grouped(successful_evaluations)} scored, ${grouped(failed)} failed`,
    ],
    ["Failures", failed > 0 && `left out of the means; counted as zero, the global mean is ${asZero}`],
    ["Missing", gaps.length > 0 && `a gap at sample_idx ${some(gaps)}, which --start-from fills`],
    ["Format", format !== null && `${number(format)} of the answers have the five headings`],
    ["References", references !== null && `${number(references)} of the expected articles are cited`],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== false);
}
