import type { Metric } from "../../core/scorer.ts";
import { count, dollars, grouped, some } from "../../core/wording.ts";
import { roughNote, type Table } from "../../report/metric-tables.ts";
import { describeChance, signed, signedInterval } from "../../report/numerals.ts";
import { describeUsage, duration, type Facts, factsOf, interval, number } from "../../report/phrases.ts";
import { type Paired, significance } from "../../results/paired.ts";
import type { Mismatches } from "./align-runs.ts";
import type { ComparedRun } from "./compared-run.ts";
import type { Comparison, Difference } from "./comparison.ts";
import { partName } from "./obstacle.ts";
import type { Preferences } from "./preferences.ts";

const causes = { answer: "the answer varied", judge: "the judge varied", both: "both varied" };

export function pValue(p: number | null): string {
  return p !== null && p < 0.001 ? "<0.001" : number(p);
}

/** A difference that is not zero is never shown as zero. */
export function describeSizeOf(difference: number, scale?: Metric["scale"]): number {
  return Number(number(difference, scale)) || Number(difference.toPrecision(1));
}

function describeCasesNeeded({ cases, difference }: NonNullable<Paired["needed"]>, scale?: Metric["scale"]): string {
  const size = describeSizeOf(difference, scale);
  return `It would take about ${count(Number(cases.toPrecision(3)), "case")} to detect a difference of ${size}.`;
}

const isDetectable = ({ adjustedP }: Difference): boolean => adjustedP !== null && adjustedP < significance;

export function describeRun({ cases, repeats, latencyP95, cost }: ComparedRun): string {
  const size = `${count(cases, "case")}${repeats > 1 ? ` × ${repeats} repeats` : ""}`;
  return [size, latencyP95 !== null && `p95 ${duration(latencyP95)}`, cost !== null && dollars(cost)]
    .filter(Boolean)
    .join(", ");
}

const differenceHead = ["A", "B", "B - A", "95% interval", "p", "Adjusted", "Cases", "Errors"];

function differenceRow(name: string, one: Difference): string[] {
  const { a, b, difference, p, adjustedP, cases, errors, scale, scorerChanged } = one;
  return [
    `${name}${scorerChanged ? " (scorer changed)" : ""}`,
    number(a, scale),
    number(b, scale),
    signed(difference, scale),
    `${one.p !== null && one.rough ? "~" : ""}${signedInterval(one, scale)}`,
    pValue(p),
    pValue(adjustedP),
    grouped(cases),
    grouped(errors),
  ];
}

export function differenceTable({ metrics }: Comparison): Table {
  return {
    head: ["Metric", ...differenceHead],
    rows: Object.entries(metrics).map(([name, difference]) => differenceRow(name, difference)),
  };
}

/** The headline metric in each category. */
export function categoryDifferenceTable({ categories, headline }: Comparison): Table | undefined {
  const rows = Object.entries(categories).flatMap(([name, metrics]) => {
    const difference = headline === null ? undefined : metrics[headline];
    return difference ? [differenceRow(name, { ...difference, scorerChanged: false })] : [];
  });
  return rows.length > 0 ? { head: [`${headline} by category`, ...differenceHead], rows } : undefined;
}

export function differenceNotes({ metrics, categories }: Comparison): string[] {
  const tested = [metrics, ...Object.values(categories)].flatMap(Object.values).filter((one) => one.p !== null);
  return [
    tested.length > 0 && "Adjusted is p allowing for the other metrics and categories tested (Holm).",
    tested.some(({ test }) => test === "sequential") &&
      "A run stopped early: this is on the cases that both were asked, by tests and intervals that hold after stopping.",
    tested.some(({ rough }) => rough) && roughNote,
  ].filter((note) => note !== false);
}

export function moveTable({ moves, headline, metrics }: Comparison): Table {
  const scale = headline === null ? undefined : metrics[headline]?.scale;
  return {
    head: ["Case", "Category", "Why", "A", "B"],
    rows: moves.map(({ id, category, reason, a, b }) => [
      id,
      category ?? "",
      reason ?? "",
      number(a, scale),
      number(b, scale),
    ]),
  };
}

export function comparisonFacts(comparison: Comparison): Facts {
  const { a, b, regressed, fixed } = comparison;
  const named = (ids: readonly string[]): string | false =>
    ids.length > 0 && `${count(ids.length, "case")}: ${some(ids, ids.length, 10)}`;
  return [
    ...factsOf([
      ["Regressed", named(regressed)],
      ["Fixed", named(fixed)],
      ["Unstable in A", describeUnstable(a)],
      ["Unstable in B", describeUnstable(b)],
    ]),
    ...describeMismatches(comparison),
  ];
}

/** `partly` says what becomes of a case that some run has no score for. */
export function describeMismatches(
  mismatches: Mismatches,
  partly = "compared only where every run has a score",
): Facts {
  const { added, removed, edited, errored, unfinished, changedScorers } = mismatches;
  const named = (ids: readonly string[], effect: string): string | false =>
    ids.length > 0 && `${count(ids.length, "case")}, ${effect}: ${some(ids, ids.length, 10)}`;
  return factsOf([
    ["New", named(added, "left out")],
    ["Removed", named(removed, "left out")],
    ["Edited", named(edited, "left out")],
    ["Errors", named(errored, partly)],
    ["Unfinished", named(unfinished, partly)],
    ...changedScorers.map(({ scorer, change }) => ["Changed", `${partName(scorer)} ${change}`] as const),
  ]);
}

export function describeUnstable({ unstable }: ComparedRun): string {
  const named = unstable.slice(0, 10).map(({ id, cause }) => `${id} (${causes[cause]})`);
  return some(named, unstable.length, 10);
}

/** The verdict, then what qualifies it. */
export function comparisonVerdict(comparison: Comparison): string[] {
  const { headline, metrics, verdict, notComparable } = comparison;
  if (notComparable) return [`Not comparable: ${notComparable.reason}.`, notComparable.fix];
  const lead = headline === null ? undefined : metrics[headline];
  if (!lead || lead.p === null) return ["Not comparable: no case has a score on one metric in both runs."];
  const { difference, p, scale, cases, errors, needed } = lead;
  const figures = `${signed(difference, scale)} (${signedInterval(lead, scale)}, ${describeChance(p)}) on ${count(cases, "case")}`;
  if (verdict === "no detectable difference" && p < significance) {
    return [`B is not shown to be better on ${headline}: missing scores could account for its lead of ${figures}.`];
  }
  return [
    verdict === "no detectable difference"
      ? `B shows no detectable difference from A on ${headline}: ${figures}.`
      : `B is ${verdict} on ${headline}: ${figures}.`,
    ...(needed ? [describeCasesNeeded(needed, scale)] : []),
    ...(errors > 0 ? [`This leaves out ${count(errors, "case")} without a score, which could change it.`] : []),
    ...describeSuites(comparison),
    ...describeOthers(comparison, lead),
  ];
}

function describeSuites({ a, b, cases }: Comparison): string[] {
  if (a.suite === b.suite || cases === Math.max(a.cases, b.cases)) return [];
  return [`A is a run of ${a.suite} and B of ${b.suite}: this says nothing of the cases that only one of them has.`];
}

/** How to get the scores that a run lacks. `mark` sets a command off from the words before it. */
export function describeNextSteps({ nextSteps }: Comparison, mark = "`"): string[] {
  return nextSteps.map(({ side, purpose, command }) => `${side} lacks scores. ${purpose}: ${mark}${command}${mark}`);
}

/** Among many tests some look significant by luck, so those that survive the correction are told from the rest. */
function describeOthers({ metrics, categories }: Comparison, lead: Difference): string[] {
  const others = [
    ...Object.entries(metrics),
    ...Object.entries(categories).flatMap(([category, own]) =>
      Object.entries(own).map(([name, one]) => [`${name} in ${category}`, one] as const),
    ),
  ].filter(([, one]) => one !== lead && one.p !== null && one.p < significance);
  const listed = (detectable: boolean): string =>
    some(
      others
        .filter(([, one]) => isDetectable(one) === detectable)
        .map(([name, { difference, scale }]) => `${name} (${signed(difference, scale)})`),
    );
  const [sure, doubtful] = [listed(true), listed(false)];
  return [
    sure && `Allowing for the number of metrics and categories tested, these differ: ${sure}.`,
    doubtful && `With p under ${significance} alone, but possibly luck among so many tests: ${doubtful}.`,
  ].filter(Boolean);
}

export function describePreferences(pairs: Preferences): Facts {
  const { wins, ties, losses, winRate, judged, consistent, consistency, followedPlace, identical, errors } = pairs;
  const { first, second } = followedPlace;
  const places = `; it chose whichever came first on ${grouped(first)}, and whichever came second on ${grouped(second)}`;
  return factsOf([
    ["B has", `${count(wins, "win")}, ${count(ties, "tie")} and ${count(losses, "loss", "losses")}`],
    [
      "Win rate",
      winRate !== null && `${number(winRate)} (${interval({ ...pairs, scale: [0, 1] })}), a tie counting half`,
    ],
    [
      "Consistency",
      consistency &&
        `${number(consistency.mean)} (${interval({ ...consistency, scale: [0, 1] })}): both orders agree on ${grouped(consistent)} of ${count(judged, "pair")}${first + second > 0 ? places : ""}`,
    ],
    ["Identical", identical > 0 && `${count(identical, "pair")}, tied without asking`],
    ["Errors", errors > 0 && `${count(errors, "pair")}, left out. The first was ${pairs.firstError}`],
    ["To do", pairs.pending > 0 && count(pairs.pending, "pair")],
    ["Used", describeUsage(pairs.usage)],
  ]);
}

export function preferenceVerdict({ verdict, p, needed }: Preferences): string[] {
  if (p === null) return ["The judge has given no verdict."];
  if (needed) return [`The judge shows no detectable preference (${describeChance(p)}).`, describeCasesNeeded(needed)];
  return [`The judge prefers ${verdict === "better" ? "B" : "A"} (${describeChance(p)}).`];
}
