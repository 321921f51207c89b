import { expenseAxis, linearAxis, type ScorePlot, type ScorePoint } from "../../report/charts/score-plot.ts";
import type { NextStep } from "../../report/next-step.ts";
import { duration, type Facts } from "../../report/phrases.ts";
import type { ExpenseKind } from "../../results/expense.ts";
import type { Effect } from "../../results/factor-effects.ts";
import type { Verdict } from "../../results/summary.ts";
import type { Leaderboard, LeaderboardEntry } from "./leaderboard.ts";
import * as say from "./leaderboard-phrases.ts";
import { leaderboardVerdict } from "./leaderboard-verdict.ts";
import { pValue } from "./phrases.ts";

/** A leaderboard in words, without the lists of cases, so that its size does not grow with the runs'. */
export interface LeaderboardPage
  extends Pick<
    Leaderboard,
    "suite" | "experiment" | "headline" | "scale" | "cases" | "rough" | "recommendation" | "metrics"
  > {
  /** For an experiment of which a variant has stopped or has errors. */
  readonly nextSteps?: readonly NextStep[];
  readonly noun: string;
  readonly isRanked: boolean;
  readonly sentences: readonly string[];
  readonly rows: readonly LeaderboardRow[];
  readonly notes: readonly string[];
  readonly effects: readonly (Effect & { readonly change: string; readonly chance: string })[];
  readonly effectNotes: readonly string[];
  readonly plots: readonly ScorePlot[];
  readonly plotNotes: readonly string[];
  readonly facts: Facts;
}

export interface LeaderboardRow
  extends Pick<LeaderboardEntry, "run" | "label" | "mean" | "low" | "high" | "errors" | "unfinished" | "asked"> {
  readonly status: Verdict;
  readonly ranks: string;
  readonly lead: string;
  readonly chance: string;
  readonly cost: string;
  readonly latency: string;
  readonly unbeaten: boolean;
}

export function leaderboardPage(board: Leaderboard): LeaderboardPage {
  const { suite, experiment, headline, scale, cases, rough, recommendation, metrics, leaderboard } = board;
  const plots = plotsOf(board);
  const hasUnplotted = plots.some(({ points }) => points.length < leaderboard.length);
  return {
    ...{ suite, experiment, headline, scale, cases, rough, recommendation, metrics },
    noun: say.nounOf(board),
    isRanked: board.notComparable === null,
    sentences: leaderboardVerdict(board),
    rows: leaderboard.map((entry) => {
      const { run, label, mean, low, high, errors, unfinished, asked, lead, latency } = entry;
      return {
        ...{ run, label, status: say.shownStatus(entry), mean, low, high, errors, unfinished, asked },
        ranks: say.describeRanks(entry),
        lead: say.describeLead(entry),
        chance: lead ? `adjusted p ${pValue(lead.adjustedP)}` : "",
        cost: say.thousandAnswers(entry.costPerAnswer),
        latency: latency === null ? "unknown" : duration(latency),
        unbeaten: plots.length > 0 && entry.frontier.overall === true,
      };
    }),
    notes: say.rankingNotes(board),
    effects: say
      .shownEffects(board)
      .map((effect) => ({ ...effect, change: say.describeChange(effect), chance: pValue(effect.adjustedP) })),
    effectNotes: say.effectNotes(board),
    plots,
    plotNotes: [
      say.expenseNote,
      ...(hasUnplotted ? ["What has no score, or an unknown cost or latency, is not drawn."] : []),
    ],
    facts: say.leaderboardFacts(board),
  };
}

const expenses = {
  cost: {
    axis: "The target's cost for 1,000 answers",
    of: ({ costPerAnswer }) => costPerAnswer && costPerAnswer * 1000,
    text: (dollars) => `$${dollars >= 0.01 && dollars % 1 > 0 ? dollars.toFixed(2) : dollars}`,
  },
  latency: {
    axis: "Mean latency",
    of: ({ latency }) => latency,
    text: (seconds) => (seconds > 0 && seconds < 1 ? `${Number((seconds * 1000).toPrecision(6))} ms` : `${seconds} s`),
  },
} satisfies Record<
  ExpenseKind,
  { axis: string; of(entry: LeaderboardEntry): number | null; text(value: number): string }
>;

/** Runs that are not ranked have no frontier, and so no plot. */
function plotsOf({ leaderboard, headline }: Leaderboard): ScorePlot[] {
  return (["cost", "latency"] as const).flatMap((kind) => {
    const { axis, of, text } = expenses[kind];
    const points = leaderboard.flatMap((entry, index): ScorePoint[] => {
      const [{ mean, low, high, status }, expense, unbeaten] = [entry, of(entry), entry.frontier[kind]];
      if (unbeaten === null || expense === null || mean === null || low === null || high === null) return [];
      return [{ row: index + 1, expense, mean, low, high, status, unbeaten }];
    });
    if (points.length === 0) return [];
    const x = expenseAxis(
      axis,
      points.map(({ expense }) => expense),
      text,
    );
    const y = linearAxis(
      headline,
      points.flatMap(({ low, high }) => [low, high]),
    );
    return { title: `${headline} against ${kind}`, x, y, points };
  });
}
