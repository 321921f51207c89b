import type { StepContext } from "./step.ts";

/**
 * Lets at most `size` steps through at once, in order of arrival. The size may change at any time. It is no library's,
 * since it must stop a step's clock while the step waits.
 */
export class Limiter {
  #size: number;
  #busy = 0;
  readonly #queue: (() => void)[] = [];

  constructor(size: number) {
    this.#size = size;
  }

  get busy(): number {
    return this.#busy;
  }

  get size(): number {
    return this.#size;
  }

  set size(size: number) {
    this.#size = size;
    this.#admit();
  }

  /** Runs `work` in its turn. The place is freed when the work ends or its step is aborted. */
  async run<T>(step: StepContext, work: () => Promise<T>): Promise<T> {
    const turn = this.#busy < this.#size ? undefined : new Promise<void>((admit) => this.#queue.push(admit));
    if (turn) await step.wait(turn);
    else this.#busy++;
    let held = true;
    const release = (): void => {
      if (!held) return;
      held = false;
      this.#busy--;
      this.#admit();
    };
    step.signal.addEventListener("abort", release);
    try {
      step.signal.throwIfAborted();
      return await work();
    } finally {
      step.signal.removeEventListener("abort", release);
      release();
    }
  }

  #admit(): void {
    while (this.#busy < this.#size && this.#queue.length > 0) {
      this.#busy++;
      this.#queue.shift()?.();
    }
  }
}
