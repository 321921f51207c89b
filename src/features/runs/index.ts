export { listRuns } from "./list.ts";
export { readRows, readSummary, type Summary, withReports, writeReport } from "./report.ts";
