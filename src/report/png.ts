import type { RunReader } from "../core/run.ts";
import { grouped } from "../core/wording.ts";
import { summarise } from "../gates/summarise.ts";
import { metricsOf, type RunMetric } from "../results/attempts.ts";
import { scoreColumns } from "../results/case-scores.ts";
import { correlationsOf } from "../results/correlation.ts";
import type { Figure } from "../results/figure.ts";
import { applied, type Summary, verdictIn } from "../results/summary.ts";
import { banner, type Chart } from "./charts/chart.ts";
import { distributionChart } from "./charts/distributions.ts";
import { heatmapChart } from "./charts/heatmap.ts";
import { intervalChart } from "./charts/intervals.ts";
import * as say from "./phrases.ts";
import { pngBytes } from "./writers/png.ts";

type PlottedMetric = RunMetric & { readonly figure: Figure };

const most = { categories: 60, correlated: 16 };
/** Two cases always lie on a line. */
const fewestCorrelated = 3;

/** Every plot in one image, under the run's name and verdict. */
export function png(run: RunReader, notify: (message: string) => void): Uint8Array {
  const summary = summarise(run);
  const unreviewed = summary.unreviewed > 0 ? ` (${grouped(summary.unreviewed)} that nobody has reviewed)` : "";
  const head = banner(
    { title: `${summary.suite}: ${verdictIn(summary)}` },
    `Run ${summary.run}, ${say.describeSize(summary)}${unreviewed}: ${say.verdictOf(summary)}.`,
  );
  return pngBytes([head, ...plotsOf(run, summary).values()], notify);
}

/** An image for each plot, by the name of its file. */
export function pngFiles(run: RunReader, notify: (message: string) => void): Map<string, Uint8Array> {
  const warnings = new Set<string>();
  const plots = [...plotsOf(run, summarise(run))];
  const files = new Map(plots.map(([name, chart]) => [`${name}.png`, pngBytes([chart], (text) => warnings.add(text))]));
  for (const warning of warnings) notify(warning);
  return files;
}

/** The plots that make sense for a run. */
function plotsOf(run: RunReader, summary: Summary): Map<string, Chart> {
  const metrics = metricsOf(run.info)
    .map((metric) => ({ ...metric, figure: summary.metrics[metric.name] as Figure }))
    .filter(({ figure }) => applied(figure));
  if (metrics.length === 0)
    return new Map([["rates", banner({ title: "No score" }, "No metric applies to these cases.")]]);
  const grading = metrics.filter(({ neutral }) => !neutral);
  const plots = Object.entries({
    rates: rates(metrics.filter(({ kind }) => kind === "rate")),
    score_distributions: distributions(metrics.filter(({ kind }) => kind === "score")),
    categories: categories(summary, grading),
    correlation_heatmap: correlations(run, grading),
  });
  return new Map(plots.filter((plot): plot is [string, Chart] => plot[1] !== undefined));
}

function rates(metrics: readonly PlottedMetric[]): Chart | undefined {
  if (metrics.length === 0) return undefined;
  const panels = [{ figures: metrics.map(({ figure }) => figure) }];
  return intervalChart({ title: "Rates", labels: metrics.map(({ name }) => name), panels });
}

function distributions(metrics: readonly PlottedMetric[]): Chart | undefined {
  if (metrics.length === 0) return undefined;
  const figures = Object.fromEntries(metrics.map(({ name, figure }) => [name, figure]));
  return distributionChart({ title: "Score distributions", figures });
}

const isJudged = ({ scorer }: RunMetric): boolean => scorer !== undefined && scorer.models.length > 0;

/** The headline metric, the best category first, and beside it the first judge's score. */
function categories(summary: Summary, metrics: readonly PlottedMetric[]): Chart | undefined {
  const [headline, ...others] = metrics;
  const all = Object.entries(summary.categories);
  if (!headline || headline.figure.mean === null || all.length === 0) return undefined;
  const judged = others.find((metric) => isJudged(metric) && metric.kind === "score" && !metric.name.includes("."));
  const rank = ([, figures]: (typeof all)[number]): number => figures[headline.name]?.mean ?? Number.MAX_VALUE;
  const lowest = all.sort((a, b) => rank(a) - rank(b)).slice(0, most.categories);
  const scored = lowest.filter((category) => rank(category) < Number.MAX_VALUE);
  const rows = [...scored.sort((a, b) => rank(b) - rank(a)), ...lowest.slice(scored.length)];
  return intervalChart({
    title: rows.length < all.length ? `The ${rows.length} lowest of ${grouped(all.length)} categories` : "Categories",
    labels: rows.map(([name]) => name),
    panels: (judged ? [headline, judged] : [headline]).map(({ name }) => ({
      name,
      figures: rows.map(([, figures]) => figures[name] as Figure),
    })),
  });
}

/** Of the judges' criteria, or else of whatever varies. `pass` is made of the others, so it would say nothing. */
function correlations(run: RunReader, metrics: readonly PlottedMetric[]): Chart | undefined {
  const enough = metrics.filter(({ scorer, figure }) => scorer && figure.cases >= fewestCorrelated);
  const varies = ({ figure }: PlottedMetric): boolean => figure.min !== figure.max;
  const criteria = enough.filter((metric) => isJudged(metric) && /\.(?!strict$|lenient$|invented$)/.test(metric.name));
  const chosen = criteria.filter(varies).length > 1 ? criteria : enough.filter(varies);
  if (chosen.length < 2) return undefined;
  const names = chosen.slice(0, most.correlated).map(({ name }) => name);
  const part = names.length < chosen.length ? `the first ${names.length} ` : "";
  const found = correlationsOf(scoreColumns(run, names));
  const [judge, other] = new Set(chosen.map(({ scorer }) => scorer?.name));
  if (chosen !== criteria || other) return heatmapChart({ title: `Correlation of ${part}metrics`, ...found });
  const keys = names.map((name) => name.replace(`${judge}.`, ""));
  return heatmapChart({ title: `Correlation of ${part}criteria (${judge})`, ...found, names: keys });
}
