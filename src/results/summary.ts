import { isConversation } from "../core/case.ts";
import { fieldOf } from "../core/case-field.ts";
import type { JsonObject } from "../core/json.ts";
import type { EarlyStop, RunReader, Selection } from "../core/run.ts";
import { booleanOf } from "../text/cells.ts";
import { type Attempt, Attempts, type RunMetric, scoresOf } from "./attempts.ts";
import { type Change, ChangeTally, type DecidedGate } from "./change.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { type ErrorGroup, FailureList } from "./failures.ts";
import { type Figure, Tally } from "./figure.ts";
import type { GateDecider, GateResult, Status } from "./gate-result.ts";
import { type Latency, LatencyTally } from "./latency.ts";
import { type PassK, PassKTally } from "./pass-k.ts";
import { isAsked } from "./random-order.ts";
import { firstFailures, type ReviewedRow } from "./reviewed-rows.ts";
import { type Spending, SpendingTally } from "./spending.ts";
import { headlineMetric, type Variation, variationOf } from "./stability.ts";
import { meanOf } from "./statistics.ts";
import { turnsOf } from "./turns.ts";
import { Unscored } from "./unscored.ts";

export type Figures = Readonly<Record<string, Figure>>;

/** All that is known of a run as a whole. `run --json` prints it. */
export interface Summary {
  readonly format: 1;
  readonly run: string;
  readonly suite: string;
  readonly status: Status;
  readonly cases: number;
  /** How many of them were asked, in a run begun with `--until-decided`. */
  readonly asked?: number;
  /** Why the others need not be. The run has then finished, and `answers` counts only the cases asked. */
  readonly earlyStop?: EarlyStop;
  readonly repeats: number;
  /** The metric that stands for the run: `pass`, or else the first that grades. */
  readonly headline: string | null;
  readonly metrics: Figures;
  /** For each metric that lacks scores which a reader would look for, the first reason why. */
  readonly unscored: Readonly<Record<string, string>>;
  readonly categories: Readonly<Record<string, Figures>>;
  /** For a run with conversations, the metrics of each turn over the cases that have it. */
  readonly turns?: readonly { readonly turn: number; readonly metrics: Figures }[];
  /** With repeats, pass^k and pass@k. */
  readonly passK?: readonly PassK[];
  readonly gates: readonly GateResult[];
  /** The ids of the cases whose repeats differ; `variations` says how. */
  readonly unstable: readonly string[];
  readonly variations: readonly Variation[];
  /** For each panel of judges, the cases on which its members differ most. */
  readonly disputed: Readonly<Record<string, readonly Dispute[]>>;
  readonly latency: Latency;
  /** As `latency`, up to the first text of each streamed answer. */
  readonly firstToken: Latency;
  /** How many requests were sent again after a failure. */
  readonly retries: { readonly target: number; readonly judge: number; readonly embedder?: number };
  readonly usage: Spending;
  /** Counts of answers, one per case and repeat. `errors` are those with any failed step. */
  readonly answers: Readonly<Record<"total" | "errors" | "pending" | "empty" | "cutOff" | "filtered", number>>;
  /** How many conversations ended at `maxTurns`, before their simulated user had finished. */
  readonly cutShort?: number;
  /** Steps taken from other runs. */
  readonly reused: { readonly answers: number; readonly scorings: number };
  /** How many cases failed for each cause. */
  readonly diagnoses: Readonly<Partial<Record<Diagnosis, number>>>;
  /** The metrics whose pass rule some answer failed. */
  readonly failedMetrics: readonly string[];
  readonly change: Change;
  /** Up to 50 cases that failed or regressed: regressions first, then what else blocks. The `jsonl` report has them all. */
  readonly failures: readonly ReviewedRow[];
  /** The first 20 kinds of error. */
  readonly errors: readonly ErrorGroup[];
  /** How many errors are of other kinds, when any is. */
  readonly otherErrors?: number;
  /** Cases marked `reviewed: false`. */
  readonly unreviewed: number;
  readonly target: string;
  /** Its values, for a variant of a matrix. */
  readonly variant?: JsonObject;
  /** Under `target` and each judge's name, the model versions that answered. */
  readonly models: Readonly<Record<string, readonly string[]>>;
  readonly selection: Selection;
  /** The revision of each Hub dataset. */
  readonly revisions: Readonly<Record<string, string>>;
  /** The run whose answers this one scores again. */
  readonly rescored?: string;
  readonly notices: readonly string[];
  /** Why the run is unfinished, when it is. */
  readonly stopped?: string;
  readonly created: string;
  readonly seconds: number;
}

export interface Dispute {
  readonly id: string;
  /** The spread of the members' scores, as a share of the scale. */
  readonly disagreement: number;
}

/** The figures of every metric over some cases. */
class MetricTallies {
  readonly #tallies: (readonly [string, Tally])[];

  constructor(metrics: readonly RunMetric[]) {
    this.#tallies = metrics.map((metric) => [metric.name, new Tally(metric)]);
  }

  add(attempts: readonly Attempt[]): void {
    for (const [, tally] of this.#tallies) tally.add(attempts);
  }

  get figures(): Figures {
    return Object.fromEntries(this.#tallies.map(([name, tally]) => [name, tally.figure]));
  }
}

/** Reads a run once, a few cases at a time. The gates' deciders and `onCase` share that reading. */
export function computeSummary(
  run: RunReader,
  deciders: readonly GateDecider[],
  onCase?: (attempts: readonly Attempt[]) => void,
): Summary {
  const { id, created, seconds, plan, cases, notices, stopped } = run.info;
  const reader = new Attempts(run.info);
  const { metrics } = reader;
  const overall = new MetricTallies(metrics);
  const categories = new Map<string, MetricTallies>();
  const latency = new LatencyTally();
  const firstToken = new LatencyTally("firstToken");
  const failures = new FailureList(run, reader);
  const changes = new ChangeTally(plan, metrics);
  const disputes = new Disputes(metrics);
  const unscored = new Unscored(metrics);
  const spending = new SpendingTally(plan, run.unendedCalls());
  const passK = new PassKTally(plan.repeats);
  const turns: MetricTallies[] = [];
  const tallies = [overall, passK, latency, firstToken, disputes, unscored, ...deciders];
  const variations: Variation[] = [];
  const answers = { total: cases * plan.repeats, errors: 0, pending: 0, empty: 0, cutOff: 0, filtered: 0 };
  let [asked, unreviewed, cutShort] = [0, 0, 0];

  for (const entry of run.entries()) {
    const attempts = reader.of(entry);
    for (const tally of tallies) tally.add(attempts);
    changes.add(attempts, failures.add(attempts));
    if (isAsked(entry)) asked++;
    spending.add(entry);
    onCase?.(attempts);
    const { category } = entry.case;
    if (category !== undefined) {
      const tally = categories.get(category) ?? new MetricTallies(metrics);
      categories.set(category, tally);
      tally.add(attempts);
    }
    if (isConversation(entry.case)) addTurns(turns, attempts, metrics);
    const variation = variationOf(attempts, metrics);
    if (variation) variations.push(variation);
    if (booleanOf(fieldOf(entry.case, "reviewed")) === false) unreviewed++;
    for (const { errored, pending, answered } of attempts) {
      if (errored) answers.errors++;
      if (pending) answers.pending++;
      if (answered?.answer?.cutShort) cutShort++;
      if (answered?.answer?.empty) answers.empty++;
      if (answered?.answer?.finish) answers[answered.answer.finish === "length" ? "cutOff" : "filtered"]++;
    }
  }

  const { figures } = overall;
  const decided = deciders.map((decider): DecidedGate => [decider, decider.decide()]);
  // A shard holds only part of the evidence: gates are decided once the shards are merged.
  const gates = plan.selection.shard ? [] : decided.map(([, result]) => result);
  const sorted = changes.conclude(decided, !isGated({ gates }));
  const asksAgain = !plan.answersFrom && gates.some((gate) => "toAsk" in gate && gate.toAsk > 0);
  return {
    format: 1,
    run: id,
    suite: plan.suite,
    status: statusOf(gates, answers),
    cases,
    asked: run.info.order && asked,
    repeats: plan.repeats,
    headline: headlineMetric(metrics, (name) => applied(figures[name])) ?? null,
    metrics: figures,
    unscored: unscored.reasons((name) => applied(figures[name])),
    categories: Object.fromEntries([...categories].map(([name, tally]) => [name, tally.figures])),
    turns: turns.length > 0 ? turns.map(({ figures }, index) => ({ turn: index + 1, metrics: figures })) : undefined,
    passK: passK.figures,
    gates,
    unstable: variations.map((variation) => variation.id),
    variations,
    disputed: disputes.most,
    latency: latency.figure,
    firstToken: firstToken.figure,
    retries: spending.retries,
    usage: spending.figure,
    answers,
    cutShort: cutShort || undefined,
    reused: spending.reused,
    diagnoses: failures.diagnoses,
    failedMetrics: [...failures.metrics],
    change: sorted.change,
    failures: firstFailures(run, sorted),
    errors: failures.errors,
    otherErrors: failures.otherErrors || undefined,
    unreviewed,
    target: plan.target.name,
    variant: plan.variant,
    models: Object.fromEntries([...spending.versions].map(([name, seen]) => [name, [...seen].sort()])),
    selection: plan.selection,
    revisions: plan.revisions,
    rescored: plan.answersFrom?.[0],
    notices,
    // With nothing pending, a stop still cost the failed steps their second try.
    stopped:
      answers.pending > 0 || asksAgain
        ? (stopped ?? "the run has not finished")
        : answers.errors > 0
          ? stopped
          : undefined,
    created,
    seconds,
  };
}

function addTurns(tallies: MetricTallies[], attempts: readonly Attempt[], metrics: readonly RunMetric[]): void {
  const repeats = attempts.map((attempt) => turnsOf(attempt, metrics));
  for (let index = 0; repeats.some((turns) => index < turns.length); index++) {
    tallies[index] ??= new MetricTallies(metrics);
    tallies[index]?.add(repeats.flatMap((turns) => turns[index] ?? []));
  }
}

/** Whether a metric concerned any case. */
export function applied(figure: Figure | undefined): boolean {
  return figure !== undefined && figure.scored + figure.errors + figure.pending + figure.missing > 0;
}

/** How many cases failed for a cause other than an error. */
export function failedCases({ diagnoses: { error: _, ...counts } }: Summary): number {
  return Object.values(counts).reduce((sum, cases) => sum + cases, 0);
}

/** Whether any gate bears on the run. A judge's agreement says nothing of its steps. */
export function isGated({ gates }: Pick<Summary, "gates">): boolean {
  return gates.some((gate) => !("minAgreement" in gate));
}

/** What a reader is told in place of the status: a run that nothing gates has not passed, only finished. */
export type Verdict = Status | "finished";

export function verdictIn(summary: Pick<Summary, "status" | "gates">): Verdict {
  return summary.status === "passed" && !isGated(summary) ? "finished" : summary.status;
}

function statusOf(gates: readonly GateResult[], answers: Summary["answers"]): Status {
  if (answers.pending > 0) return "inconclusive";
  if (gates.some((gate) => gate.status === "failed")) return "failed";
  const unguarded = answers.errors > 0 && !isGated({ gates });
  const undecided = unguarded || gates.some((gate) => gate.status === "inconclusive");
  return undecided ? "inconclusive" : "passed";
}

/** Keeps, for each panel, the ten cases on which its members differ most. */
class Disputes {
  readonly most: Record<string, Dispute[]> = {};

  constructor(metrics: readonly RunMetric[]) {
    for (const { name, scorer } of metrics)
      if (name === `${scorer?.name}.disagreement` && scorer) this.most[scorer.name] = [];
  }

  add(attempts: readonly Attempt[]): void {
    for (const [panel, disputes] of Object.entries(this.most)) {
      const disagreement = meanOf(scoresOf(attempts, `${panel}.disagreement`));
      if (!(disagreement > 0) || !attempts[0]) continue;
      disputes.push({ id: attempts[0].entry.case.id, disagreement });
      disputes.sort((a, b) => b.disagreement - a.disagreement).splice(10);
    }
  }
}
