import type { Problem } from "../core/errors.ts";
import type { StepResult } from "../core/run.ts";

/** What happens during an operation, for a progress bar or a log. */
export type RunEvent =
  | { readonly type: "notice"; readonly message: string }
  | { readonly type: "warnings"; readonly problems: readonly Problem[] }
  | { readonly type: "download"; readonly file: string; readonly bytes: number; readonly total?: number }
  | { readonly type: "start"; readonly run: string; readonly file: string }
  | { readonly type: "listening" }
  | ({ readonly type: "progress" } & Progress);

/** Counts of answers, one per case and repeat. */
export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly errors: number;
}

/** An answer or a scoring as it ends, with its spans. */
export interface TakenStep extends StepResult {
  readonly run: string;
  /** The case's rank in the suite, from 1. */
  readonly position: number;
  /** `target`, or a scorer's name. */
  readonly by: string;
}

/** Passes messages on as notices. */
export function notifier(onEvent?: (event: RunEvent) => void): (message: string) => void {
  return (message) => onEvent?.({ type: "notice", message });
}
