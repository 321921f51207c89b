/** What a cached value was computed from: a `key` for the run, and a `stamp` that changes with its content. */
export interface CacheKey {
  readonly key: string;
  readonly stamp: string;
  /** Whether the run is being written, so that its stamp keeps changing. */
  readonly running: boolean;
}

/** While a run is written, a value is reused for this many times as long as it took to compute. */
const reuseFactor = 4;

/** Keeps the most recently used values, each until its stamp changes. */
export class Memo<T> {
  readonly #most: number;
  readonly #kept = new Map<string, { stamp: string; value: T; reusableUntil: number }>();

  constructor(most: number) {
    this.#most = most;
  }

  get({ key, stamp, running }: CacheKey, make: () => T): T {
    const began = performance.now();
    let kept = this.#kept.get(key);
    this.#kept.delete(key);
    if (kept === undefined || (kept.stamp !== stamp && !(running && began < kept.reusableUntil))) {
      const value = make();
      const ended = performance.now();
      kept = { stamp, value, reusableUntil: ended + reuseFactor * (ended - began) };
    }
    this.#kept.set(key, kept);
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size <= this.#most) break;
      this.#kept.delete(oldest);
    }
    return kept.value;
  }
}
