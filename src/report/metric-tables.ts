import { triesOf } from "../core/gate.ts";
import { grouped } from "../core/wording.ts";
import type { Figure } from "../results/figure.ts";
import { applied, isGated, type Summary } from "../results/summary.ts";
import { interval, none, number } from "./numerals.ts";

/** The metrics that concerned any case, and those that the suite declares and no case got. */
export function shownMetrics({ metrics, unscored }: Summary): [string, Figure][] {
  return Object.entries(metrics).filter(([name, figure]) => applied(figure) || Object.hasOwn(unscored, name));
}

/** What to read first: the headline, and what is gated, fails or lacks scores. Without gates, the key metrics too. */
export function leadMetrics(summary: Summary): string[] {
  const { headline, gates, failedMetrics, unscored } = summary;
  const gated = gates.flatMap((gate) =>
    "baseline" in gate ? gate.metrics : triesOf(gate.metric) ? "pass" : gate.metric,
  );
  const lead = new Set([
    headline,
    ...(isGated(summary) ? gated : keyMetrics(summary)),
    ...failedMetrics,
    ...Object.keys(unscored),
  ]);
  const errors = summary.metrics[headline ?? "pass"]?.errors ?? 0;
  return shownMetrics(summary).flatMap(([name, figure]) => (lead.has(name) || figure.errors > errors ? name : []));
}

/** The metrics whose names are too alike to explain themselves. */
const meanings: Readonly<Record<string, string>> = {
  refusal: "refusal is a check: the answer declines if its case expects that, and only then. Higher is better.",
  refused: "refused is no check: it is the share of answers that decline, rightly or not.",
};

export function metricNotes(names: readonly string[]): string[] {
  return Object.entries(meanings).flatMap(([name, meaning]) => (names.includes(name) ? meaning : []));
}

/** The metrics worth a column beside each category: the headline, then those that are not part of it. */
export function keyMetrics(summary: Summary): string[] {
  const detail = /^(contains|forbidden|citation|precision|mrr|ndcg|map)$|\.(?!strict$|lenient$|invented$)/;
  return shownMetrics(summary)
    .flatMap(([name, figure]) => (applied(figure) ? name : []))
    .filter((name) => name === summary.headline || !detail.test(name));
}

export interface Table {
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export const roughNote = "~ marks a rough interval, on fewer than 30 cases.";

export function metricTable(summary: Summary, names: readonly string[]): Table {
  const unfinished = summary.answers.pending > 0;
  return {
    head: ["Metric", "Mean", "95% interval", "Scored", "Errors", "Skipped", ...(unfinished ? ["To do"] : [])],
    rows: shownMetrics(summary)
      .filter(([name]) => names.includes(name))
      .map(([name, figure]) => [
        name,
        number(figure.mean, figure.scale),
        markedInterval(figure),
        ...[figure.scored, figure.errors, figure.skipped, ...(unfinished ? [figure.pending] : [])].map(grouped),
      ]),
  };
}

/** With a column for each of `names` that is a key metric. */
export function categoryTable(summary: Summary, names: readonly string[], most = Infinity): Table | undefined {
  const columns = keyMetrics(summary).filter((name) => names.includes(name));
  return groupTable("Category", columns.slice(0, most), Object.entries(summary.categories));
}

/** The first metric in full, then the others with the count that each rests on. */
export function groupTable(
  noun: string,
  [first, ...others]: readonly string[],
  groups: readonly (readonly [name: string, figures: Summary["metrics"]])[],
): Table | undefined {
  if (first === undefined || groups.length === 0) return undefined;
  const brief = (figure: Figure | undefined): string =>
    figure && applied(figure)
      ? `${number(figure.mean, figure.scale)} (${grouped(figure.scored)}${figure.errors > 0 ? `, ${grouped(figure.errors)} err.` : ""})`
      : none;
  return {
    head: [noun, first, "95% interval", "Scored", "Errors", ...others],
    rows: groups.map(([group, figures]) => {
      const figure = figures[first] as Figure;
      const lead = [
        number(figure.mean, figure.scale),
        markedInterval(figure),
        grouped(figure.scored),
        grouped(figure.errors),
      ];
      return [group, ...lead, ...others.map((name) => brief(figures[name]))];
    }),
  };
}

export function markedInterval(figure: Pick<Figure, "low" | "high" | "scale" | "rough">): string {
  return `${figure.rough && figure.low !== null ? "~" : ""}${interval(figure)}`;
}
