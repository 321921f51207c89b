import { type Attempt, type RunMetric, scoreOf, scoresOf } from "./attempts.ts";

/** A case whose repeats did not all get the same result. */
export interface Variation {
  readonly id: string;
  readonly metric: string;
  /** One per scored repeat. */
  readonly scores: readonly number[];
  /** `judge` when one and the same answer got different results, `both` when different answers did too. */
  readonly cause: "answer" | "judge" | "both";
}

/** The metric that stands for a run: `pass` where it has a pass rule, else the first that grades. */
export function headlineMetric(
  metrics: readonly RunMetric[],
  applies: (metric: string) => boolean,
): string | undefined {
  return metrics.find(({ name, neutral }) => !neutral && applies(name))?.name;
}

export function variationOf(attempts: readonly Attempt[], metrics: readonly RunMetric[]): Variation | undefined {
  const [first, second] = attempts;
  if (!first || !second) return undefined;
  const metric = headlineMetric(metrics, (name) => scoresOf(attempts, name).length > 0);
  const scores = metric === undefined ? [] : scoresOf(attempts, metric);
  if (metric === undefined || new Set(scores).size < 2) return undefined;

  const byAnswer = new Map<string | undefined, Set<number>>();
  for (const attempt of attempts) {
    const score = scoreOf(attempt, metric);
    const answer = attempt.answered?.answer?.hash;
    if (score !== undefined) byAnswer.set(answer, (byAnswer.get(answer) ?? new Set<number>()).add(score));
  }
  const judgeVaried = [...byAnswer.values()].some((results) => results.size > 1);
  const cause = !judgeVaried ? "answer" : byAnswer.size === 1 ? "judge" : "both";
  return { id: first.entry.case.id, metric, scores, cause };
}
