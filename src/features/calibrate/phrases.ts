import { fewestLabels } from "../../core/gate.ts";
import { count, grouped, some } from "../../core/wording.ts";
import type { Table } from "../../report/metric-tables.ts";
import { describeChance, signed, signedInterval } from "../../report/numerals.ts";
import { type Facts, factsOf, interval, none, number } from "../../report/phrases.ts";
import { type Interval, roughBelow } from "../../results/statistics.ts";
import type { Statistic } from "./agreement.ts";
import type { Calibration, LabelledFigures } from "./calibration.ts";
import type { Mean } from "./corrected-score.ts";

const measures = {
  agreement: "Agreement",
  kappa: "Cohen's kappa",
  quadraticKappa: "Quadratic kappa",
  pearson: "Pearson",
  spearman: "Spearman",
  kendall: "Kendall",
} as const;

const range = (bounds: Interval | null): string => (bounds ? interval({ ...bounds, scale: [0, 1] }) : none);
const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

export function describeLabels({ labelled, unlabelled, labels, raters }: LabelledFigures): string {
  const by = raters > 1 ? ` by ${count(raters, "rater")}` : "";
  return `${count(labels, "label")}${by} on ${grouped(labelled)} of ${count(labelled + unlabelled, "scored case")}`;
}

/** The judge against people and, where several labelled the same answers, people against each other. */
export function measureTable(calibration: LabelledFigures): Table {
  const { ceiling, confusion, intervals } = calibration;
  const amongPeople: Partial<Record<keyof typeof measures, Statistic>> = ceiling ?? {};
  const keys = Object.keys(measures) as (keyof typeof measures)[];
  return {
    head: ["Measure", "Judge", "95% interval", ...(ceiling ? ["Among raters", "95% interval"] : [])],
    rows: keys
      .filter((key) => key !== "quadraticKappa" || confusion.grades.length > 2)
      .map((key) => {
        const own = amongPeople[key];
        const ceilings = own ? [number(own.value), range(own.interval)] : [];
        return [measures[key], number(calibration[key]), range(intervals[key]), ...ceilings];
      }),
  };
}

export function confusionTable({ confusion: { grades, counts } }: LabelledFigures): Table {
  return {
    head: ["People ↓  Judge →", ...grades.map(({ name }) => name)],
    rows: grades.map(({ name }, row) => [name, ...(counts[row] ?? []).map(grouped)]),
  };
}

export function correctedTable({ corrected, scale, metric, labelled, unlabelled }: Calibration): Table {
  const row = (name: string, { mean, low, high }: Mean, cases: number): string[] => [
    name,
    number(mean, scale),
    interval({ low, high, scale }),
    grouped(cases),
  ];
  return {
    head: [metric, "Mean", "95% interval", "Cases"],
    rows: [
      row("The judge alone", corrected.judgeOnly, labelled + unlabelled),
      row("The labels alone", corrected.labelsOnly, labelled),
      row("Corrected", corrected, labelled + unlabelled),
    ],
  };
}

export const correctedNote =
  "Corrected estimates what people would give over all the cases. It holds only if the labelled ones were drawn at random.";

/** The judge's biases, then the labels that were not used as they stand. */
export function describeCalibration(calibration: LabelledFigures): Facts {
  const { leniency, length, scale, ceiling, blank, stale, unscored, assumedFirst, unnamed } = calibration;
  const leaning = { lenient: "the judge is lenient", harsh: "the judge is harsh", neither: "none detectable" };
  const gap = `${signed(leniency.difference, scale)} against people (${signedInterval(leniency, scale)}, ${describeChance(leniency.p)})`;
  const favour =
    length.verdict === "neither"
      ? "none detectable"
      : `the judge favours ${length.verdict} answers more than people do`;
  const excess = length.excess.interval ? ` (${range(length.excess.interval)})` : "";
  const links = `length correlates ${number(length.judge.value)} with the judge, ${number(length.people.value)} with people, and ${number(length.excess.value)}${excess} with the gap between them`;
  const leftOut = (ids: readonly string[], why: string): string | false =>
    ids.length > 0 && `${count(ids.length, "case")} ${why}: ${some(ids, ids.length, 10)}`;
  return factsOf([
    ["Leniency", `${leaning[leniency.verdict]}: ${gap}`],
    ["Length bias", length.excess.value === null ? favour : `${favour}: ${links}`],
    [
      "Ceiling",
      ceiling
        ? `raters agree with each other ${percent(ceiling.agreement.value)} of the time, on ${count(ceiling.cases, "case")}`
        : "unknown, as no answer has two raters",
    ],
    [
      "No name",
      unnamed > 0 &&
        `${count(unnamed, "label")} may be a named rater's, and the ceiling leaves such labels out: fill in "rater"`,
    ],
    ["Left out", blank > 0 && `${count(blank, "blank row")}`],
    ["Left out", leftOut(stale, "labelled for a different answer")],
    ["Left out", leftOut(unscored, "that the judge did not score")],
    ["Assumed", assumedFirst > 0 && `repeat 1 for ${count(assumedFirst, "label")} without a repeat or an answer_hash`],
  ]);
}

export function calibrationVerdict(calibration: LabelledFigures): string[] {
  const { agreement, intervals, kappa, labelled, tooFew, rough, labelsNeeded } = calibration;
  const { low, high } = intervals.agreement;
  const share = `The judge gives a person's grade ${percent(agreement)} of the time (${percent(low)} to ${percent(high)}).`;
  const more = `About ${grouped(labelsNeeded)} labelled cases would give the agreement to within 10 points.`;
  const byChance = intervals.kappa !== null && intervals.kappa.low <= 0;
  return [
    tooFew &&
      `Too few labels to trust these figures: ${count(labelled, "case")}, where minAgreement and audit need ${fewestLabels}.`,
    rough && !tooFew && `On ${count(labelled, "case")}, fewer than ${roughBelow}, these figures are rough.`,
    share,
    kappa === null && "Every label and verdict is the same grade, so this does not show that it tells good from bad.",
    byChance && "These labels do not show that it does better than chance.",
    labelled < labelsNeeded && more,
  ].filter((sentence) => sentence !== false);
}
