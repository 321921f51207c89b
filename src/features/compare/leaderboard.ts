import { invalid } from "../../core/errors.ts";
import type { RunReader } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import { gap, holm, type Paired, PairedTally, significance } from "../../results/paired.ts";
import { type Interval, roughBelow, Sample, wilson } from "../../results/statistics.ts";
import { alignRuns, type Mismatches, type ScoresOfRuns, scoresIn } from "./align-runs.ts";
import { type ComparedRun, comparedRunOf } from "./compared-run.ts";
import type { MetricOption } from "./comparison.ts";
import { scoresOfRuns } from "./run-scores.ts";

export interface LeaderboardEntry extends ComparedRun, Interval {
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
  readonly leaderboard: readonly LeaderboardEntry[];
}

export function rankRuns(
  [first, ...others]: readonly [RunReader, ...RunReader[]],
  options: MetricOption = {},
): Leaderboard {
  const runs: ScoresOfRuns = scoresOfRuns([first, ...others] as const);
  const { cases, headline, mismatches } = alignRuns(runs, options.metric);
  if (!headline) {
    throw invalid("no case has a score on one metric in all these runs", {
      fix: "resume the runs that have errors, or score them all with one suite: `bareme rescore RUN SUITE`",
    });
  }
  const { name, scale, kind, scorerChanged } = headline;
  const rows = cases.map((versions) => scoresIn(versions, name)).filter((row) => row !== undefined);
  const ranked = runs
    .map((run, index) => {
      const scores = rows.map((row) => row[index] as number);
      return { run, scores, sample: Sample.of(scores) };
    })
    .sort((one, other) => gap(one.sample.mean, other.sample.mean));

  // Which runs are neighbours depends on the scores, so the correction is for every pair.
  const pairs = ranked.flatMap((upper, index) =>
    ranked.slice(index + 1).map((lower) => ({ upper, lower, figure: pair(lower.scores, upper.scores, scale) })),
  );
  const adjusted = holm(pairs.map(({ figure }) => figure.p));
  const leads = pairs.map(({ upper, lower, figure }, index) => {
    const adjustedP = adjusted[index] as number;
    return { upper, lower, lead: { ...figure, adjustedP, separable: adjustedP < significance } };
  });

  const leaderboard = ranked.map((own): LeaderboardEntry => {
    const { mean, size } = own.sample;
    return {
      rank: 1 + ranked.filter(({ sample }) => gap(mean, sample.mean) > 0).length,
      ...comparedRunOf(own.run, runs),
      mean,
      ...(kind === "rate" ? wilson(mean, size) : own.sample.interval(scale)),
      lead: leads.find(({ upper }) => upper === own)?.lead ?? null,
      notSeparableFrom: leads
        .filter(({ upper, lower, lead }) => !lead.separable && (upper === own || lower === own))
        .map(({ upper, lower }) => (upper === own ? lower : upper).run.info.id),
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
