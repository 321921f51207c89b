import type { Baseline, BaselineCase } from "../../core/baseline.ts";
import { caseIdentity } from "../../core/case-identity.ts";
import type { RunReader } from "../../core/run.ts";
import { isWhole, rounded, scorersBehind } from "../../gates/baseline/metrics.ts";
import { Attempts, type RunMetric, scoresOf } from "../../results/attempts.ts";
import { applied, type Summary } from "../../results/summary.ts";

/** `pass` stands for whatever only passes or fails. */
function isKept(metric: RunMetric, graded: ReadonlySet<string>): boolean {
  const { name, decides, kind, labels } = metric;
  return isWhole(metric) && !(decides && kind === "rate" && !labels && !graded.has(name));
}

/** The metrics that gave more than a pass or a failure. Only running a user's function shows which it does. */
function gradedIn(run: RunReader, reader: Attempts): Set<string> {
  const graded = new Set<string>();
  for (const entry of run.entries()) {
    for (const [name, mark] of reader.of(entry).flatMap(({ marks }) => Object.entries(marks))) {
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
  for (const entry of run.entries()) {
    const attempts = reader.of(entry);
    // Sorted, since which repeat failed is chance.
    const scores = metrics.map(
      (metric) =>
        [
          metric,
          scoresOf(attempts, metric)
            .map(rounded)
            .sort((a, b) => b - a),
        ] as const,
    );
    cases.push({
      id: entry.case.id,
      ...caseIdentity(entry.case, reads),
      scores: Object.fromEntries(scores.filter(([, all]) => all.length > 0)),
    });
  }
  const scorers = Object.entries(scorersBehind(plan, metrics)).map(([name, scorer]) => [
    name,
    { ...scorer, versions: summary.models[name] },
  ]);
  return {
    format: 1,
    suite: plan.suite,
    repeats: plan.repeats,
    metrics,
    scorers: Object.fromEntries(scorers),
    reads,
    unstable: summary.unstable,
    cases,
  };
}
