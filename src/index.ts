import type { SuiteConfig } from "./suite/schema.ts";

export type { Audit } from "./analysis/audit.ts";
export type { Calibration } from "./analysis/calibrate/calibration.ts";
export type { Comparison } from "./analysis/compare/comparison.ts";
export type { Leaderboard } from "./analysis/compare/leaderboard.ts";
export type { Diagnosis } from "./analysis/diagnosis.ts";
export type { Figure } from "./analysis/figure.ts";
export type { GateResult, Status } from "./analysis/gates.ts";
export type { Proof } from "./analysis/proof.ts";
export type { Row } from "./analysis/rows.ts";
export type { Summary } from "./analysis/summary.ts";
export { audit } from "./api/audit.ts";
export { baseline } from "./api/baseline.ts";
export { calibrate, writeLabelSheet } from "./api/calibrate.ts";
export { compare, leaderboard } from "./api/compare.ts";
export { doctor } from "./api/doctor.ts";
export { dryRun } from "./api/dry-run.ts";
export type { RunEvent } from "./api/events.ts";
export { merge } from "./api/merge.ts";
export type { RunOptions } from "./api/options.ts";
export { prove } from "./api/prove.ts";
export { readRows, readSummary, writeReport } from "./api/report.ts";
export { rescore } from "./api/rescore.ts";
export { run } from "./api/run.ts";
export { listRuns } from "./api/runs.ts";
export type { Verification } from "./api/verify.ts";
export { verify } from "./api/verify.ts";
export { type Viewer, type ViewOptions, view } from "./api/view.ts";
export { type WorkerOptions, type WorkerSummary, work } from "./api/worker.ts";
export type { Answer, Source } from "./core/answer.ts";
export type { Case } from "./core/case.ts";
export { InvalidInput, type Problem } from "./core/errors.ts";
export type { Json } from "./core/json.ts";
export type { Label } from "./core/label.ts";
export { traced } from "./core/trace.ts";
export type { ScorerDefinition, ScorerFunction } from "./scorers/index.ts";
export type { TargetContext, TargetFunction, TargetResult } from "./targets/index.ts";
export type { SuiteConfig };

/** Gives a suite written in TypeScript its types. Make it the module's default export. */
export function defineSuite(suite: SuiteConfig): SuiteConfig {
  return suite;
}
