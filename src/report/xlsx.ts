import type { RunReader } from "../core/run.ts";
import { summarise } from "../gates/summarise.ts";
import { type HardCase, hardestCases } from "../results/case-scores.ts";
import type { Figure } from "../results/figure.ts";
import type { PassK } from "../results/pass-k.ts";
import { applied, type Summary, verdictIn } from "../results/summary.ts";
import { caseGrid, type GridColumn, gridOf, storyColumns } from "./csv.ts";
import { describeFailure, plainText, rooms } from "./failure.ts";
import { keyMetrics, shownMetrics } from "./metric-tables.ts";
import * as say from "./phrases.ts";
import { turnGrids } from "./turn-grids.ts";
import type { CellGrid } from "./writers/csv.ts";
import { workbookBytes } from "./writers/xlsx.ts";

const mostHardCases = 50;

export function xlsx(run: RunReader): Promise<Uint8Array> {
  const summary = summarise(run);
  return workbookBytes([
    { name: "Summary", ...metricGrid(summary) },
    { name: "Categories", ...categoryGrid(summary) },
    ...(summary.turns ? [{ name: "By turn", ...turnGrid(summary) }] : []),
    ...(summary.passK && say.showsAllTries(summary)
      ? [{ name: "Repeats", ...gridOf(triesColumns, summary.passK) }]
      : []),
    { name: "Cases", ...caseGrid(run) },
    ...turnGrids(run),
    { name: "Hardest cases", ...hardestGrid(run, summary) },
    { name: "Run", ...factGrid(summary) },
  ]);
}

type MetricFigure = Figure & { readonly metric: string };

const figureColumns: readonly GridColumn<MetricFigure>[] = [
  ["metric", (figure) => figure.metric],
  ["scale", ({ scale }) => scale.join(" to ")],
  ["mean", (figure) => figure.mean],
  ["low (95%)", (figure) => figure.low],
  ["high (95%)", (figure) => figure.high],
  ...(["median", "std", "min", "max", "cases", "scored", "errors", "skipped", "pending"] as const).map(
    (key): GridColumn<Figure> => [key, (figure) => figure[key]],
  ),
  ["note", ({ mean, rough }) => (mean === null ? "no score" : rough ? "rough interval" : null)],
];

function namedFigures(figures: Summary["metrics"]): MetricFigure[] {
  return Object.entries(figures).flatMap(([metric, figure]) => (applied(figure) ? { ...figure, metric } : []));
}

function metricGrid(summary: Summary): CellGrid {
  return gridOf(
    figureColumns,
    shownMetrics(summary).map(([metric, figure]) => ({ ...figure, metric })),
  );
}

function categoryGrid({ categories }: Summary): CellGrid {
  const figures = Object.entries(categories).flatMap(([category, metrics]) =>
    namedFigures(metrics).map((figure) => ({ ...figure, category })),
  );
  return gridOf([["category", (figure) => figure.category], ...figureColumns], figures);
}

function turnGrid({ turns = [] }: Summary): CellGrid {
  const figures = turns.flatMap(({ turn, metrics }) => namedFigures(metrics).map((figure) => ({ ...figure, turn })));
  return gridOf([["turn", (figure) => figure.turn], ...figureColumns], figures);
}

const triesColumns: readonly GridColumn<PassK>[] = [
  ["tries (k)", ({ k }) => k],
  ...(["all", "any"] as const).flatMap((kind): GridColumn<PassK>[] => [
    [kind === "all" ? "all pass (pass^k)" : "any passes (pass@k)", (figure) => figure[kind]],
    [`${kind}: low (95%)`, ({ intervals }) => intervals[kind]?.low],
    [`${kind}: high (95%)`, ({ intervals }) => intervals[kind]?.high],
  ]),
  ["cases", ({ cases }) => cases],
];

function hardestGrid(run: RunReader, summary: Summary): CellGrid {
  const metrics = keyMetrics(summary);
  const columns: GridColumn<HardCase>[] = [
    ["id", ({ worst }) => worst.id],
    ["category", ({ worst }) => worst.category],
    ...metrics.map((name): GridColumn<HardCase> => [name, ({ means }) => means[name]]),
    ["worst repeat", ({ worst }) => worst.repeat],
    ...storyColumns.map(([name, read]): GridColumn<HardCase> => [name, ({ worst }) => read(worst)]),
  ];
  if (summary.turns) columns.push(["what failed", ({ worst }) => plainText(describeFailure(worst, rooms.page))]);
  return gridOf(columns, hardestCases(run, metrics, mostHardCases));
}

function factGrid(summary: Summary): CellGrid {
  const { suite, run, created, gates, notices } = summary;
  const rows = [
    ["Suite", suite],
    ["Run", run],
    ["Started", created],
    ["Size", say.describeSize(summary)],
    ["Status", `${verdictIn(summary)}: ${say.verdictOf(summary)}`],
    ...gates.map((gate) => [
      `Gate ${say.describeGate(gate)}`,
      `${gate.status} at ${say.gateValue(gate, summary)}${gate.reason ? `: ${gate.reason}` : ""}`,
    ]),
    ...say.describeFacts(summary),
    ...say.describeDiagnoses(summary).map((cause) => ["Failures", cause]),
    ...notices.map((notice) => ["Note", notice]),
  ];
  return { head: ["item", "value"], rows };
}
