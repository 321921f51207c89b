import type { Agreement, ThresholdGate } from "../../core/gate.ts";
import { count } from "../../core/wording.ts";
import { escapeMarkdown, markdownTable } from "../../report/markdown.ts";
import type { Table } from "../../report/metric-tables.ts";
import * as say from "../../report/phrases.ts";
import type { Summary } from "../../results/summary.ts";
import type { Overview } from "./overview.ts";

export interface JudgeRecord {
  readonly name: string;
  readonly models: readonly string[];
  readonly agreement?: Agreement;
}

const mostUnstable = 100;

/** What stands around the figures in a new `BASELINE.md`. It is the team's to edit from then on. */
export const baselineFrame = {
  before: "# Baseline",
  after: `## Updating the golden set

1. Give a new case a new id, and keep the id of a case that you correct.
2. Have a second person review its reference, and update the counts under \`verify\` in the suite.
3. Run \`bareme verify\`, then \`bareme baseline\`, on the suite. Until then, a new or edited case must pass.
4. Commit the cases, \`baseline.json\` and this file together, apart from any change to the assistant, and say why.

Measure the baseline again after an improvement or a change of judge or of simulated user. It takes \`--accept\` to record a regression.`,
};

/** The part of `BASELINE.md` that each measurement rewrites. */
export function baselinePage(
  summary: Summary,
  overview: Overview,
  judges: readonly JudgeRecord[],
  file: string,
): string {
  const { suite, cases, repeats, created, run, models } = summary;
  const target = models.target ? ` The target answered as ${models.target.join(", ")}.` : "";
  const sections = [
    escapeMarkdown(
      `${suite}: ${count(cases, "case")}, ${count(repeats, "run")}, measured on ${created.slice(0, 10)} (${run}).${target}`,
    ),
    "## Runs",
    markdownTable(runTable(summary, overview)).trim(),
    ...aboutConversations(overview),
    "## Unstable cases",
    unstableCases(summary, overview),
    "## Suggested thresholds",
    "The baseline gate catches a broken case or a real drop. The floors under it only stop a slow slide, so they are loose.",
    [
      "```yaml",
      "gates:",
      `  - { baseline: ${inYaml(file)} }`,
      ...overview.suggested.map((gate) => `  - ${gateInYaml(gate)}`),
      "```",
    ].join("\n"),
    "## Judge",
    judges.map((judge) => `- ${escapeMarkdown(describeJudge(judge, summary))}`).join("\n") ||
      "The suite has no judge: code computes every score.",
  ];
  return sections.join("\n\n");
}

function runTable({ metrics, categories, latency }: Summary, { columns, runs }: Overview): Table {
  const figures = columns.map(
    ({ metric, category }) => (category === undefined ? metrics : categories[category])?.[metric],
  );
  const names: Readonly<Record<string, string>> = { pass: "Pass rate", recall: "Mean recall" };
  return {
    head: ["Run", ...columns.map(({ metric, category }) => category ?? names[metric] ?? metric), "p95 latency"],
    rows: [
      ...runs.map(({ means, p95 }, index) => [
        `${index + 1}`,
        ...means.map((mean, column) => say.number(mean, figures[column]?.scale)),
        say.duration(p95),
      ]),
      ["All", ...figures.map((figure) => say.number(figure?.mean, figure?.scale)), say.duration(latency.p95)],
      ["95% interval", ...figures.map((figure) => (figure ? say.interval(figure) : say.none)), ""],
    ],
  };
}

function aboutConversations({ conversations, played, user }: Overview): string[] {
  if (conversations === 0) return [];
  const player = played.size > 0 ? ` The simulated user, in ${count(played.size, "case")}, was ${user}.` : "";
  const text = `A conversation (${conversations} here) is one case: it passes when every turn does, and its other figures are means over its turns.`;
  return [escapeMarkdown(text + player)];
}

function unstableCases({ variations, repeats }: Summary, { played }: Overview): string {
  if (variations.length === 0)
    return repeats > 1 ? "None: every case got the same result in each run." : "One run cannot show any.";
  const causes = { answer: "the answer", judge: "the judge", both: "both" };
  const rows = variations
    .slice(0, mostUnstable)
    .map(({ id, metric, scores, cause }) => [
      id,
      metric === "pass"
        ? `passed ${scores.filter(Boolean).length} of ${scores.length}`
        : `${metric}: ${scores.map((score) => Number(score.toFixed(2))).join(", ")}`,
      played.has(id) && cause === "answer" ? "the answer or the simulated user" : causes[cause],
    ]);
  const rest = variations.length - rows.length;
  return (
    markdownTable({ head: ["Case", "Results", "What varied"], rows }, 3).trim() +
    (rest > 0 ? `\n\nThe baseline file lists ${rest} more.` : "")
  );
}

function describeJudge({ name, models, agreement }: JudgeRecord, summary: Summary): string {
  const versions = summary.models[name];
  const model = `${name}: ${models.join(", ")}${versions ? `, which answered as ${versions.join(", ")}` : ""}.`;
  if (agreement === undefined) return `${model} Its agreement with people has not been measured: see bareme calibrate.`;
  const { labelled, kappa, low, high } = agreement;
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  const figures = `95% interval ${percent(low)} to ${percent(high)}${kappa === null ? "" : `, kappa ${kappa.toFixed(2)}`}`;
  return `${model} It agrees with people on ${percent(agreement.agreement)} of ${count(labelled, "labelled case")} (${figures}).`;
}

const inYaml = (text: string): string => (/^\p{L}[\p{L}\p{N}_./-]*$/u.test(text) ? text : JSON.stringify(text));

function gateInYaml({ metric, where, min, max }: ThresholdGate): string {
  const scope = where && `where: { category: ${inYaml(String(where.category))} }`;
  return `{ ${[`metric: ${inYaml(metric)}`, scope, min === undefined ? `max: ${max}` : `min: ${min}`].filter(Boolean).join(", ")} }`;
}
