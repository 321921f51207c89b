import type { RunReader } from "../core/run.ts";
import { type Attempt, Attempts, type RunMetric, scoresOf } from "./attempts.ts";
import type { ScoreColumn } from "./correlation.ts";
import { type Row, rowOf } from "./rows.ts";
import { meanOf, orNull } from "./statistics.ts";

/** Each case's mean over its repeats, on each of these metrics. */
export function scoreColumns(run: RunReader, metrics: readonly string[]): Record<string, ScoreColumn> {
  const reader = new Attempts(run.info);
  const columns = metrics.map((metric): [string, (number | null)[]] => [metric, []]);
  for (const entry of run.entries()) {
    const attempts = reader.of(entry);
    for (const [metric, column] of columns) column.push(orNull(meanOf(scoresOf(attempts, metric))));
  }
  return Object.fromEntries(columns);
}

export interface HardCase {
  /** Each metric's mean over the repeats. */
  readonly means: Readonly<Record<string, number | null>>;
  /** The repeat that did worst. */
  readonly worst: Row;
}

/**
 * The cases that fall short on these metrics, the worst first: by `pass`, then by the mean of their scores, each as a share of its scale.
 * An error is no score, so it makes no case hard.
 */
export function hardestCases(run: RunReader, metrics: readonly string[], most: number): HardCase[] {
  const reader = new Attempts(run.info);
  const graded = reader.metrics.filter(({ name, neutral }) => !neutral && metrics.includes(name));
  const order = (a: Standing, b: Standing): number => b.failing - a.failing || a.share - b.share;
  const hardest: Standing[] = [];
  for (const entry of run.entries()) {
    const standing = standingOf(reader.of(entry), graded);
    if (!(standing.share < 1)) continue;
    hardest.push(standing);
    hardest.sort(order).splice(most);
  }
  return hardest.map(({ attempts }) => {
    const repeats = attempts
      .map((attempt) => standingOf([attempt], graded))
      .filter(({ share }) => !Number.isNaN(share));
    return {
      means: Object.fromEntries(metrics.map((name) => [name, orNull(meanOf(scoresOf(attempts, name)))])),
      worst: rowOf(run, reader, repeats.sort(order)[0]?.attempts[0] as Attempt),
    };
  });
}

interface Standing {
  readonly attempts: readonly Attempt[];
  /** The share of the attempts that failed. */
  readonly failing: number;
  /** NaN without any score. */
  readonly share: number;
}

function standingOf(attempts: readonly Attempt[], metrics: readonly RunMetric[]): Standing {
  const shares = metrics.flatMap(({ name, scale: [min, max] }) =>
    scoresOf(attempts, name).map((score) => (score - min) / (max - min)),
  );
  const failures = scoresOf(attempts, "pass").filter((score) => score === 0);
  return { attempts, failing: failures.length / attempts.length, share: meanOf(shares) };
}
