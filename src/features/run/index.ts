export { dryRun } from "./dry-run.ts";
export { type RunSummary, run, runWith } from "./run.ts";
