import { banner, type Chart, caption, colours, defaultWidth, margin } from "../../report/charts/chart.ts";
import { frontierChart } from "../../report/charts/frontier.ts";
import { intervalChart } from "../../report/charts/intervals.ts";
import { wrap } from "../../report/screen.ts";
import { pngBytes } from "../../report/writers/png.ts";
import type { Paired } from "../../results/paired.ts";
import type { Comparison } from "./comparison.ts";
import type { Leaderboard } from "./leaderboard.ts";
import { leaderboardPage } from "./leaderboard-page.ts";
import { type CompareResult, documentOf, isLeaderboard } from "./report-document.ts";

const mostCategories = 60;
const lineHeight = 22;
const columns = 100;

/** A chart would cut a long label at its end, which is where variants differ. */
function shortened(label: string): string {
  return label.length > 56 ? label.replace(/(\S{6})\S{4,}(\S{28})/gu, "$1…$2") : label;
}

/** The verdict, and under it the charts of what could be compared. */
export function png(result: CompareResult, notify: (message: string) => void): Uint8Array {
  const { title, sentences } = documentOf(result);
  const charts = isLeaderboard(result) ? leaderboardCharts(result) : comparisonCharts(result);
  const head = banner({ title }, result.headline === null ? "" : `Compared on ${result.headline}, case by case`);
  return pngBytes([head, paragraphs(sentences, "name"), ...charts], notify);
}

function paragraphs(texts: readonly string[], firstStyle: "name" | "label" = "label"): Chart {
  const width = defaultWidth - 2 * margin;
  const lines = texts.flatMap((text, index) => {
    const style = index === 0 ? firstStyle : "label";
    return wrap(text, columns).map((line) => [line, style] as const);
  });
  const title = lines.map(([line, style], index) =>
    caption(line, style, { left: margin, top: lineHeight * (index + 1), width }),
  );
  const option = { animation: false, backgroundColor: colours.paper, title };
  return { option, width: defaultWidth, height: lineHeight * (lines.length + 1.5) };
}

function leaderboardCharts(board: Leaderboard): Chart[] {
  const { rows, isRanked, headline, scale, cases, rough, effects, effectNotes, plots } = leaderboardPage(board);
  if (!isRanked) return [];
  const labels = rows.map(
    ({ label, status }, index) => `${index + 1}. ${status === "passed" ? "" : `(${status}) `}${shortened(label)}`,
  );
  const figures = rows.map((row) => ({
    ...row,
    scale,
    rough,
    cases: Math.max(0, (row.asked ?? cases) - row.errors - row.unfinished),
    pending: 0,
  }));
  return [
    intervalChart({ title: `Leaderboard on ${headline}`, labels, panels: [{ figures }] }),
    ...plots.map(frontierChart),
    ...differenceChart(
      `Effects on ${headline}`,
      effects.map((effect) => [shortened(effect.change), effect]),
    ),
    ...(effectNotes.length > 0 ? [paragraphs(effectNotes)] : []),
  ];
}

function comparisonCharts({ headline, metrics, categories }: Comparison): Chart[] {
  const groups = [["All cases", metrics] as const, ...Object.entries(categories).slice(0, mostCategories)];
  const rows = groups.flatMap(([name, own]): PlottedDifference[] => {
    const one = headline === null ? undefined : own[headline];
    return one && one.p !== null ? [[name, one]] : [];
  });
  return differenceChart(`B minus A on ${headline}`, rows);
}

type PlottedDifference = readonly [label: string, Pick<Paired, "difference" | "low" | "high" | "cases" | "rough">];

/** Zero is in the middle, and the ends are round. */
function differenceChart(title: string, rows: readonly PlottedDifference[]): Chart[] {
  if (rows.length === 0) return [];
  const reach = Math.max(1, Math.ceil(10 * Math.max(...rows.flatMap(([, { low, high }]) => [-low, high])))) / 10;
  const figures = rows.map(([, one]) => ({
    errors: 0,
    pending: 0,
    ...one,
    mean: one.difference,
    scale: [-reach, reach] as const,
  }));
  return [intervalChart({ title, labels: rows.map(([label]) => label), panels: [{ figures }] })];
}
