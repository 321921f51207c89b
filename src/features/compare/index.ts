export { compare, leaderboard } from "./compare.ts";
export { type Comparison, compareRuns, type Difference, type Move } from "./comparison.ts";
export type { Leaderboard } from "./leaderboard.ts";
export { comparisonVerdict, describeMismatches } from "./phrases.ts";
