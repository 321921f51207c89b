import { describePlace } from "../core/errors.ts";
import type { RunReader } from "../core/run.ts";
import { clip, count } from "../core/wording.ts";
import { summarise } from "../gates/summarise.ts";
import { diagnoses } from "../results/diagnosis.ts";
import { type Row, rowsOf } from "../results/rows.ts";
import type { Summary } from "../results/summary.ts";
import { triesNote, triesTable, turnTable } from "./conversation-tables.ts";
import { describeFailure, describeTranscript, type Room, rooms, type Section } from "./failure.ts";
import { type NextStep, nextSteps } from "./next-step.ts";
import * as say from "./phrases.ts";
import { inert, oneLine } from "./screen.ts";
import { marks } from "./terminal.ts";

const longestQuote = 2000;
const mostTurns = 20;

/** Text that stays text in Markdown: no markup, link, image, mention, formula or HTML, and one line. */
export function escapeMarkdown(text: string): string {
  return oneLine(text)
    .replace(
      /[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-](?=\s|#)|(?<=^\d+)[.)](?=\s)|:(?=\/\/)|(?<=\bwww)\./giu,
      "\\$&",
    )
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("@", "&#64;");
}

/** The first `textColumns` go to the left, and the figures after them to the right. */
export function markdownTable({ head, rows }: say.Table, textColumns = 1): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;
  const rule = head.map((_, column) => (column < textColumns ? "---" : "--:"));
  return `${line(head.map(escapeMarkdown))}${line(rule)}${rows.map((row) => line(row.map(escapeMarkdown))).join("")}\n`;
}

export function labelledList(items: readonly (readonly [string, string])[], longest = longestQuote): string {
  const line = ([label, text]: readonly [string, string]): string =>
    `${label ? `- **${escapeMarkdown(label)}:**` : "  -"} ${escapeMarkdown(clip(text, longest))}\n`;
  return items.length > 0 ? `${items.map(line).join("")}\n` : "";
}

/** A run's verdict and figures, without its cases. */
export function* markdownSummary(summary: Summary, steps: readonly NextStep[] = []): Generator<string> {
  const { suite, run, status, gates, notices } = summary;
  yield `# ${escapeMarkdown(suite)}: ${marks[status].sign} ${status}\n\n`;
  yield `${escapeMarkdown(`Run ${run}, ${say.describeSize(summary)}: ${say.verdictOf(summary)}.`)}\n\n`;
  for (const { purpose, command } of steps)
    yield `${escapeMarkdown(purpose)}:\n\n    ${inert(command).replaceAll("\n", "\n    ")}\n\n`;
  if (gates.length > 0) {
    const rows = gates.map((gate) => [
      `${marks[gate.status].sign} ${gate.status}`,
      say.describeGate(gate),
      say.gateValue(gate, summary),
      gate.reason ?? "",
    ]);
    yield `## Gates\n\n${markdownTable({ head: ["Result", "Gate", "Value", "Note"], rows }, 4)}`;
  }
  yield `## Metrics\n\n${markdownTable(say.metricTable(summary))}`;
  const categories = say.categoryTable(summary);
  if (categories) yield `## Categories\n\n${markdownTable(categories)}`;
  const turns = turnTable(summary, mostTurns);
  if (turns) yield `## Turns\n\n${markdownTable(turns)}${turns.note ? `${escapeMarkdown(turns.note)}\n\n` : ""}`;
  const tries = triesTable(summary);
  if (tries) yield `## Repeats\n\n${markdownTable(tries)}${escapeMarkdown(triesNote)}\n\n`;
  yield `${escapeMarkdown(say.roughNote)}\n\n`;
  yield labelledList([...say.describeFacts(summary), ...notices.map((notice) => ["Note", notice] as const)]);
  const causes = say.describeDiagnoses(summary);
  if (causes.length > 0) yield `## Failures\n\n${causes.map((cause) => `- ${cause}\n`).join("")}\n`;
}

function markdownSections(sections: readonly Section[], longest?: number): string {
  return sections
    .map(({ title, facts }) => `${title ? `**${escapeMarkdown(title)}**\n\n` : ""}${labelledList(facts, longest)}`)
    .join("");
}

/** What failed, and then a conversation's transcript, folded. */
export function markdownFailure(row: Row, repeats: number, room: Room = rooms.page): string {
  const title = `${row.id}${repeats > 1 ? `, repeat ${row.repeat}` : ""}: ${diagnoses[row.diagnosis ?? "wrong"]}`;
  const where = [row.category, describePlace(row)].filter(Boolean).join(", ");
  const head = `### ${escapeMarkdown(title)}\n\n`;
  const sections = describeFailure(row, room);
  if (row.turns === undefined) return head + labelledList([["case", where], ...sections.flatMap(({ facts }) => facts)]);
  const label = `Transcript: ${count(row.turns.length, "turn")}${row.cutShort ? `, ${say.cutShortNote}` : ""}`;
  const transcript = markdownSections(describeTranscript(row, room), room.value * 2);
  return `${head}${escapeMarkdown(where)}\n\n${markdownSections(sections)}<details><summary>${label}</summary>\n\n${transcript}</details>\n\n`;
}

export function* markdown(run: RunReader): Generator<string> {
  const summary = summarise(run);
  yield* markdownSummary(summary, nextSteps(run, summary));
  for (const row of rowsOf(run)) if (row.diagnosis) yield markdownFailure(row, run.info.plan.repeats);
}
