import type { Command } from "commander";
import type { RunEvent } from "../engine/events.ts";
import type { RunOptions } from "../engine/options.ts";
import type { Screen } from "../report/screen.ts";
import type { Summary } from "../results/summary.ts";
import type { JsonFlag } from "./flags.ts";
import type { MatrixSummary } from "./run/index.ts";

/** Adds a command to the program. Its action loads what it needs only when it runs, so that `--help` is quick. */
export type Register = (program: Command, terminal: Terminal) => void;

/** What a long operation is given, to report its progress and to be stopped. */
export interface Monitor {
  readonly signal: AbortSignal;
  readonly onEvent: (event: RunEvent) => void;
}

export interface RunFlags extends RunOptions, JsonFlag {
  readonly report?: readonly string[];
  readonly allMetrics?: boolean;
}

export type ConcludeFlags = Omit<RunFlags, "model" | "modelUrl">;

export type Draw<T> = (result: T, screen: Screen) => string;

/** All that a command may do to its process. Only `cli/` prints and exits. */
export interface Terminal {
  /** Whether standard output is a terminal, and no file or pipe. */
  readonly isInteractive: boolean;
  /** Writes to standard output as it is. False once nothing more can be written there. */
  print(content: string | Uint8Array): Promise<boolean>;
  /** Prints a result as JSON, or as `draw` shows it. */
  present<T>(result: T, json: boolean | undefined, draw: Draw<T>): Promise<void>;
  /** Adds to a result. Beside JSON, it goes to standard error. */
  annotate<T>(result: T, json: boolean | undefined, draw: Draw<T>): Promise<void>;
  /** Writes what is not a result to standard error. */
  tell(text: string): void;
  /** Shows an operation's progress, counted in `unit`, and lets Ctrl-C stop it. */
  withProgress<T>(work: (monitor: Monitor) => Promise<T>, unit?: string): Promise<{ result: T; interrupted: boolean }>;
  /** Follows a run, shows its summary, writes its reports and sets the exit code. `command` is what would resume it. */
  conclude(
    command: readonly string[],
    flags: ConcludeFlags,
    work: (monitor: Monitor) => Promise<Summary | MatrixSummary>,
  ): Promise<void>;
  /** Shows something with `show`, then waits for Ctrl-C, unless it could not be shown. */
  untilInterrupted(show: () => Promise<void>): Promise<void>;
  setExit(status: "passed" | "failed" | "invalid" | "inconclusive" | "interrupted"): void;
}
