export { compare, leaderboard } from "./compare.ts";
export { type Comparison, compareRuns, type Difference, type ScoreChange } from "./comparison.ts";
export type { Leaderboard } from "./leaderboard.ts";
export { comparisonVerdict, describeMismatches } from "./phrases.ts";
