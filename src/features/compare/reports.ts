import type { ReportContent, ReportFormat } from "../../report/formats.ts";
import { codeBlock, escapeMarkdown, labelledList, markdownTable } from "../../report/markdown.ts";
import type { NextStep } from "../../report/next-step.ts";
import { inert } from "../../report/screen.ts";
import { type CompareResult, documentOf, isLeaderboard } from "./report-document.ts";

type CompareRenderer = (
  result: CompareResult,
  notify: (message: string) => void,
  steps: readonly NextStep[],
) => ReportContent | Promise<ReportContent>;

const renderers: Record<ReportFormat, CompareRenderer> = {
  json: (result) => [`${JSON.stringify(result, null, 2)}\n`],
  jsonl: (result) =>
    (isLeaderboard(result) ? result.leaderboard : result.moves).map((one) => `${JSON.stringify(one)}\n`),
  md: (result, _, steps) => compareMarkdown(result, steps),
  csv: async (result) => (await import("./sheets.ts")).csv(result),
  xlsx: async (result) => (await import("./sheets.ts")).xlsx(result),
  junit: async (result) => (await import("./junit.ts")).junit(result),
  png: async (result, notify) => (await import("./png.ts")).png(result, notify),
  html: async (result, _, steps) => (await import("./html.ts")).html(result, steps),
};

/** A leaderboard, or a comparison of two runs, in any of the report formats. */
export async function renderCompared(
  format: ReportFormat,
  result: CompareResult,
  notify: (message: string) => void,
  steps: readonly NextStep[] = [],
): Promise<ReportContent> {
  return renderers[format](result, notify, steps);
}

/** In blocks, the verdict first, so that a job summary can keep as many as fit. */
export function compareMarkdown(result: CompareResult, steps: readonly NextStep[] = []): string[] {
  const { title, sentences, sections, facts } = documentOf(result);
  const paragraph = (text: string): string => `${escapeMarkdown(text)}\n\n`;
  return [
    `# ${paragraph(title)}`,
    ...sentences.map((sentence, index) =>
      index === 0 ? `**${escapeMarkdown(sentence)}**\n\n` : `${withCode(sentence)}\n\n`,
    ),
    ...steps.map(({ purpose, command }) => paragraph(`${purpose}:`) + codeBlock(command)),
    ...sections.flatMap(({ title, table, textColumns, notes }) => [
      `## ${paragraph(title)}${markdownTable(table, textColumns)}`,
      ...notes.map(paragraph),
    ]),
    labelledList(facts),
  ];
}

/** A sentence whose `commands` can be copied as they stand. */
function withCode(sentence: string): string {
  return sentence
    .split(/(?<= |^)(`[^`\n]+`)(?=[ ,.])/)
    .map((part, index) => (index % 2 === 1 ? inert(part) : part.replace(/\S(.*\S)?/s, escapeMarkdown)))
    .join("");
}
