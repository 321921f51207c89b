import type { RunReader } from "../../core/run.ts";
import { type GridColumn, gridOf } from "../../report/csv.ts";
import type { ReportContent } from "../../report/formats.ts";
import { csvLines } from "../../report/writers/csv.ts";
import type { RunMetric } from "../../results/attempts.ts";
import { dialogueTexts } from "../../text/dialogue.ts";
import { type BlindAnswer, blindAnswers, type SampledAnswer } from "./sample.ts";

/** Shown only where some drawn answer has them. */
const context = [
  "reference",
  "criterion",
  "expect_refusal",
  "requirements",
  "retrieved",
  "retrieved_documents",
  "cited_documents",
  "also_said",
] as const;

/** Later lines are indented, so that no message can pass for the next speaker's. */
const conversation: GridColumn<BlindAnswer> = [
  "conversation",
  ({ transcript }) =>
    transcript &&
    Object.entries(dialogueTexts(transcript))
      .map(([speaker, text]) => `${speaker.replace(/_\d+$/, "")}: ${text.replaceAll("\n", "\n    ")}`)
      .join("\n"),
];

/** Drawn answers with an empty `score` and `rater` for people to fill in. */
export async function labelSheet(
  run: RunReader,
  draws: readonly SampledAnswer[],
  ending: ".csv" | ".xlsx",
  metric?: RunMetric,
): Promise<ReportContent> {
  const filled = new Set<string>();
  for (const answer of blindAnswers(run, draws, metric))
    for (const name of ["turn", "transcript", ...context] as const) if (answer[name]) filled.add(name);
  const given = (name: Exclude<keyof BlindAnswer, "transcript" | "whole">): GridColumn<BlindAnswer> => [
    name,
    (answer) => answer[name],
  ];
  const empty = (name: string): GridColumn<BlindAnswer> => [name, () => null];
  const columns = [
    given("id"),
    ...(filled.has("turn") ? [given("turn")] : []),
    ...(filled.has("transcript") ? [conversation] : []),
    given("input"),
    ...context.filter((name) => filled.has(name)).map(given),
    given("answer"),
    empty("score"),
    empty("rater"),
    given("repeat"),
    given("answer_hash"),
  ];
  const grid = gridOf(columns, blindAnswers(run, draws, metric));
  if (ending === ".csv") return csvLines(grid);
  return (await import("../../report/writers/xlsx.ts")).workbookBytes([{ name: "Labels", ...grid }]);
}
