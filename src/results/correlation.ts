import { meanOf, Sample } from "./statistics.ts";

type Numbers = readonly number[];

/** Pearson's r between two lists of one length. Like the others, it is undefined where a side is constant. */
export function pearson(a: Numbers, b: Numbers): number | undefined {
  const [x, y] = [centred(a), centred(b)];
  return ratio(dot(x, y), dot(x, x), dot(y, y));
}

/** Spearman's rho, with ties at their mean rank. */
export function spearman(a: Numbers, b: Numbers): number | undefined {
  return pearson(ranks(a), ranks(b));
}

/** Kendall's tau-b, by Knight's method: once the pairs are sorted on `a`, the discordant ones are the inversions of `b`. */
export function kendall(a: Numbers, b: Numbers): number | undefined {
  const pairs = a.map((x, index) => [x, b[index] as number] as const).sort(([x, y], [u, v]) => x - u || y - v);
  const all = (a.length * (a.length - 1)) / 2;
  const [tiedA, tiedB, tiedBoth] = [ties(a), ties(b), ties(pairs.map(String))];
  const discordant = mergeSort(pairs.map(([, y]) => y)).inversions;
  return ratio(all - tiedA - tiedB + tiedBoth - 2 * discordant, all - tiedA, all - tiedB);
}

/** A metric's score for each case, in one order. Null where it has none. */
export type ScoreColumn = readonly (number | null)[];

export interface Correlations {
  readonly names: readonly string[];
  /** Pearson's r for each two names, on the cases that have both. Null where it is undefined. */
  readonly matrix: readonly (readonly (number | null)[])[];
  /** The fewest cases that any of them rests on. */
  readonly cases: number;
}

export function correlationsOf(columns: Readonly<Record<string, ScoreColumn>>): Correlations {
  const shared = (own: ScoreColumn, other: ScoreColumn): number[] =>
    own.filter((value, index): value is number => value !== null && other[index] !== null);
  const lists = Object.values(columns);
  return {
    names: Object.keys(columns),
    matrix: lists.map((a) => lists.map((b) => pearson(shared(a, b), shared(b, a)) ?? null)),
    cases: Math.min(lists[0]?.length ?? 0, ...lists.flatMap((a) => lists.map((b) => shared(a, b).length))),
  };
}

function ratio(covariance: number, spreadA: number, spreadB: number): number | undefined {
  if (!(spreadA > 0 && spreadB > 0)) return undefined;
  // Rounding can carry a perfect correlation just past 1.
  return Math.max(-1, Math.min(1, covariance / Math.sqrt(spreadA * spreadB)));
}

function centred(values: Numbers): number[] {
  const mean = meanOf(values);
  return values.map((value) => value - mean);
}

function dot(a: Numbers, b: Numbers): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] as number), 0);
}

function ranks(values: Numbers): number[] {
  const rankOf = new Map<number, number>();
  let below = 0;
  for (const [value, count] of Sample.of(values).counts) {
    rankOf.set(value, below + (count + 1) / 2);
    below += count;
  }
  return values.map((value) => rankOf.get(value) as number);
}

/** How many pairs of these values are equal. */
function ties(values: readonly (number | string)[]): number {
  const seen = new Map<number | string, number>();
  let pairs = 0;
  for (const value of values) {
    const earlier = seen.get(value) ?? 0;
    pairs += earlier;
    seen.set(value, earlier + 1);
  }
  return pairs;
}

function mergeSort(values: Numbers): { sorted: Numbers; inversions: number } {
  if (values.length < 2) return { sorted: values, inversions: 0 };
  const half = values.length >> 1;
  const [left, right] = [mergeSort(values.slice(0, half)), mergeSort(values.slice(half))];
  const sorted: number[] = [];
  let inversions = left.inversions + right.inversions;
  let taken = 0;
  for (const value of right.sorted) {
    while (taken < half && (left.sorted[taken] as number) <= value) sorted.push(left.sorted[taken++] as number);
    inversions += half - taken;
    sorted.push(value);
  }
  return { sorted: sorted.concat(left.sorted.slice(taken)), inversions };
}
