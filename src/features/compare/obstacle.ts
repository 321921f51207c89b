import type { RunInfo } from "../../core/run.ts";
import { count, some } from "../../core/wording.ts";
import { commandLine } from "../../io/shell.ts";
import type { Mismatches, SharedMetric } from "./align-runs.ts";

/** What differs between runs that cannot be compared, and what would make them comparable. */
export interface Obstacle {
  readonly reason: string;
  readonly fix: string;
}

type Runs = readonly { readonly info: RunInfo }[];

/** Runs are ranked when they were scored alike, and the cases that they share, unedited, are all of one run's. */
export function obstacleToRanking(
  runs: Runs,
  { name, scorerChanged }: Pick<SharedMetric, "name" | "scorerChanged">,
  sharedCases: number,
  mismatches: Mismatches,
): Obstacle | null {
  const { edited, added, removed } = mismatches;
  if (scorerChanged) return scorerObstacle(runs, name, mismatches);
  if (edited.length === 0 && runs.some(({ info }) => info.cases === sharedCases)) return null;
  const [ids, how] = edited.length > 0 ? [edited, "the same"] : [[...removed, ...added], "present"];
  return {
    reason: `${count(ids.length, "case is", "cases are")} not ${how} in every run (${some(ids)})`,
    fix: `Score each run on the cases that all of them answered, with ${rescoreCommand(runs, "FILE")}, and compare the new runs.`,
  };
}

export function scorerObstacle(runs: Runs, metric: string, { changedScorers }: Mismatches): Obstacle {
  const changes = changedScorers.map(({ scorer, change }) => `${partName(scorer)} ${change}`).join("; ");
  return {
    reason: `${metric} was not scored the same way in every run${changes && `: ${changes}`}`,
    fix: changedScorers.some(({ scorer }) => scorer === "user")
      ? "Another user holds another conversation, so run them again with one `user`."
      : `Score each run with one suite, with ${rescoreCommand(runs)}, and compare the new runs.`,
  };
}

export const partName = (scorer: string): string =>
  scorer === "user" ? "the simulated user" : `the scorer "${scorer}"`;

export function newestOf<Run extends Runs[number]>(runs: readonly Run[]): Run {
  return runs.reduce((newest, run) => (run.info.created > newest.info.created ? run : newest));
}

/** With the suite and the judge of the newest run. A matrix that varies the scoring is no suite to score with. */
export function rescoreCommand(runs: Runs, cases?: string): string {
  const { plan } = newestOf(runs).info;
  const isOneMatrix = plan.experiment && runs.every(({ info }) => info.plan.experiment?.id === plan.experiment?.id);
  if (isOneMatrix) return `\`${commandLine(["rescore", "RUN", "SUITE"], { cases })}\` on a SUITE without the matrix`;
  const { judge, judgeUrl, judgePrompt } = plan.overrides;
  const flags = { cases, judge, "judge-url": printableUrl(judgeUrl), "judge-prompt": judgePrompt };
  return `\`${commandLine(["rescore", "RUN", plan.source ?? "SUITE"], flags)}\``;
}

/** An address may hold a key, so one with credentials or a query is not printed. */
export function printableUrl(url: string | undefined): string | undefined {
  return url && /[@?]/.test(url) ? "URL" : url;
}
