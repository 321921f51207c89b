import type { Baseline } from "../../core/baseline.ts";
import type { Agreement, Gate } from "../../core/gate.ts";
import type { PlannedScorer, RunCase } from "../../core/run.ts";
import type { Summary } from "../../results/summary.ts";
import type { ProofRecord } from "../prove/index.ts";
import type { PipelineUse } from "./pipeline-commands.ts";

/** All that an audit reads from disk. */
export interface AuditEvidence {
  readonly name: string;
  /** The cases that gates count. */
  readonly cases: readonly RunCase[];
  /** The others, which are marked `known_failure`. */
  readonly marked: readonly RunCase[];
  /** What only those would have guarded. */
  readonly hole?: string;
  readonly unreviewed: number;
  readonly counts?: Readonly<Record<string, number>>;
  readonly scorers: readonly PlannedScorer[];
  readonly gates: readonly Gate[];
  readonly declared: { readonly referencesReviewed?: boolean; readonly requiredCheck?: boolean };
  readonly judges: readonly {
    readonly name: string;
    readonly aliases: readonly string[];
    readonly agreement?: Agreement;
  }[];
  /** The simulated user's model, if its id is a moving alias. */
  readonly userAliases: readonly string[];
  /** The baseline, or why there is none. */
  readonly baseline: { readonly file: string; readonly content?: Baseline; readonly fault?: string };
  /** The text of `BASELINE.md`. */
  readonly page?: string;
  readonly pipelines: readonly PipelineUse[];
  /** The newest finished run of the suite as it stands. */
  readonly latest?: Summary;
  /** The newest finished run of all its cases, whatever has been edited since. */
  readonly last?: Summary;
  /** The id of a run of the suite as it stands that a gate blocked. */
  readonly blocked?: string;
  /** The last proof. It is not `current` once the cases, scorers or gates have changed. */
  readonly proof?: ProofRecord & { readonly current: boolean };
}
