import { kendall, pearson, spearman } from "../../results/correlation.ts";
import { z95 } from "../../results/distributions.ts";
import { type Interval, meanOf, Sample, wilson } from "../../results/statistics.ts";
import { boundedInterval } from "./corrected-score.ts";

/** A figure with its 95% interval. What the data leave undefined is null. */
export interface Statistic {
  readonly value: number | null;
  readonly interval: Interval | null;
}

/** Two grades given to one answer. */
export type GradePair = readonly [first: number, second: number];

export interface RaterAgreement {
  readonly agreement: { readonly value: number; readonly interval: Interval };
  readonly kappa: Statistic;
  readonly quadraticKappa: Statistic;
}

type Distance = (a: number, b: number) => number;

const undefinedStatistic: Statistic = { value: null, interval: null };

/** How often two sides give the same grade. Each case weighs the same, however many pairs it has. */
export function raterAgreement(cases: readonly (readonly GradePair[])[], grades: readonly number[]): RaterAgreement {
  const width = Math.max(...grades) - Math.min(...grades);
  const n = cases.length;
  const perCase = (measure: Distance): Sample =>
    Sample.of(cases.map((pairs) => meanOf(pairs.map(([a, b]) => measure(a, b)))));
  const [first, second] = [sharesOf(cases, 0), sharesOf(cases, 1)];

  /** Kappa is one minus the distance observed over that expected by chance. */
  function kappaOn(distance: Distance): Statistic {
    const fromFirst = (a: number): number => expected(second, (b) => distance(a, b));
    const fromSecond = (b: number): number => expected(first, (a) => distance(a, b));
    const [observed, chance] = [perCase(distance), expected(first, fromFirst)];
    if (chance === 0) return undefinedStatistic;
    const ratio = observed.mean / chance;
    // The delta method allows for chance agreement being estimated from the same cases, but understates the variance
    // when a grade is rare, so the larger of the two is taken. Half a full-scale disagreement is added as a pseudo-count.
    const influence = perCase((a, b) => distance(a, b) - ratio * (fromFirst(a) + fromSecond(b)));
    const spread = Math.max(influence.std, observed.std) ** 2 + 0.5 / n;
    const { low, high } = boundedInterval(observed.mean, spread / n, n);
    return { value: 1 - ratio, interval: { low: Math.max(-1, 1 - high / chance), high: 1 - low / chance } };
  }

  const agreement = perCase((a, b) => Number(a === b)).mean;
  return {
    agreement: { value: agreement, interval: wilson(agreement, n) },
    kappa: kappaOn((a, b) => Number(a !== b)),
    quadraticKappa: kappaOn((a, b) => ((a - b) / width) ** 2),
  };
}

function expected(shares: ReadonlyMap<number, number>, measure: (grade: number) => number): number {
  let sum = 0;
  for (const [grade, share] of shares) sum += share * measure(grade);
  return sum;
}

function sharesOf(cases: readonly (readonly GradePair[])[], side: 0 | 1): Map<number, number> {
  const shares = new Map<number, number>();
  for (const pairs of cases) {
    for (const { [side]: grade } of pairs)
      shares.set(grade, (shares.get(grade) ?? 0) + 1 / pairs.length / cases.length);
  }
  return shares;
}

/** The variance of each correlation after Fisher's transformation: Fisher's, Bonett and Wright's, and Fieller's. */
const correlations = {
  pearson: { of: pearson, variance: (_: number, n: number): number => 1 / (n - 3) },
  spearman: { of: spearman, variance: (r: number, n: number): number => (1 + r ** 2 / 2) / (n - 3) },
  kendall: { of: kendall, variance: (_: number, n: number): number => 0.437 / (n - 4) },
};

/** A correlation on `cases` independent cases. A perfect one has no interval. */
export function correlate(
  kind: keyof typeof correlations,
  a: readonly number[],
  b: readonly number[],
  cases: number,
): Statistic {
  const { of, variance } = correlations[kind];
  const value = of(a, b);
  if (value === undefined) return undefinedStatistic;
  const [centre, half] = [Math.atanh(value), z95 * Math.sqrt(variance(value, cases))];
  const bounded = Math.abs(value) < 1 - 1e-12 && Number.isFinite(half);
  return { value, interval: bounded ? { low: Math.tanh(centre - half), high: Math.tanh(centre + half) } : null };
}
