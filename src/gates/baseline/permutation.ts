import { normalBelow } from "../../results/distributions.ts";

/** One case's scores on either side of a change. */
export interface Stratum {
  readonly before: readonly number[];
  readonly now: readonly number[];
}

/** Scores are rounded to hundredths of their scale, which leaves the test exact and its sums countable. */
const grid = 100;

/** Past this many operations, there are hundreds of varying cases, and the normal law is as good as the count. */
const mostOperations = 3e7;

/**
 * The chance of a total this low if nothing had changed. Each case's scores are then exchangeable, so every way of
 * dealing them to before and now is equally likely: a one-sided permutation test, paired by case. It assumes
 * nothing about how often any case passes.
 */
export function chanceOfDrop(strata: readonly Stratum[], [min, max]: readonly [number, number]): number {
  const onGrid = (score: number): number => Math.round(((score - min) / (max - min)) * grid);
  const varying = strata
    .filter(
      ({ before, now }) => before.length > 0 && now.length > 0 && [...before, ...now].some((score) => score !== now[0]),
    )
    .map(({ before, now }) => ({ drawn: now.length, pool: [...now, ...before].map(onGrid) }))
    .map(({ drawn, pool }) => ({ drawn, pool: pool.map((score) => score - Math.min(...pool)) }));
  const unit = varying.reduce((divisor, { pool }) => pool.reduce(greatestDivisor, divisor), 0) || 1;
  const deals = varying.map(({ drawn, pool }) => ({ drawn, pool: pool.map((score) => score / unit) }));
  const observed = sum(deals.map(({ drawn, pool }) => sum(pool.slice(0, drawn))));
  const outcomes = sum(deals.map(({ pool }) => Math.min(sum(pool) + 1, 2 ** pool.length)));
  return observed * outcomes <= mostOperations ? exactTail(deals, observed) : normalTail(deals, observed);
}

interface Deal {
  /** How many of the pool's scores go to now. */
  readonly drawn: number;
  readonly pool: readonly number[];
}

function exactTail(deals: readonly Deal[], observed: number): number {
  let chances = new Float64Array(observed + 1);
  let next = new Float64Array(observed + 1);
  chances[0] = 1;
  for (const deal of deals) {
    next.fill(0);
    for (const [total, chance] of totalsOf(deal)) {
      for (let at = total; at <= observed; at++)
        next[at] = (next[at] as number) + chance * (chances[at - total] as number);
    }
    [chances, next] = [next, chances];
  }
  return Math.min(
    1,
    chances.reduce((tail, chance) => tail + chance),
  );
}

/** The chance of each total of `drawn` scores taken from the pool without replacement. */
function totalsOf({ drawn, pool }: Deal): Map<number, number> {
  const ways = Array.from({ length: drawn + 1 }, (_, size) => new Map<number, number>(size === 0 ? [[0, 1]] : []));
  for (const score of pool) {
    for (let size = drawn; size > 0; size--) {
      const [fewer, totals] = [ways[size - 1], ways[size]] as [Map<number, number>, Map<number, number>];
      for (const [total, count] of fewer) totals.set(total + score, (totals.get(total + score) ?? 0) + count);
    }
  }
  const totals = [...(ways[drawn] ?? [])];
  const all = sum(totals.map(([, count]) => count));
  return new Map(totals.map(([total, count]) => [total, count / all]));
}

/** With the exact mean and variance of sampling without replacement, and a correction for continuity. */
function normalTail(deals: readonly Deal[], observed: number): number {
  let [expected, variance] = [0, 0];
  for (const { drawn, pool } of deals) {
    const mean = sum(pool) / pool.length;
    const squares = sum(pool.map((score) => (score - mean) ** 2));
    expected += drawn * mean;
    variance += (drawn * (pool.length - drawn) * squares) / (pool.length * (pool.length - 1));
  }
  return normalBelow((observed + 0.5 - expected) / Math.sqrt(variance));
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));
