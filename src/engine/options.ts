import type { Environment } from "../core/resources.ts";
import type { Invocation, Overrides, Selection } from "../core/run.ts";
import { withoutPassword } from "../core/secrets.ts";
import type { RunEvent, TakenStep } from "./events.ts";

export interface StoreOptions {
  /** The folder of run files; `.bareme/runs` by default. */
  readonly store?: string;
}

export interface SuiteOptions extends Overrides {
  /** The variables for `${NAME}` and keys. The library and the commands give the process's own by default. */
  readonly env?: Environment;
  /** Is given the variables of `.env` before the suite loads. The process's own `env` takes them in by this. */
  readonly onDotEnv?: (variables: Readonly<Record<string, string>>) => void;
  readonly onEvent?: (event: RunEvent) => void;
}

/** How steps are taken, in any operation that calls a target or a judge. */
export interface CallOptions extends SuiteOptions, StoreOptions {
  /** The most steps in flight, target and judges together; 8 by default. */
  readonly concurrency?: number;
  /** The seconds allowed for one step, waits aside. */
  readonly timeout?: number;
  /** The seconds to wait for a server that had been answering and stops; 300 by default. */
  readonly outage?: number;
  /** Reuses the scorings, or the answers too, of earlier runs in the store. */
  readonly cache?: "judge" | "all";
  /** Stops, resumably, once the run has cost this many US dollars. */
  readonly budget?: number;
  /** Sends model calls through their providers' batch APIs, at half the price. */
  readonly batch?: boolean;
  /** Stops the run, resumably. */
  readonly signal?: AbortSignal;
  readonly onStep?: (taken: TakenStep) => void;
}

export interface RunOptions extends CallOptions, Selection {
  /** How many times each case is asked. */
  readonly repeats?: number;
  /** Continues a run: this one, or with `true` the suite's latest. */
  readonly resume?: string | boolean;
  /** Asks the cases in a random order, and stops once the outcome is known. */
  readonly untilDecided?: boolean;
  /** Hands the steps to workers, through the Redis or Valkey at this URL. */
  readonly queue?: string;
  /** For a program that holds its suite as an object: its own command that resumes the run, for reports to give. */
  readonly resumeCommand?: string;
}

export function invocationOf(options: Omit<RunOptions, "model" | "modelUrl">): Invocation {
  const { concurrency, timeout, outage, cache, budget, queue, untilDecided, batch, resumeCommand } = options;
  return {
    concurrency,
    timeout,
    outage,
    cache,
    budget,
    queue: queue && withoutPassword(queue),
    untilDecided,
    batch,
    resumeCommand,
  };
}
