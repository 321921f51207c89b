export { compare, leaderboard } from "./compare.ts";
export { distinguishingSettings } from "./compared-run.ts";
export { type Comparison, compareRuns, type Difference, type ScoreChange } from "./comparison.ts";
export { experimentOf, type Leaderboard } from "./leaderboard.ts";
export { type LeaderboardPage, leaderboardPage } from "./leaderboard-page.ts";
export { comparisonVerdict, describeMismatches, describeNextSteps } from "./phrases.ts";
export { drawLeaderboard } from "./render-leaderboard.ts";
export { compareMarkdown, renderCompared } from "./reports.ts";
