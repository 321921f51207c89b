import { type InvalidInput, invalid } from "../../core/errors.ts";
import { fewestLabels } from "../../core/gate.ts";
import { textOf } from "../../core/json.ts";
import type { RunReader } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import { clip, count, some } from "../../core/wording.ts";
import { Attempts } from "../../results/attempts.ts";
import { z95 } from "../../results/distributions.ts";
import { gap, type Paired, PairedTally, significance } from "../../results/paired.ts";
import { checkAllAsked } from "../../results/random-order.ts";
import { answerOf } from "../../results/rows.ts";
import { type Interval, meanOf, roughBelow } from "../../results/statistics.ts";
import { correlate, type GradePair, type RaterAgreement, raterAgreement, type Statistic } from "./agreement.ts";
import { type Corrected, correctedScore, type LabelledCase } from "./corrected-score.ts";
import { type Grade, gradesOf, gradingScaleOf, metricToCalibrate, nearestGrade } from "./grades.ts";
import { judgedParts, shownPart } from "./judged-parts.ts";
import type { LabelSet } from "./labels.ts";
import { type MatchedLabels, matchLabels, type RatedAnswer } from "./match-labels.ts";

type Measure = "kappa" | "quadraticKappa" | "pearson" | "spearman" | "kendall";

export interface Disagreement extends Pick<RatedAnswer, "id" | "repeat" | "turn" | "judge" | "people" | "ratings"> {
  /** The start of each text. */
  readonly input: string;
  readonly answer: string;
  readonly reason: string | null;
}

/** A judge against people. `calibrate --json` prints it. A measure that the labels leave undefined is null. */
export interface Calibration
  extends Readonly<Record<Measure, number | null>>,
    Pick<Metric, "scale">,
    Pick<MatchedLabels, "stale" | "unscored" | "assumedFirst"> {
  readonly format: 1;
  readonly run: string;
  readonly metric: string;
  /** The cases that have both a label and the judge's score, and those that have only the latter. */
  readonly labelled: number;
  readonly unlabelled: number;
  /** The labels used, and the rows that have no score yet. */
  readonly labels: number;
  readonly blank: number;
  /** Under 15 labelled cases, and under 30. */
  readonly tooFew: boolean;
  readonly rough: boolean;
  /** How many labelled cases would give the agreement to within 0.1 either way. */
  readonly labelsNeeded: number;
  /** How often the judge gave the grade that a person gave. Kappas are against each person too. */
  readonly agreement: number;
  readonly intervals: { readonly agreement: Interval } & Readonly<Record<Measure, Interval | null>>;
  /** `counts[people's grade][judge's grade]`, in labels. */
  readonly confusion: { readonly grades: readonly Grade[]; readonly counts: readonly (readonly number[])[] };
  /** The judge's score minus people's. */
  readonly leniency: Pick<Paired, "difference" | "low" | "high" | "p"> & {
    readonly verdict: "lenient" | "harsh" | "neither";
  };
  /** Spearman's correlation of the answer's length with each side's score, and with the judge's minus people's. */
  readonly length: Readonly<Record<"judge" | "people" | "excess", Statistic>> & {
    readonly verdict: "longer" | "shorter" | "neither";
  };
  readonly raters: number;
  /** How many labels name no rater where others do. They may be one of theirs, so they make no further rater. */
  readonly unnamed: number;
  /** How well people agree with each other, on the cases that several labelled. */
  readonly ceiling: (RaterAgreement & { readonly cases: number }) | null;
  /** The ten largest. */
  readonly disagreements: readonly Disagreement[];
  readonly corrected: Corrected;
}

/** The figures that rest on the labelled answers alone. */
export type LabelledFigures = Omit<Calibration, "corrected">;

const mostDisagreements = 10;
const longestText = 600;
const wantedMargin = 0.1;

/** Compares a metric, by default the run's only judge, with people's labels. Wrong labels throw `InvalidInput`. */
export function calibrateRun(run: RunReader, { labels, blank }: LabelSet, wanted?: string): Calibration {
  checkAllAsked(run);
  const metric = metricToCalibrate(run.info, wanted);
  const grading = gradingScaleOf(metric, labels);
  const match = matchLabels(run, metric.name, grading, labels);
  const { cases, unlabelled, stale, unscored, assumedFirst } = match;
  if (cases.length === 0) throw nothingToCompare(match, blank, metric.name);

  const answers = cases.flat();
  const given = answers.flatMap(({ ratings }) => ratings);
  const grades = gradesOf(grading, given);
  const values = grades.map(({ value }) => value);
  const graded = (pairsIn: (answer: RatedAnswer) => GradePair[]): GradePair[][] => {
    const snap = (score: number): number => values[nearestGrade(grades, score)] as number;
    return cases.map((own) => own.flatMap(pairsIn).map(([a, b]): GradePair => [snap(a), snap(b)]));
  };
  const withJudge = graded(({ ratings, judge }) => ratings.map((rating) => [rating, judge]));
  const amongPeople = graded(({ named }) =>
    named.flatMap((rating, index) => named.slice(index + 1).map((other): GradePair => [rating, other])),
  ).filter((pairs) => pairs.length > 0);

  const { agreement, kappa, quadraticKappa } = raterAgreement(withJudge, values);
  const [judge, people] = [answers.map((one) => one.judge), answers.map((one) => one.people)];
  const [pearson, spearman, kendall] = [
    correlate("pearson", judge, people, cases.length),
    correlate("spearman", judge, people, cases.length),
    correlate("kendall", judge, people, cases.length),
  ];
  const measures = { kappa, quadraticKappa, pearson, spearman, kendall };
  const each = <Key extends keyof Statistic>(key: Key): Record<Measure, Statistic[Key]> =>
    Object.fromEntries(Object.entries(measures).map(([name, one]) => [name, one[key]])) as never;
  const means = cases.map((own) => ({
    judge: meanOf(own.map((one) => one.judge)),
    people: meanOf(own.map((one) => one.people)),
  }));

  return {
    format: 1,
    run: run.info.id,
    metric: metric.name,
    scale: grading.scale,
    labelled: cases.length,
    unlabelled: unlabelled.length,
    labels: given.length,
    blank,
    stale,
    unscored,
    assumedFirst,
    tooFew: cases.length < fewestLabels,
    rough: cases.length < roughBelow,
    labelsNeeded: labelsNeeded(agreement.interval),
    agreement: agreement.value,
    ...each("value"),
    intervals: { agreement: agreement.interval, ...each("interval") },
    confusion: { grades, counts: confusionOf(withJudge.flat(), values) },
    leniency: leniencyOf(means, grading.scale),
    length: lengthBiasOf(answers, cases.length),
    raters: Math.max(1, match.raters.length),
    unnamed: match.raters.length > 0 ? given.length - answers.flatMap(({ named }) => named).length : 0,
    ceiling: amongPeople.length > 0 ? { cases: amongPeople.length, ...raterAgreement(amongPeople, values) } : null,
    disagreements: answers
      .filter((one) => nearestGrade(grades, one.judge) !== nearestGrade(grades, one.people))
      .sort((a, b) => Math.abs(gap(b.people, b.judge)) - Math.abs(gap(a.people, a.judge)))
      .slice(0, mostDisagreements)
      .map((one) => disagreementOn(run, metric.name, one)),
    corrected: correctedScore(means, unlabelled, grading),
  };
}

function nothingToCompare({ stale, unscored }: MatchedLabels, blank: number, metric: string): InvalidInput {
  if (stale.length > 0) {
    return invalid(`the labels were written for other answers than this run's: ${some(stale)}`, {
      fix: "calibrate the run that the sheet came from; `bareme rescore` puts a new judge on its answers",
    });
  }
  if (unscored.length > 0) {
    return invalid(`${metric} has no score for any labelled case: ${some(unscored)}`, {
      fix: "resume the run if it has errors, or draw a sheet of scored answers with --sample",
    });
  }
  return invalid(blank > 0 ? `there is no label yet: ${count(blank, "row")} without a score` : "there is no label", {
    fix: 'fill in the column "score"',
  });
}

function labelsNeeded({ low, high }: Interval): number {
  const rate = (low + high) / 2;
  return Math.max(roughBelow, Math.ceil(rate * (1 - rate) * (z95 / wantedMargin) ** 2));
}

function confusionOf(pairs: readonly GradePair[], grades: readonly number[]): number[][] {
  return grades.map((row) => {
    const own = pairs.filter(([people]) => people === row);
    return grades.map((column) => own.filter(([, judge]) => judge === column).length);
  });
}

function leniencyOf(cases: readonly LabelledCase[], scale: Metric["scale"]): Calibration["leniency"] {
  const tally = new PairedTally(scale);
  for (const { people, judge } of cases) tally.add(people, judge);
  const { difference, low, high, p } = tally.figure as Paired;
  return { verdict: p >= significance ? "neither" : difference > 0 ? "lenient" : "harsh", difference, low, high, p };
}

function lengthBiasOf(answers: readonly RatedAnswer[], cases: number): Calibration["length"] {
  const lengths = answers.map(({ length }) => length);
  const against = (score: (answer: RatedAnswer) => number): Statistic =>
    correlate("spearman", lengths, answers.map(score), cases);
  const excess = against(({ people, judge }) => gap(people, judge));
  // A perfect correlation has no interval, but is significant from five cases on.
  const sure = cases >= 5 && excess.value !== null ? { low: excess.value, high: excess.value } : undefined;
  const { low = 0, high = 0 } = excess.interval ?? sure ?? {};
  return {
    verdict: low > 0 ? "longer" : high < 0 ? "shorter" : "neither",
    judge: against(({ judge }) => judge),
    people: against(({ people }) => people),
    excess,
  };
}

function disagreementOn(run: RunReader, metric: string, rated: RatedAnswer): Disagreement {
  const { id, position, repeat, turn, judge, people, ratings } = rated;
  const entry = run.entry(position);
  const attempt = entry && new Attempts(run.info).at(entry, repeat);
  const answer = attempt && answerOf(run, attempt);
  const shown = answer && shownPart(attempt.entry.case, answer, turn);
  const part = attempt && judgedParts(attempt, metric).find((one) => one.turn === turn);
  return {
    id,
    repeat,
    turn,
    judge,
    people,
    ratings,
    input: clip(textOf(shown?.case.input ?? ""), longestText),
    answer: clip(shown?.answer.text ?? "", longestText),
    reason: part?.score.reason || null,
  };
}
