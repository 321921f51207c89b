import type { Baseline, BaselineScorer } from "../../core/baseline.ts";
import type { BaselineRule } from "../../core/gate.ts";
import { isKnownAs, portableHash } from "../../core/portable.ts";
import type { Plan } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import type { RunMetric } from "../../results/attempts.ts";
import type { Watched } from "./decision.ts";

// A run is put in the same terms when it makes a baseline and when it is compared with one.

/** The scorers on which some metrics depend. */
export function scorersBehind(
  { scorers }: Pick<Plan, "scorers">,
  metrics: readonly string[],
): Record<string, BaselineScorer> {
  const entries = scorers.map((scorer): [string, BaselineScorer] => {
    const gives = (metric: string): boolean =>
      scorer.metrics.some(({ name, decides }) => (metric === "pass" ? decides : name === metric));
    return [scorer.name, { hash: portableHash(scorer), metrics: metrics.filter(gives) }];
  });
  return Object.fromEntries(entries.filter(([, scorer]) => scorer.metrics.length > 0));
}

/** The metrics that a gate compares. */
export function watchedBy({ metrics, content }: BaselineRule, { strict }: Plan): readonly string[] {
  return metrics ?? content.metrics.filter((metric, _, all) => strict || metric !== "recall" || all.length === 1);
}

/** The scorers behind some of these metrics that are not those of the baseline, each with the metrics concerned. */
export function changedScorers(
  { scorers, metrics }: Baseline,
  plan: Pick<Plan, "scorers">,
  among = metrics,
): Map<string, string[]> {
  const today = scorersBehind(plan, metrics);
  const changes = Object.keys({ ...scorers, ...today })
    .filter(
      (name) => !(today[name] && plan.scorers.some((one) => one.name === name && isKnownAs(one, scorers[name]?.hash))),
    )
    .map((name): [string, string[]] => [
      name,
      among.filter((metric) => [scorers[name], today[name]].some((scorer) => scorer?.metrics.includes(metric))),
    ]);
  return new Map(changes.filter(([, concerned]) => concerned.length > 0));
}

/** The metrics on which a new baseline can be set against this one. A changed scorer's grades may mean something else. */
export function comparableMetrics(baseline: Baseline, plan: Plan): string[] {
  const regraded = [...changedScorers(baseline, plan).values()].flat();
  return baseline.metrics.filter((name) => name === "pass" || name === "recall" || !regraded.includes(name));
}

export function watchOf({ name, scale, scorer }: RunMetric): Watched {
  return { metric: name, scale, isRecall: scorer?.kind === "retrieval" };
}

/** Whether every score on a metric is the worst there is, so that nothing can fall. */
export function protectsNothing({ cases }: Baseline, { name, scale: [lowest] }: Metric): boolean {
  return !cases.some(({ scores }) => scores[name]?.some((score) => score > lowest));
}

export const rounded = (score: number): number => Number(score.toFixed(4));
