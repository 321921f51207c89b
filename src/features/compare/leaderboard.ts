import type { JsonObject } from "../../core/json.ts";
import type { RunReader } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import { valueName } from "../../core/variant.ts";
import { summarise } from "../../gates/summarise.ts";
import { describeMoves } from "../../report/change.ts";
import { describeGate, gateValue } from "../../report/phrases.ts";
import { meanExpense } from "../../results/expense.ts";
import { type Effect, effectsOf } from "../../results/factor-effects.ts";
import type { Status } from "../../results/gate-result.ts";
import { gap } from "../../results/paired.ts";
import { type Lead, PairedTests } from "../../results/ranking.ts";
import { estimateOf, isInDoubt } from "../../results/score-columns.ts";
import { roughBelow } from "../../results/statistics.ts";
import { applied, type Summary } from "../../results/summary.ts";
import { alignRuns, chooseMetric, isTelling, type Mismatches } from "./align-runs.ts";
import { type ComparedRun, comparedRuns } from "./compared-run.ts";
import type { MetricOption } from "./comparison.ts";
import { type Contender, expensesOf, statusOf } from "./contender.ts";
import { noSharedCase } from "./no-shared-case.ts";
import { type Obstacle, obstacleToRanking } from "./obstacle.ts";
import { noRecommendation, type Recommendation, recommend } from "./recommendation.ts";
import { type CaseMeans, type RunScores, scoreColumn, scoresOfRuns } from "./run-scores.ts";
import { type Frontier, TradeOffs } from "./trade-offs.ts";

export interface LeaderboardEntry extends ComparedRun {
  readonly variant?: JsonObject;
  /** From 1, with missing evidence at the worst score. Equal means share a rank. Null when it is not ranked. */
  readonly rank: number | null;
  /** The best and the worst rank that the paired tests leave open. */
  readonly ranks: readonly [best: number, worst: number] | null;
  /** Of the cases that it scored. The 95% interval holds whatever the others would score. */
  readonly mean: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** The cases that lack evidence on the headline metric, apart from those that are only `unfinished`. */
  readonly errors: number;
  /** The cases that lack it because the run stopped before they ended. */
  readonly unfinished: number;
  /** How many cases it was asked, if `--until-decided` left others. */
  readonly asked?: number;
  /** Its lead over the next run, which is the `a` of the pair. Null for the last. */
  readonly lead: Lead | null;
  /** The ids of the runs that it cannot be told from. */
  readonly notSeparableFrom: readonly string[];
  /** Only a run that passed is recommended. `reason` says how it ended. */
  readonly status: Status;
  readonly reason: string;
  /** As in its summary. */
  readonly stopped?: string;
  readonly earlyStop?: Summary["earlyStop"];
  /** What changed since its baseline, in words. */
  readonly change?: string;
  readonly gates: readonly { rule: string; value: string; status: Status; reason?: string }[];
  /** The target's mean dollars and seconds for an answer. Null is unknown. */
  readonly costPerAnswer: number | null;
  readonly latency: number | null;
  readonly frontier: Frontier;
}

/** Several runs, best first, with what their factors do and which to ship. */
export interface Leaderboard extends Mismatches {
  readonly format: 1;
  readonly suite: string;
  /** Set when all the runs are variants of one experiment. `size` is how many it has. */
  readonly experiment?: { readonly id: string; readonly size: number };
  readonly headline: string;
  /** Those that could be the headline. */
  readonly metrics: readonly string[];
  readonly scale: Metric["scale"];
  readonly scorerChanged: boolean;
  /** Why the runs are not ranked. They then stand in the order given, each with its own mean. */
  readonly notComparable: Obstacle | null;
  readonly cases: number;
  readonly rough: boolean;
  readonly leaderboard: readonly LeaderboardEntry[];
  readonly effects: readonly Effect[];
  readonly recommendation: Recommendation;
}

/** Ranks one run or more, such as the variants of an experiment. Runs that cannot be ranked are no error. */
export function experimentOf(files: readonly RunReader[], options: MetricOption = {}): Leaderboard {
  const runs: readonly RunScores[] = scoresOfRuns(files);
  const summaries = files.map((file) => summarise(file));
  const { cases: shared, metrics, mismatches } = alignRuns(runs);
  const all = runs.flatMap((run) => run.metrics);
  const graded = all.filter(({ name, neutral }) => !neutral && summaries.some((one) => applied(one.metrics[name])));
  const metric = chooseMetric(graded, options.metric) ?? (all[0] as Metric);
  const { name, scale } = metric;
  const scorerChanged = metrics.find((one) => one.name === name)?.scorerChanged ?? true;
  const cases = shared.filter((versions) => isTelling(versions, name));
  const notComparable =
    shared.length === 0
      ? noSharedCase(files)
      : obstacleToRanking(runs, { name, scorerChanged }, shared.length, mismatches);

  const mostCases = Math.max(...runs.map(({ info }) => info.cases));
  const contenders = comparedRuns(runs).map((described, index): Contender => {
    const [run, summary] = [runs[index] as RunScores, summaries[index] as Summary];
    const own = notComparable ? [...run.cases.values()] : cases.map((versions) => versions[index] as CaseMeans);
    const column = scoreColumn(own, name);
    const asked = column.sample ?? [...own.keys()];
    const inDoubt = asked.filter((at) => column.scores[at] && isInDoubt(column.scores[at]));
    const unfinished = inDoubt.filter((at) => own[at]?.pending && !own[at].errored).length;
    return {
      info: run.info,
      described,
      summary,
      column,
      estimate: estimateOf(column, summary.metrics[name] ?? metric),
      expenses: expensesOf(own),
      errors: inDoubt.length - unfinished,
      unfinished,
      ...statusOf(summary, notComparable ? 0 : mostCases - summary.cases),
    };
  });
  const { suite, experiment } = (runs[0] as RunScores).info.plan;
  const isOneExperiment = runs.every(({ info }) => info.plan.experiment?.id === experiment?.id);
  return {
    format: 1,
    suite,
    experiment: isOneExperiment && experiment ? { id: experiment.id, size: experiment.size } : undefined,
    headline: name,
    metrics: [...new Set(graded.map((one) => one.name))],
    scale,
    scorerChanged,
    notComparable,
    cases: cases.length,
    rough: cases.length < roughBelow,
    ...(notComparable ? unranked(contenders) : ranked(contenders, scale)),
    effects: notComparable || !isOneExperiment ? [] : effectsAmong(contenders, scale),
    ...mismatches,
  };
}

type Standings = Pick<Leaderboard, "leaderboard" | "recommendation">;

function unranked(runs: readonly Contender[]): Standings {
  return { leaderboard: runs.map((run) => entryOf(run, runs)), recommendation: noRecommendation };
}

function ranked(runs: readonly Contender[], scale: Metric["scale"]): Standings {
  // A variant that was dropped as beaten has a mean on its first few cases only, which may be the easy ones.
  const isDropped = ({ summary: { earlyStop } }: Contender): number =>
    Number(earlyStop?.reason === "beaten" && runs.some(({ info }) => info.id === earlyStop.by.run));
  const order = (one: Contender, other: Contender): number =>
    isDropped(one) - isDropped(other) || gap(one.estimate?.lowest as number, other.estimate?.lowest as number);
  const scored = runs.filter(({ estimate }) => estimate).sort(order);
  const tests = new PairedTests(scored, scale);
  const tradeOffs = new TradeOffs(scored, tests);
  const entries = scored.map((run, index): LeaderboardEntry => {
    const above = scored.filter((other) => tests.isAhead(other, run));
    const below = scored.filter((other) => tests.isAhead(run, other));
    const next = scored[index + 1];
    return {
      ...entryOf(
        run,
        runs.filter((other) => !above.includes(other) && !below.includes(other)),
      ),
      rank: 1 + scored.filter((other) => order(other, run) < 0).length,
      ranks: [1 + above.length, scored.length - below.length],
      lead: (next && tests.lead(run, next)) ?? null,
      frontier: tradeOffs.frontierOf(run),
    };
  });
  return {
    leaderboard: [...entries, ...runs.filter(({ estimate }) => !estimate).map((run) => entryOf(run, runs))],
    recommendation: recommend(scored, tests, tradeOffs, scale[0]),
  };
}

/** A run's own figures, without a place among the others. */
function entryOf(run: Contender, tied: readonly Contender[]): LeaderboardEntry {
  const { info, described, summary, column, estimate, expenses, errors, unfinished, status, reason } = run;
  return {
    rank: null,
    ranks: null,
    ...described,
    variant: info.plan.variant,
    mean: estimate?.mean ?? null,
    low: estimate?.low ?? null,
    high: estimate?.high ?? null,
    errors,
    unfinished,
    asked: column.sample && (summary.asked ?? column.sample.length),
    lead: null,
    notSeparableFrom: tied.filter((other) => other !== run).map((other) => other.info.id),
    status,
    reason,
    change: describeMoves(summary),
    stopped: summary.stopped,
    earlyStop: summary.earlyStop,
    gates: summary.gates.map((gate) => ({
      rule: describeGate(gate),
      value: gateValue(gate, summary),
      status: gate.status,
      reason: gate.reason,
    })),
    costPerAnswer: meanExpense(expenses.cost),
    latency: meanExpense(expenses.latency),
    frontier: { cost: null, latency: null, overall: null },
  };
}

/** Runs have factors when each is another variant of one matrix. */
function effectsAmong(runs: readonly Contender[], scale: Metric["scale"]): Effect[] {
  const cells = runs.map(({ info, column, estimate }) => {
    const values = Object.entries(info.plan.variant ?? {}).map(([factor, value]) => [factor, valueName(value)]);
    return { values: Object.fromEntries(values) as Record<string, string>, column, estimate };
  });
  const distinct = (texts: readonly string[]): string[] => [...new Set(texts)];
  const isMatrix =
    distinct(cells.map(({ values }) => JSON.stringify(Object.keys(values)))).length === 1 &&
    distinct(cells.map(({ values }) => JSON.stringify(values))).length === cells.length;
  const factors = isMatrix ? Object.keys(cells[0]?.values ?? {}) : [];
  const levels = factors.map(
    (factor) => [factor, distinct(cells.map(({ values }) => values[factor] as string))] as const,
  );
  return effectsOf(
    new Map(levels),
    cells.filter(({ estimate }) => estimate),
    scale,
  );
}
