export { listRuns } from "./list.ts";
export {
  readNextSteps,
  readRows,
  readSummary,
  type Summary,
  withReports,
  writeExperiment,
  writeReport,
} from "./report.ts";
