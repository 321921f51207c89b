/** What a value was worked out from. */
export interface Basis {
  readonly key: string;
  readonly stamp: string;
  /** Whether the stamp is changing all the time. */
  readonly running: boolean;
}

/** While a run is written, working things out again takes at most a fifth of the time. */
const restPerWork = 4;

/** Keeps the values last used, for as long as their basis holds. */
export class Memo<T> {
  readonly #most: number;
  readonly #kept = new Map<string, { stamp: string; value: T; restsUntil: number }>();

  constructor(most: number) {
    this.#most = most;
  }

  get({ key, stamp, running }: Basis, make: () => T): T {
    const began = performance.now();
    let kept = this.#kept.get(key);
    this.#kept.delete(key);
    if (kept === undefined || (kept.stamp !== stamp && !(running && began < kept.restsUntil))) {
      const value = make();
      const ended = performance.now();
      kept = { stamp, value, restsUntil: ended + restPerWork * (ended - began) };
    }
    this.#kept.set(key, kept);
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size <= this.#most) break;
      this.#kept.delete(oldest);
    }
    return kept.value;
  }
}
