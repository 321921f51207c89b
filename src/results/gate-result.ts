import type { AgreementGate, ThresholdGate } from "../core/gate.ts";
import { count } from "../core/wording.ts";
import type { Attempt } from "./attempts.ts";

export type Status = "passed" | "failed" | "inconclusive";

/** What every kind of gate says. */
export interface GateOutcome {
  readonly metric: string;
  readonly value: number | null;
  readonly status: Status;
  /** The steps that the value rests on, and those that failed. */
  readonly scored: number;
  readonly errors: number;
  /** How many of its cases were left out, being marked `known_failure`. */
  readonly knownFailures?: number;
  /** Why it could not be decided, or how it was despite errors. */
  readonly reason?: string;
}

export interface ThresholdResult extends ThresholdGate, GateOutcome {
  /** The answers that were due a score, or a time, and have none. They count as errors do. */
  readonly missing: number;
  /** The answers that the user's own scorers skipped. They count for nothing. */
  readonly skipped: number;
}

export interface BaselineResult extends GateOutcome {
  readonly baseline: string;
  /** The baseline's mean of `metric` on the cases compared, as `value` is this run's. */
  readonly before: number | null;
  readonly metrics: readonly string[];
  /** How many of the run's cases were set against their scores in the baseline. */
  readonly compared: number;
  /** How many of them have a score now, and so are in `value` and `before`. */
  readonly paired: number;
  /** The cases that fell on every answer of this run. */
  readonly regressed: readonly string[];
  /** Where the total looked low, the paired test that decided. */
  readonly drops: readonly { readonly metric: string; readonly p: number; readonly significant: boolean }[];
  /** Cases and scorers that differ from the baseline's, and so were not compared. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly edited: readonly string[];
  readonly changedScorers: readonly string[];
  /** The cases that fail or err, where the baseline cannot say that they always did. */
  readonly unaccepted: readonly string[];
  /** Cases that had a score in the baseline, and that a scorer was free to skip and did. */
  readonly skipped: readonly string[];
  /** Answers asked beyond the run's repeats. They count in no reported score. */
  readonly extraAnswers: number;
  /** Answers that must still be asked before the gate can be decided. */
  readonly toAsk: number;
}

export type AgreementResult = Pick<AgreementGate, "minAgreement"> & GateOutcome;
export type GateResult = ThresholdResult | BaselineResult | AgreementResult;

/** A gate says how many cases it left out, since its value then differs from the run's figure. */
export function withKnownFailures<Result extends GateOutcome>(result: Result, knownFailures: number): Result {
  if (knownFailures === 0) return result;
  const note = `without ${count(knownFailures, "case")} marked known_failure`;
  return { ...result, knownFailures, reason: result.reason ? `${result.reason}\n${note}` : note };
}

/** Watches a run's cases go by, then decides one gate. */
export interface GateDecider {
  add(attempts: readonly Attempt[]): void;
  decide(): GateResult;
  /** The cases that keep it from passing, once it has not. `isOld` tells those that are known to fail. */
  blocking?(result: GateResult, isOld: (id: string) => boolean): Blocker[];
  compare?(result: GateResult): BaselineComparison;
  /** By id, what it would say of each case marked `known_failure`, taken alone. */
  readonly marked?: ReadonlyMap<string, GateResult>;
}

export interface Blocker {
  readonly id: string;
  /** For a case under a failed threshold: its value there, and a repeat that falls short. */
  readonly shortfall?: {
    readonly position: number;
    readonly metric: string;
    readonly now: number;
    readonly repeat: number;
  };
}

/** What a case did on one metric, beside its baseline. */
export interface Move {
  readonly kind: "regressed" | "new" | "unstable" | "fixed" | "known";
  readonly metric?: string;
  /** Set when a part of a conversation moved, such as "turn 2". */
  readonly part?: string;
  /** The mean of its scores, then and now. */
  readonly before?: number;
  readonly now?: number;
  /** The repeat that did worst. */
  readonly repeat?: number;
}

export interface BaselineComparison {
  readonly baseline: string;
  /** By id, the cases that did anything but pass as before. */
  readonly cases: ReadonlyMap<string, { readonly position: number; readonly move: Move }>;
  /** The ids of all that had scores to be set against. */
  readonly compared: ReadonlySet<string>;
}
