import { invalid } from "../../core/errors.ts";
import type { RunReader } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import { clip } from "../../core/wording.ts";
import { summarise } from "../../gates/summarise.ts";
import { type NextStep, nextSteps } from "../../report/next-step.ts";
import { Attempts } from "../../results/attempts.ts";
import { gap, holm, type Paired, significance } from "../../results/paired.ts";
import { pairColumns, type RunColumn } from "../../results/score-columns.ts";
import { alignRuns, chooseMetric, isTelling, type Mismatches, type SharedMetric, scoresIn } from "./align-runs.ts";
import { type ComparedRun, comparedRuns } from "./compared-run.ts";
import { noSharedCase } from "./no-shared-case.ts";
import { type Obstacle, scorerObstacle } from "./obstacle.ts";
import { type CaseMeans, scoreColumn, scoresOfRuns } from "./run-scores.ts";

/** How the second run compares with the first. */
export type Verdict = "better" | "worse" | "no detectable difference" | "not comparable";

/** Two runs that were not scored alike have means, and no test. */
type Untested = Pick<Paired, "a" | "b" | "difference" | "cases"> & Readonly<Record<"low" | "high" | "p", null>>;

/** Its figures are null when no case has a score in both runs. */
export type Difference = (Paired | Untested | typeof unpaired) & {
  /** `p` allowing for all the other differences tested. The headline is chosen in advance, so its `p` is not adjusted. */
  adjustedP: number | null;
  /** Cases left out because a run has an error or nothing yet. */
  readonly errors: number;
  readonly scale: Metric["scale"];
  /** Set on a metric that describes answers without grading them. */
  readonly neutral: boolean;
  readonly scorerChanged: boolean;
};

export type Differences = Readonly<Record<string, Readonly<Difference>>>;

/** A case whose score on the headline metric changed. */
export interface ScoreChange {
  readonly id: string;
  readonly category: string | null;
  readonly a: number;
  readonly b: number;
  /** For the ten largest falls, why the second run lost points. */
  readonly reason?: string;
}

/** Two runs, case by case. `compare --json` prints it. */
export interface Comparison extends Mismatches {
  readonly format: 1;
  readonly a: ComparedRun;
  readonly b: ComparedRun;
  /** The cases that are the same in both runs. */
  readonly cases: number;
  readonly headline: string | null;
  readonly verdict: Verdict;
  /** Set when the headline was not scored the same way in both runs. */
  readonly notComparable: Obstacle | null;
  /** The commands that would get the scores that a run lacks on these cases. */
  readonly nextSteps: readonly (NextStep & { readonly side: "A" | "B" })[];
  readonly metrics: Differences;
  readonly categories: Readonly<Record<string, Differences>>;
  /** The ids of the cases that fell and rose on the headline metric, in the cases' order. */
  readonly regressed: readonly string[];
  readonly fixed: readonly string[];
  /** The same cases with their scores, the largest fall first. */
  readonly moves: readonly ScoreChange[];
}

export interface MetricOption {
  /** The metric that the verdict rests on; by default `pass`, or else the first that grades. */
  readonly metric?: string;
}

type CasePairs = readonly (readonly CaseMeans[])[];

const unpaired = { a: null, b: null, difference: null, low: null, high: null, p: null, cases: 0 } as const;
const mostReasons = 10;
const longestReason = 400;

/** Pairs the cases of two runs by id, with repeats averaged first. */
export function compareRuns(a: RunReader, b: RunReader, options: MetricOption = {}): Comparison {
  const runs = scoresOfRuns([a, b] as const);
  const { cases, metrics: shared, mismatches } = alignRuns(runs);
  if (cases.length === 0) {
    const { reason, fix } = noSharedCase([a, b]);
    throw invalid(reason, { fix });
  }
  const graded = shared.filter(({ name, neutral }) => !neutral && cases.some((pair) => scoresIn(pair, name)));
  const headline = chooseMetric(graded, options.metric);
  const metrics = differencesOn(cases, shared);
  const categories = [...byCategory(cases)].map(([name, own]) => [name, differencesOn(own, shared)] as const);
  const headlineDifference = headline && metrics[headline.name];
  adjustPValues(
    [metrics, ...categories.map(([, own]) => own)]
      .flatMap(Object.values)
      .filter((other) => other !== headlineDifference),
  );

  const moves = headline ? movesOn(cases, headline.name) : [];
  const explain = (move: ScoreChange, rank: number): ScoreChange => {
    const position = runs[1].cases.get(move.id)?.position;
    const needsReason = headline && position !== undefined && rank < mostReasons && move.b < move.a;
    return needsReason ? { ...move, reason: reasonFor(b, position, headline.name) } : move;
  };
  const verdict =
    headlineDifference && headlineDifference.p !== null ? verdictOn(headlineDifference) : "not comparable";
  const isScoredApart = headline?.scorerChanged ?? mismatches.changedScorers.length > 0;
  const [first, second] = comparedRuns(runs) as [ComparedRun, ComparedRun];
  return {
    format: 1,
    a: first,
    b: second,
    cases: cases.length,
    headline: headline?.name ?? null,
    verdict:
      verdict === "better" && headline && !outlastsErrors(cases, headline) ? "no detectable difference" : verdict,
    notComparable: isScoredApart ? scorerObstacle(runs, headline?.name ?? "the headline", mismatches) : null,
    nextSteps: [a, b].flatMap((run, index) => {
      const isLacking = cases.some((pair) => pair[index]?.errored || pair[index]?.pending);
      const side = index === 0 ? "A" : "B";
      return isLacking ? nextSteps(run, summarise(run)).map((step) => ({ side, ...step })) : [];
    }),
    metrics,
    categories: Object.fromEntries(categories),
    regressed: moves.filter((move) => move.b < move.a).map(({ id }) => id),
    fixed: moves.filter((move) => move.b > move.a).map(({ id }) => id),
    moves: moves.toSorted((one, other) => gap(one.a, one.b) - gap(other.a, other.b)).map(explain),
    ...mismatches,
  };
}

export function verdictOn({ p, difference }: Pick<Paired, "p" | "difference">): Verdict {
  if (p >= significance) return "no detectable difference";
  return difference > 0 ? "better" : "worse";
}

/** Whether a lead stands whatever the missing scores are. A run that errors where it would fail must not win by it. */
function outlastsErrors(cases: CasePairs, { name, scale }: SharedMetric): boolean {
  const telling = cases.filter((pair) => isTelling(pair, name));
  const column = (side: number): RunColumn =>
    scoreColumn(
      telling.map((pair) => pair[side] as CaseMeans),
      name,
    );
  return (pairColumns(column(0), column(1), scale)?.p ?? 1) < significance;
}

function differencesOn(cases: CasePairs, metrics: readonly SharedMetric[]): Record<string, Difference> {
  const differences: Record<string, Difference> = {};
  for (const { name, scale, neutral = false, scorerChanged } of metrics) {
    const errors = cases.filter((pair) => pair.some(({ scores }) => scores[name] === "missing")).length;
    const paired = pairColumns(scoredOnly(cases, 0, name), scoredOnly(cases, 1, name), scale);
    const figure = paired === undefined ? unpaired : scorerChanged ? untested(paired) : paired;
    if (figure.cases + errors > 0)
      differences[name] = { ...figure, adjustedP: figure.p, errors, scale, neutral, scorerChanged };
  }
  return differences;
}

/** One run's scores as if those that are missing had not been due. The verdict says how many they are. */
function scoredOnly(cases: CasePairs, side: number, metric: string): RunColumn {
  const own = cases.map((pair) => ({ ...(pair[side] as CaseMeans), bounds: undefined }));
  return scoreColumn(own, metric);
}

function untested({ a, b, difference, cases }: Paired): Untested {
  return { ...unpaired, a, b, difference, cases };
}

/** A metric on which no case moved cannot raise a false alarm, so it does not count as a test. */
function adjustPValues(differences: readonly Difference[]): void {
  const tested = differences.filter((one): one is Difference & Paired => one.p !== null && one.higher + one.lower > 0);
  const adjusted = holm(tested.map(({ p }) => p));
  for (const [index, difference] of tested.entries()) difference.adjustedP = adjusted[index] ?? null;
}

function byCategory(cases: CasePairs): Map<string, CasePairs> {
  const groups = new Map<string, (readonly CaseMeans[])[]>();
  for (const pair of cases) {
    const category = pair[0]?.category;
    if (category === undefined) continue;
    const group = groups.get(category) ?? [];
    groups.set(category, group);
    group.push(pair);
  }
  return groups;
}

function movesOn(cases: CasePairs, metric: string): ScoreChange[] {
  return cases.flatMap((pair) => {
    const [first] = pair;
    const [a, b] = scoresIn(pair, metric) ?? [];
    if (!first || a === undefined || b === undefined || gap(a, b) === 0) return [];
    return [{ id: first.id, category: first.category ?? null, a, b }];
  });
}

/** The reason given for the case's lowest score: the metric's own or, for `pass`, that of the rule that failed. */
function reasonFor(run: RunReader, position: number, metric: string): string | undefined {
  const entry = run.entry(position);
  const marks = (entry ? new Attempts(run.info).of(entry) : []).flatMap((attempt) => Object.entries(attempt.marks));
  const [lowest] = marks
    .flatMap(([name, mark]) => (mark.status === "ok" && mark.value.reason ? [{ name, ...mark.value }] : []))
    .filter(({ name, pass }) => (metric === "pass" ? pass === false : name === metric))
    .sort((one, other) => one.value - other.value);
  return lowest && clip(`${lowest.name}: ${lowest.reason}`, longestReason);
}
