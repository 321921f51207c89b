import type { Baseline, BaselineCase } from "../../core/baseline.ts";
import { isConversation } from "../../core/case.ts";
import { caseIdentity } from "../../core/case-identity.ts";
import { plannedUser } from "../../core/planned-user.ts";
import type { RunReader } from "../../core/run.ts";
import { isWhole, rounded, scorersBehind, userName } from "../../gates/baseline/metrics.ts";
import { marksByPart, marksByRule, partKey } from "../../gates/baseline/turns.ts";
import { type Attempt, Attempts, type Mark, type RunMetric } from "../../results/attempts.ts";
import { applied, type Summary } from "../../results/summary.ts";
import { turnsOf, wholeOf } from "../../results/turns.ts";

/** `pass` stands for whatever only passes or fails. */
function isKept(metric: RunMetric, graded: ReadonlySet<string>): boolean {
  const { name, decides, kind, labels } = metric;
  return isWhole(metric) && !(decides && kind === "rate" && !labels && !graded.has(name));
}

/** The metrics that gave more than a pass or a failure. Only running a user's function shows which it does. */
function gradedIn(run: RunReader, reader: Attempts): Set<string> {
  const graded = new Set<string>();
  for (const entry of run.entries()) {
    // A mean over turns makes no grade of a pass or a failure.
    const parts = (one: Attempt): Attempt[] => [...turnsOf(one, reader.metrics), wholeOf(one, reader.metrics)];
    const scored = isConversation(entry.case) ? reader.of(entry).flatMap(parts) : reader.of(entry);
    for (const [name, mark] of scored.flatMap(({ marks }) => Object.entries(marks))) {
      if (mark.status === "ok" && mark.value.value !== Number(mark.value.pass)) graded.add(name);
    }
  }
  return graded;
}

/** The metrics that a baseline keeps of a finished run. */
export function metricsKept(run: RunReader, summary: Summary): string[] {
  const reader = new Attempts(run.info);
  const graded = gradedIn(run, reader);
  return reader.metrics
    .filter((metric) => isKept(metric, graded) && applied(summary.metrics[metric.name]))
    .map(({ name }) => name);
}

/** The baseline that a finished run makes. It holds no time or id, so that only a change in the results shows in a diff. */
export function baselineOf(
  run: RunReader,
  summary: Summary,
  metrics: readonly string[],
  reads: readonly string[],
): Baseline {
  const { plan } = run.info;
  const reader = new Attempts(run.info);
  const cases: BaselineCase[] = [];
  let hasGoal = false;
  for (const entry of run.entries()) {
    const scores = metrics.flatMap((metric) => scoresKept(reader.of(entry), metric, reader.metrics));
    cases.push({ id: entry.case.id, ...caseIdentity(entry.case, reads), scores: Object.fromEntries(scores) });
    hasGoal ||= entry.case.goal !== undefined;
  }
  const user = hasGoal && plannedUser(plan.target);
  const scorers = Object.entries(scorersBehind(plan, metrics)).map(([name, scorer]) => [
    name,
    { ...scorer, versions: summary.models[name] },
  ]);
  return {
    format: 1,
    suite: plan.suite,
    repeats: plan.repeats,
    metrics,
    scorers: { ...Object.fromEntries(scorers), ...(user && { [userName]: { hash: user.hash, metrics } }) },
    reads,
    unstable: summary.unstable,
    cases,
  };
}

/** A case's scores on a metric and, where they are not the same thing, those of its parts. */
function scoresKept(attempts: readonly Attempt[], metric: string, all: readonly RunMetric[]): [string, number[]][] {
  const kept = (name: string, marks: readonly (Mark | undefined)[]): [string, number[]][] => {
    const scores = marks.flatMap((mark) => (mark?.status === "ok" ? rounded(mark.value.value) : []));
    // Sorted, since which repeat failed is chance.
    return scores.length > 0 ? [[name, scores.sort((a, b) => b - a)]] : [];
  };
  const own = kept(
    metric,
    attempts.map(({ marks }) => marks[metric]),
  );
  const parts = [...marksByPart(attempts, metric, all)].flatMap(([part, marks]) => kept(partKey(metric, part), marks));
  const isWorstOfMany = metric !== "pass" && attempts[0]?.entry.case.goal !== undefined;
  const rules = [...marksByRule(attempts, metric, all)].flatMap(([rule, marks]) => kept(partKey(metric, rule), marks));
  return [...own, ...(parts.length > 1 || isWorstOfMany ? parts : []), ...rules];
}
