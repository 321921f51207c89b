import { textOf } from "../../core/json.ts";
import { type GridColumn, gridOf } from "../../report/csv.ts";
import { type Cell, type CellGrid, csvLines } from "../../report/writers/csv.ts";
import type { NamedGrid } from "../../report/writers/xlsx.ts";
import type { Comparison, Difference } from "./comparison.ts";
import type { Leaderboard, LeaderboardEntry } from "./leaderboard.ts";
import { describeLead, describeStatus } from "./leaderboard-phrases.ts";
import { type CompareResult, documentOf, isLeaderboard } from "./report-document.ts";

/** A row for each run of a leaderboard, or for each metric and category of two runs. */
export function csv(result: CompareResult): Iterable<string> {
  return csvLines(gridsOf(result)[0] as CellGrid);
}

export async function xlsx(result: CompareResult): Promise<Uint8Array> {
  const { workbookBytes } = await import("../../report/writers/xlsx.ts");
  const { title, sentences, sections, facts } = documentOf(result);
  const notes = sections.flatMap((section) => section.notes.map((note) => [section.title, note]));
  const rows = [["Compared", title], ...sentences.map((sentence) => ["Verdict", sentence]), ...facts, ...notes];
  return workbookBytes([{ name: "Verdict", head: ["item", "value"], rows }, ...gridsOf(result)]);
}

function gridsOf(result: CompareResult): NamedGrid[] {
  return isLeaderboard(result) ? leaderboardGrids(result) : comparisonGrids(result);
}

function named<Item extends Partial<Record<Key, Cell>>, Key extends string>(...keys: Key[]): GridColumn<Item>[] {
  return keys.map((key) => [key, (item) => item[key]]);
}

function leaderboardGrids(board: Leaderboard): NamedGrid[] {
  const { leaderboard, headline, effects, recommendation, notComparable } = board;
  const factors = [...new Set(leaderboard.flatMap(({ variant }) => Object.keys(variant ?? {})))];
  const columns: GridColumn<LeaderboardEntry>[] = [
    ["rank", ({ rank }) => rank],
    ["best rank", ({ ranks }) => ranks?.[0]],
    ["worst rank", ({ ranks }) => ranks?.[1]],
    ["label", ({ label }) => label],
    ["run", ({ run }) => run],
    ["status", ({ status }) => status],
    [
      "advice",
      ({ run }) => (run === recommendation.ship ? "ship" : recommendation.leaders.includes(run) ? "leader" : null),
    ],
    ["metric", () => headline],
    ["mean", ({ mean }) => mean],
    ["low (95%)", ({ low }) => low],
    ["high (95%)", ({ high }) => high],
    ["asked", ({ asked, cases }) => asked ?? cases],
    ["errors", ({ errors }) => errors],
    ["unfinished", ({ unfinished }) => unfinished],
    ["against next", describeLead],
    ["lead", ({ lead }) => lead?.difference],
    ["adjusted p", ({ lead }) => lead?.adjustedP],
    ["cost of 1,000 answers", ({ costPerAnswer }) => costPerAnswer && costPerAnswer * 1000],
    ["latency", ({ latency }) => latency],
    ["latency p95", ({ latencyP95 }) => latencyP95],
    ["unbeaten", ({ frontier }) => frontier.overall],
    [
      "note",
      (entry) =>
        notComparable
          ? `not comparable: ${notComparable.reason}`
          : entry.status === "passed"
            ? null
            : describeStatus(entry),
    ],
    ...factors.map(
      (factor): GridColumn<LeaderboardEntry> => [
        factor,
        ({ variant }) => (typeof variant?.[factor] === "object" ? textOf(variant[factor]) : variant?.[factor]),
      ],
    ),
  ];
  const gates = leaderboard.flatMap(({ label, gates }) => gates.map((gate) => ({ label, ...gate })));
  const effectRows = effects.map(({ interactions, ...effect }) => ({
    ...effect,
    "depends on": interactions.map(({ factor }) => factor).join(", "),
  }));
  const effectColumns = named(
    "factor",
    "from",
    "to",
    "difference",
    "low",
    "high",
    "p",
    "adjustedP",
    "cases",
    "missing",
    "depends on",
  );
  return [
    { name: "Leaderboard", ...gridOf(columns, leaderboard) },
    ...(effects.length > 0 ? [{ name: "Effects", ...gridOf(effectColumns, effectRows) }] : []),
    ...(gates.length > 0
      ? [{ name: "Gates", ...gridOf(named("label", "rule", "value", "status", "reason"), gates) }]
      : []),
  ];
}

function comparisonGrids({ metrics, categories, moves }: Comparison): NamedGrid[] {
  const rowOf = (category: string | null, metric: string, one: Difference): Record<string, Cell> => {
    const { a, b, difference, low, high, p, adjustedP, cases, errors } = one;
    const note = one.scorerChanged ? "not comparable" : null;
    return { category, metric, a, b, difference, low, high, p, adjustedP, cases, errors, note };
  };
  const rows = [[null, metrics] as const, ...Object.entries(categories)].flatMap(([category, own]) =>
    Object.entries(own).map(([metric, one]) => rowOf(category, metric, one)),
  );
  const columns = named(
    "metric",
    "category",
    "a",
    "b",
    "difference",
    "low",
    "high",
    "p",
    "adjustedP",
    "cases",
    "errors",
    "note",
  );
  return [
    { name: "Differences", ...gridOf(columns, rows) },
    { name: "Cases that changed", ...gridOf(named("id", "category", "a", "b", "reason"), moves) },
  ];
}
