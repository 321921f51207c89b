import { setMaxListeners } from "node:events";
import type { Span, StepContext } from "../core/step.ts";

/** The run ended before the step did. Nothing is stored of it, and it stays to be done. */
export class Abandoned extends Error {}

/** One step's context: its clock, its timeout and its spans. */
export class StepClock implements StepContext {
  readonly repeat: number;
  readonly traceparent: string;
  readonly start = Date.now();
  readonly spans: Span[] = [];
  readonly timeout: number;
  readonly #enforced: boolean;
  readonly #controller = new AbortController();
  #signal?: AbortSignal;
  #abortedBy?: Error;
  #reject?: (reason: Error) => void;
  #timer?: NodeJS.Timeout;
  #since = performance.now();
  #spent = 0;
  #waits = 0;
  #ended = false;
  #windingDown = false;

  constructor(repeat: number, traceparent: string, timeout: number, enforced = true) {
    this.#enforced = enforced;
    this.repeat = repeat;
    this.traceparent = traceparent;
    this.timeout = timeout;
  }

  /** Node makes a controller's signal on demand, which costs more than most code checks do. */
  get signal(): AbortSignal {
    if (!this.#signal) {
      this.#signal = this.#controller.signal;
      // A step may make any number of calls at once, and each listens.
      setMaxListeners(0, this.#signal);
    }
    return this.#signal;
  }

  get seconds(): number {
    return Math.round(this.#spent * 1000) / 1e6;
  }

  /** Runs the step's work, and gives up on it at the timeout even if it ignores the signal. */
  async run<T>(work: (step: StepContext) => T | Promise<T>): Promise<T> {
    try {
      const result = await new Promise<T>((resolve, reject) => {
        this.#reject = reject;
        this.#resume();
        Promise.resolve(work(this)).then(resolve, reject);
      });
      // What a part returns once aborted may be half an answer.
      if (this.#abortedBy) throw this.#abortedBy;
      return result;
    } catch (error) {
      throw error instanceof Error && error.name === "AbortError" ? (this.#abortedBy ?? error) : error;
    } finally {
      if (this.#waits === 0) this.#pause();
      this.#ended = true;
    }
  }

  // Bound, so that a part may take them out of the context.
  readonly wait = async <T>(waiting: Promise<T>): Promise<T> => {
    if (this.#waits++ === 0) this.#pause();
    if (this.#windingDown) this.abort(new Abandoned());
    try {
      const result = await waiting;
      if (this.#abortedBy) throw this.#abortedBy;
      return result;
    } finally {
      if (--this.#waits === 0 && !this.#ended) this.#resume();
    }
  };

  readonly record = (span: Span): void => {
    if (!this.#ended) this.spans.push(span);
  };

  abort(reason: Error): void {
    this.#abortedBy ??= reason;
    // Aborting first lets a part record what it knows, such as the end of its process's stderr.
    this.#controller.abort(reason);
    setImmediate(() => this.#reject?.(reason));
  }

  /** Lets a call that is under way finish, since it is paid for, but gives up at any wait. */
  windDown(): void {
    this.#windingDown = true;
    if (this.#waits > 0) this.abort(new Abandoned());
  }

  #resume(): void {
    this.#since = performance.now();
    if (!this.#enforced) return;
    const left = Math.min(Math.round(this.timeout * 1000 - this.#spent), 2 ** 31 - 1);
    this.#timer = setTimeout(() => {
      this.abort(new Error(`timed out after ${this.timeout} s (--timeout allows more)`));
    }, left);
  }

  #pause(): void {
    clearTimeout(this.#timer);
    if (!this.#ended) this.#spent += performance.now() - this.#since;
  }

  /** Whether the run, not the step, is the cause of its end. */
  get abandoned(): boolean {
    return this.#abortedBy instanceof Abandoned;
  }
}
