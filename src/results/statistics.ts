import { t95, z95 } from "./distributions.ts";

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** Under this many cases, an interval is marked as rough. */
export const roughBelow = 30;

/** Wilson's 95% interval for a rate observed on `n` cases. */
export function wilson(rate: number, n: number): Interval {
  const shrink = z95 ** 2 / n;
  const centre = (rate + shrink / 2) / (1 + shrink);
  const half = (z95 * Math.sqrt((rate * (1 - rate)) / n + shrink / (4 * n))) / (1 + shrink);
  return { low: rate <= 0 ? 0 : centre - half, high: rate >= 1 ? 1 : centre + half };
}

/** Numbers kept as a count per value: small, since scores repeat, and the same whatever their order. */
export class Sample {
  size = 0;
  readonly #counts = new Map<number, number>();
  #sorted?: [value: number, count: number][];

  static of(values: Iterable<number>): Sample {
    const sample = new Sample();
    for (const value of values) sample.add(value);
    return sample;
  }

  add(value: number, times = 1): void {
    this.size += times;
    this.#counts.set(value, (this.#counts.get(value) ?? 0) + times);
    this.#sorted = undefined;
  }

  /** Each value with how often it came, lowest first. */
  get counts(): readonly (readonly [value: number, count: number])[] {
    this.#sorted ??= [...this.#counts].sort(([a], [b]) => a - b);
    return this.#sorted;
  }

  get mean(): number {
    const [only, second] = this.counts;
    if (only && !second) return only[0];
    return this.counts.reduce((sum, [value, count]) => sum + value * count, 0) / this.size;
  }

  /** The sample's standard deviation, with n − 1. NaN under two values. */
  get std(): number {
    const { mean } = this;
    return Math.sqrt(
      this.counts.reduce((sum, [value, count]) => sum + count * (value - mean) ** 2, 0) / (this.size - 1),
    );
  }

  /** With linear interpolation between ranks, as NumPy and Excel do. */
  quantile(share: number): number {
    const rank = (this.size - 1) * share;
    const below = this.#at(Math.floor(rank));
    return below + (this.#at(Math.ceil(rank)) - below) * (rank - Math.floor(rank));
  }

  /**
   * A 95% interval for the mean of scores: Student's, with one more case at each end of the scale. A few cases that agree
   * may have missed a rare grade, and the two stand for it, as Agresti and Coull's do for a rate.
   */
  interval([min, max]: readonly [number, number]): Interval {
    if (this.size < 2) return { low: min, high: max };
    const padded = new Sample();
    for (const [value, count] of [...this.counts, [min, 1], [max, 1]] as const) padded.add(value, count);
    const { low, high } = padded.studentInterval([min, max]);
    return { low: Math.min(low, this.mean), high: Math.max(high, this.mean) };
  }

  /** Student's 95% interval for the mean, kept within bounds. One value says nothing, so it gets all that they allow. */
  studentInterval([min, max]: readonly [number, number]): Interval {
    const half = this.size < 2 ? Infinity : (t95(this.size - 1) * this.std) / Math.sqrt(this.size);
    return { low: Math.max(min, this.mean - half), high: Math.min(max, this.mean + half) };
  }

  #at(rank: number): number {
    let passed = 0;
    for (const [value, count] of this.counts) {
      passed += count;
      if (passed > rank) return value;
    }
    return NaN;
  }
}

export function meanOf(values: readonly number[]): number {
  const [first] = values;
  if (first !== undefined && values.every((value) => value === first)) return first;
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** A figure that rests on nothing is null, never a number. */
export function orNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
