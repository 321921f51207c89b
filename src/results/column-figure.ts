import { failed, ok } from "../core/outcome.ts";
import type { Metric } from "../core/scorer.ts";
import type { Attempt } from "./attempts.ts";
import type { ScoreColumn } from "./correlation.ts";
import { type Figure, Tally } from "./figure.ts";

/** The figure of scores that have no run behind them, one a case. Null stands for an error. */
export function figureOf(scores: ScoreColumn, scale: Metric["scale"]): Figure {
  const tally = new Tally({ name: "score", kind: "score", scale });
  for (const value of scores) {
    const marks: Attempt["marks"] = { score: value === null ? failed("no score") : ok({ value }) };
    tally.add([{ marks } as Attempt]);
  }
  return tally.figure;
}
