import type { Metric } from "../../core/scorer.ts";
import { t95, z95 } from "../../results/distributions.ts";
import { type Interval, meanOf, Sample, wilson } from "../../results/statistics.ts";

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
 * Prediction-powered inference with a tuned weight (PPI++). The labelled cases must be a random draw.
 *
 * A small sample often has no case on which the judge is wrong, and the textbook interval then shrinks to nothing.
 * Both intervals below allow for unobserved errors. bench/coverage.ts measures their coverage.
 */
export function correctedScore(
  labelled: readonly LabelledCase[],
  unlabelled: readonly number[],
  { scale, kind }: Pick<Metric, "scale" | "kind">,
): Corrected {
  const [min, max] = scale;
  const [judge, people] = [labelled.map((one) => one.judge), labelled.map((one) => one.people)];
  const everyScore = judge.concat(unlabelled);
  const atEnds = (values: readonly number[]): boolean => values.every((value) => value === min || value === max);
  const isRate = kind === "rate" || (atEnds(people) && atEnds(everyScore));
  const toShare = (value: number): number => (value - min) / (max - min);
  const onScale = ({ low, high }: Interval): Interval => ({
    low: min + clamp(low, 0, 1) * (max - min),
    high: min + clamp(high, 0, 1) * (max - min),
  });
  const alone = (values: readonly number[]): Mean => {
    const mean = meanOf(values);
    return { mean, ...(isRate ? onScale(wilson(toShare(mean), values.length)) : Sample.of(values).interval(scale)) };
  };
  const [labelsOnly, judgeOnly] = [alone(people), alone(everyScore)];
  const [n, N] = [labelled.length, unlabelled.length];
  if (N === 0) return { ...labelsOnly, lambda: 0, labelsOnly, judgeOnly };

  const spread = products(judge, judge);
  const lambda = spread > 0 ? clamp(products(people, judge) / ((1 + n / N) * spread), 0, 1) : 0;
  const mean = clamp(lambda * (meanOf(unlabelled) - meanOf(judge)) + labelsOnly.mean, min, max);
  const shares: Shares = {
    mean: toShare(mean),
    lambda,
    labelled: labelled.map((one) => ({ judge: toShare(one.judge), people: toShare(one.people) })),
    everyScore: everyScore.map(toShare),
  };
  const interval = isRate && atEnds(judge) ? intervalByVerdict(shares) : intervalByResidual(shares);
  return { mean, ...onScale(interval), lambda, labelsOnly, judgeOnly };
}

/** The estimate and the scores, as shares of the scale. */
interface Shares {
  readonly mean: number;
  readonly lambda: number;
  readonly labelled: readonly LabelledCase[];
  readonly everyScore: readonly number[];
}

/**
 * With a judge that passes or fails, the estimate weighs two rates: how often people pass what the judge passes, and
 * what it fails. Wilson's intervals for these and for the weight are combined bound by bound (Zou and Donner's MOVER).
 */
function intervalByVerdict(shares: Shares): Interval {
  const { mean, labelled, everyScore } = shares;
  const share = meanOf(everyScore);
  const rateAmong = (verdict: number): Mean => {
    const grades = labelled.filter(({ judge }) => judge === verdict).map(({ people }) => people);
    return grades.length > 0 ? rateOf(meanOf(grades), grades.length) : { mean, low: 0, high: 1 };
  };
  const [passed, failed] = [rateAmong(1), rateAmong(0)];
  const terms = [
    [share, passed],
    [1 - share, failed],
    [Math.max(0, passed.mean - failed.mean), rateOf(share, everyScore.length)],
  ] as const;
  // Wilson's intervals are short toward the nearer end, and their sum would be too short without this floor.
  const textbook = labelled.length > 1 ? z95 * Math.sqrt(varianceOf(shares)) : 0;
  const reach = (side: keyof Interval): number =>
    Math.max(textbook, Math.hypot(...terms.map(([weight, rate]) => weight * (rate[side] - rate.mean))));
  return { low: mean - reach("low"), high: mean + reach("high") };
}

const rateOf = (mean: number, n: number): Mean => ({ mean, ...wilson(mean, n) });

/** Adds a pseudo-count: half a case with the largest residual that the scale allows. */
function intervalByResidual(shares: Shares): Interval {
  const { mean, labelled } = shares;
  return boundedInterval(mean, varianceOf(shares, Math.max(mean, 1 - mean) ** 2 / 2), labelled.length);
}

/** The textbook variance of the estimate. `unobserved` is added to the judge's squared errors. */
function varianceOf({ lambda, labelled, everyScore }: Shares, unobserved = 0): number {
  const [n, all] = [labelled.length, everyScore.length];
  const residuals = labelled.map(({ judge, people }) => people - lambda * judge);
  const ofLabelled = (products(residuals, residuals) + unobserved) / (n - 1) / n;
  return ofLabelled + (lambda ** 2 * products(everyScore, everyScore)) / (all - 1) / (all - n);
}

/**
 * The 95% interval of a mean between 0 and 1, from its variance on `n` cases. It is Wilson's on the effective sample
 * size, and so is skewed away from the nearer end, as the errors are.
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

const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));
