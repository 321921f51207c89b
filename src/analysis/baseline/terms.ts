import type { BaselineScorer } from "../../core/baseline.ts";
import { portableHash } from "../../core/portable.ts";
import type { Plan } from "../../core/run.ts";

// A run is put in the same terms when it makes a baseline and when it is compared with one.

/** The scorers on which some metrics depend. */
export function scorersBehind({ scorers }: Plan, metrics: readonly string[]): Record<string, BaselineScorer> {
  const entries = scorers.map((scorer): [string, BaselineScorer] => {
    const gives = (metric: string): boolean =>
      scorer.metrics.some(({ name, decides }) => (metric === "pass" ? decides : name === metric));
    return [scorer.name, { hash: portableHash(scorer), metrics: metrics.filter(gives) }];
  });
  return Object.fromEntries(entries.filter(([, scorer]) => scorer.metrics.length > 0));
}

export const shortHash = ({ hash }: { readonly hash: string }): string => hash.slice(0, 12);
export const rounded = (score: number): number => Number(score.toFixed(4));
