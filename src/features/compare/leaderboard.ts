import { invalid } from "../../core/errors.ts";
import type { RunReader } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import { gap, holm, type Paired, PairedTally, significance } from "../../results/paired.ts";
import { type Interval, roughBelow, Sample, wilson } from "../../results/statistics.ts";
import { commonGround, type Digests, type Mismatches, scoresIn } from "./common-ground.ts";
import type { CompareOptions } from "./comparison.ts";
import { type Contender, contenderOf } from "./contenders.ts";
import { digestsOf } from "./digest.ts";

export interface Standing extends Contender, Interval {
  /** From 1. Equal means share a rank. */
  readonly rank: number;
  readonly mean: number;
  /** Its lead over the next run, which is the `a` of the pair. Null for the last. */
  readonly lead: (Paired & { readonly adjustedP: number; readonly separable: boolean }) | null;
  /** The ids of the runs that it cannot be told from. */
  readonly notSeparableFrom: readonly string[];
}

/** Several runs, best first, on the cases that all of them scored. */
export interface Leaderboard extends Mismatches {
  readonly format: 1;
  readonly headline: string;
  readonly scale: Metric["scale"];
  readonly scorerChanged: boolean;
  readonly cases: number;
  readonly rough: boolean;
  readonly leaderboard: readonly Standing[];
}

export function rankRuns(
  [first, ...others]: readonly [RunReader, ...RunReader[]],
  options: CompareOptions = {},
): Leaderboard {
  const runs: Digests = digestsOf([first, ...others] as const);
  const { cases, headline, mismatches } = commonGround(runs, options.metric);
  if (!headline) {
    throw invalid("no case has a score on one metric in all these runs", {
      fix: "resume the runs that have errors, or score them all with one suite: `bareme rescore RUN SUITE`",
    });
  }
  const { name, scale, kind, scorerChanged } = headline;
  const rows = cases.map((versions) => scoresIn(versions, name)).filter((row) => row !== undefined);
  const ranked = runs
    .map((digest, index) => {
      const scores = rows.map((row) => row[index] as number);
      return { digest, scores, sample: Sample.of(scores) };
    })
    .sort((one, other) => gap(one.sample.mean, other.sample.mean));

  // Which runs are neighbours depends on the scores, so the correction is for every pair.
  const duels = ranked.flatMap((upper, index) =>
    ranked.slice(index + 1).map((lower) => ({ upper, lower, figure: pair(lower.scores, upper.scores, scale) })),
  );
  const adjusted = holm(duels.map(({ figure }) => figure.p));
  const leads = duels.map(({ upper, lower, figure }, index) => {
    const adjustedP = adjusted[index] as number;
    return { upper, lower, lead: { ...figure, adjustedP, separable: adjustedP < significance } };
  });

  const leaderboard = ranked.map((own): Standing => {
    const { mean, size } = own.sample;
    return {
      rank: 1 + ranked.filter(({ sample }) => gap(mean, sample.mean) > 0).length,
      ...contenderOf(own.digest, runs),
      mean,
      ...(kind === "rate" ? wilson(mean, size) : own.sample.interval(scale)),
      lead: leads.find(({ upper }) => upper === own)?.lead ?? null,
      notSeparableFrom: leads
        .filter(({ upper, lower, lead }) => !lead.separable && (upper === own || lower === own))
        .map(({ upper, lower }) => (upper === own ? lower : upper).digest.info.id),
    };
  });
  const rough = rows.length < roughBelow;
  return { format: 1, headline: name, scale, scorerChanged, cases: rows.length, rough, leaderboard, ...mismatches };
}

function pair(a: readonly number[], b: readonly number[], scale: Metric["scale"]): Paired {
  const tally = new PairedTally(scale);
  for (const [index, score] of a.entries()) tally.add(score, b[index] as number);
  return tally.figure as Paired;
}
