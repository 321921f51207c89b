import type { Attempt } from "./attempts.ts";
import { meanOf, orNull, Sample } from "./statistics.ts";

/** The target's time per case, in seconds, without queueing, back-off or reused steps. */
export interface Latency {
  readonly mean: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly p50: number | null;
  readonly p95: number | null;
  /** These count the target's steps. */
  readonly scored: number;
  readonly errors: number;
  readonly pending: number;
}

export class LatencyTally {
  readonly #cases = new Sample();
  readonly #counts = { scored: 0, errors: 0, pending: 0 };

  add(attempts: readonly Attempt[]): void {
    const times: number[] = [];
    for (const { answered } of attempts) {
      if (answered === undefined) this.#counts.pending++;
      else if (answered.error !== undefined) this.#counts.errors++;
      else if (answered.seconds !== null) times.push(answered.seconds);
    }
    this.#counts.scored += times.length;
    if (times.length > 0) this.#cases.add(meanOf(times));
  }

  get figure(): Latency {
    const sample = this.#cases;
    const { low, high } = sample.studentInterval([0, Infinity]);
    return {
      mean: orNull(sample.mean),
      low: orNull(low),
      high: orNull(high),
      p50: orNull(sample.quantile(0.5)),
      p95: orNull(sample.quantile(0.95)),
      ...this.#counts,
    };
  }
}
