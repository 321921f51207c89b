import type { RunWriter } from "../core/run.ts";

/** The time is stored with the plan, which may hold a baseline of megabytes, so a large or a long run stores it less often. */
const pause = { leastMs: 250, msPerCharacter: 0.001, shareOfElapsed: 0.02 };

/** Adds an invocation's time to its run as it passes, so that a killed run keeps it. */
export class WallClock {
  readonly #run: RunWriter;
  readonly #before: number;
  readonly #began = performance.now();
  #timer?: NodeJS.Timeout;

  constructor(run: RunWriter) {
    this.#run = run;
    this.#before = run.info.seconds;
  }

  /** Stores the time now, and again and again until `stop`. */
  keep(): void {
    if (this.#timer) return;
    const leastMs = Math.max(pause.leastMs, JSON.stringify(this.#run.info).length * pause.msPerCharacter);
    const tick = (): void => {
      this.store();
      this.#timer = setTimeout(tick, Math.max(leastMs, this.#elapsedMs * pause.shareOfElapsed)).unref();
    };
    tick();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  store(): void {
    this.#run.update({ seconds: this.#before + Math.ceil(this.#elapsedMs) / 1000 });
  }

  get #elapsedMs(): number {
    return performance.now() - this.#began;
  }
}
