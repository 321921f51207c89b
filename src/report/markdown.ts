import { describePlace } from "../core/errors.ts";
import { clip, count } from "../core/wording.ts";
import { diagnoses } from "../results/diagnosis.ts";
import type { ReviewedRow } from "../results/reviewed-rows.ts";
import type { Row } from "../results/rows.ts";
import { describeCase } from "./change.ts";
import { describeFailure, describeTranscript, type Room, rooms, type Section } from "./failure.ts";
import type { Table } from "./metric-tables.ts";
import * as say from "./phrases.ts";
import { inert, oneLine } from "./screen.ts";

const longestQuote = 2000;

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
export function markdownTable({ head, rows }: Table, textColumns = 1): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;
  const rule = head.map((_, column) => (column < textColumns ? "---" : "--:"));
  return `${line(head.map(escapeMarkdown))}${line(rule)}${rows.map((row) => line(row.map(escapeMarkdown))).join("")}\n`;
}

/** A command to copy. Its fence is longer than any run of backticks in it. */
export function codeBlock(command: string): string {
  const fence = "`".repeat(Math.max(2, ...(command.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}sh\n${inert(command)}\n${fence}\n\n`;
}

export function labelledList(items: readonly (readonly [string, string])[], longest = longestQuote): string {
  const line = ([label, text]: readonly [string, string]): string =>
    `${label ? `- **${escapeMarkdown(label)}:**` : "  -"} ${escapeMarkdown(clip(text, longest))}\n`;
  return items.length > 0 ? `${items.map(line).join("")}\n` : "";
}

function markdownSections(sections: readonly Section[], longest?: number): string {
  return sections
    .map(({ title, facts }) => `${title ? `**${escapeMarkdown(title)}**\n\n` : ""}${labelledList(facts, longest)}`)
    .join("");
}

/** What failed, and then a conversation's transcript, folded. */
export function markdownFailure(row: Row & Partial<ReviewedRow>, repeats: number, room: Room = rooms.page): string {
  const fault = row.change ? describeCase(row.change) : diagnoses[row.diagnosis ?? "wrong"];
  const title = `${row.id}${repeats > 1 || row.repeat > 1 ? `, repeat ${row.repeat}` : ""}: ${fault}`;
  const from = row.earlier && `the earlier answer is from run ${row.earlier.run}`;
  const where = [row.category, describePlace(row), from].filter(Boolean).join(", ");
  const head = `### ${escapeMarkdown(title)}\n\n`;
  const sections = describeFailure(row, room);
  if (row.turns === undefined) return head + labelledList([["case", where], ...sections.flatMap(({ facts }) => facts)]);
  const label = `Transcript: ${count(row.turns.length, "turn")}${row.cutShort ? `, ${say.cutShortNote}` : ""}`;
  const transcript = markdownSections(describeTranscript(row, room), room.value * 2);
  return `${head}${escapeMarkdown(where)}\n\n${markdownSections(sections)}<details><summary>${label}</summary>\n\n${transcript}</details>\n\n`;
}
