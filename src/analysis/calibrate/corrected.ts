import type { Metric } from "../../core/scorer.ts";
import { type Interval, meanOf, Sample, t95, wilson, z95 } from "../statistics.ts";

export interface Mean extends Interval {
  readonly mean: number;
}

/** What people would have given over all the cases. */
export interface Corrected extends Mean {
  /** The weight of the judge's scores, from 0 (they add nothing) to 1. */
  readonly lambda: number;
  /** What the labels say by themselves. */
  readonly labelsOnly: Mean;
  /** What the judge says by itself. */
  readonly judgeOnly: Mean;
}

export interface LabelledCase {
  readonly judge: number;
  readonly people: number;
}

/**
 * A few labels often hold no case on which the judge is wrong, and would then vouch for it without limit. So the spread
 * of its errors counts this much more, in squares of the scale's width. bench/coverage.ts measures the result.
 */
const unseenErrors = { rate: 1.5, score: 0.125 };

/** Prediction-powered inference with a tuned weight (PPI++). The labelled cases must be a random draw. */
export function correctedScore(
  labelled: readonly LabelledCase[],
  unlabelled: readonly number[],
  { scale, kind }: Pick<Metric, "scale" | "kind">,
): Corrected {
  const [min, max] = scale;
  const [judge, people] = [labelled.map((one) => one.judge), labelled.map((one) => one.people)];
  const [n, N] = [labelled.length, unlabelled.length];
  const alone = (values: readonly number[]): Mean => {
    const sample = Sample.of(values);
    return { mean: sample.mean, ...(kind === "rate" ? wilson(sample.mean, sample.size) : sample.interval(scale)) };
  };
  const [labelsOnly, judgeOnly] = [alone(people), alone([...judge, ...unlabelled])];
  if (N === 0) return { ...labelsOnly, lambda: 0, labelsOnly, judgeOnly };

  const spread = products(judge, judge);
  const lambda = spread > 0 ? within(products(people, judge) / ((1 + n / N) * spread), 0, 1) : 0;
  const residuals = labelled.map((one) => one.people - lambda * one.judge);
  const mean = within(lambda * meanOf(unlabelled) + meanOf(residuals), min, max);

  const width = max - min;
  const unseen = unseenErrors[people.every((value) => value === min || value === max) ? "rate" : kind];
  const everyScore = [...judge, ...unlabelled];
  const variance =
    (products(residuals, residuals) / width ** 2 + unseen) / (n - 1) / n +
    (lambda ** 2 * products(everyScore, everyScore)) / width ** 2 / (n + N - 1) / N;
  const { low, high } = boundedInterval((mean - min) / width, variance, n);
  return { mean, low: min + low * width, high: min + high * width, lambda, labelsOnly, judgeOnly };
}

/**
 * The 95% interval of a mean between 0 and 1, from its variance on `n` cases. It is Wilson's, on the number of coin
 * tosses that would be as precise, and so leans away from the nearer end as the errors do.
 */
export function boundedInterval(mean: number, variance: number, n: number): Interval {
  if (n < 2) return { low: 0, high: 1 };
  const centre = (mean * n + 1) / (n + 2);
  return wilson(mean, ((centre * (1 - centre)) / variance) * (z95 / t95(n - 1)) ** 2);
}

/** The sum of the products of two lists' deviations from their means. */
function products(a: readonly number[], b: readonly number[]): number {
  const [meanA, meanB] = [meanOf(a), meanOf(b)];
  return a.reduce((sum, value, index) => sum + (value - meanA) * ((b[index] as number) - meanB), 0);
}

const within = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));
