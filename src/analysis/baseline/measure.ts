import type { Baseline, BaselineCase } from "../../core/baseline.ts";
import type { RunReader } from "../../core/run.ts";
import { Attempts, type RunMetric, scoresOf } from "../attempts.ts";
import { applied, type Summary } from "../summary.ts";
import { rounded, scorersBehind, shortHash } from "./terms.ts";

/** `pass` stands for the checks, and recall for retrieval. Every other whole score is kept as it is. */
function isKept({ name, neutral, decides, kind, scorer, labels }: RunMetric): boolean {
  if (scorer === undefined) return true;
  if (scorer.kind === "retrieval") return name === "recall";
  const isPassOrFail = decides && kind === "rate" && !labels && scorer.kind !== "module" && scorer.kind !== "function";
  return !neutral && !isPassOrFail && !name.startsWith(`${scorer.name}.`);
}

/** The baseline that a finished run makes. It holds no time or id, so that only a change in the results shows in a diff. */
export function baselineOf(run: RunReader, summary: Summary): Baseline {
  const { plan } = run.info;
  const reader = new Attempts(run.info);
  const metrics = reader.metrics
    .filter((metric) => isKept(metric) && applied(summary.metrics[metric.name]))
    .map(({ name }) => name);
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
      hash: shortHash(entry),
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
    unstable: summary.unstable,
    cases,
  };
}
