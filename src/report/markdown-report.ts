import type { RunReader } from "../core/run.ts";
import { clip, count, grouped } from "../core/wording.ts";
import { summarise } from "../gates/summarise.ts";
import type { ChangedCase } from "../results/change.ts";
import { allReviewedRows, type ReviewedRow } from "../results/reviewed-rows.ts";
import { type Summary, verdictIn } from "../results/summary.ts";
import { casesOfKind, describeChange, describeFix, describeKnown, isNews, lockCommand, lockIntro } from "./change.ts";
import { triesNote, triesTable, turnTable } from "./conversation-tables.ts";
import { codeBlock, escapeMarkdown, labelledList, markdownFailure, markdownTable } from "./markdown.ts";
import { categoryTable, leadMetrics, metricNotes, metricTable, roughNote, shownMetrics } from "./metric-tables.ts";
import { type NextStep, nextSteps } from "./next-step.ts";
import * as say from "./phrases.ts";
import { marks } from "./terminal.ts";

/** `leading` cases come before the gates and the figures, which more of them would bury. */
const most = { leading: 10, lines: 50, turns: 20 };

const paragraph = (text: string): string => `${escapeMarkdown(text)}\n\n`;
const opening = (label: string): string => `<details><summary>${label}</summary>\n\n`;
const closing = "</details>\n\n";

/** A run for a reviewer: the change, what blocks, the gates and figures, and last what was failing already. */
export function* markdownReport(
  summary: Summary,
  rows: Iterator<ReviewedRow>,
  failure: (row: ReviewedRow) => string,
  steps: readonly NextStep[] = [],
): Generator<string> {
  let next = rows.next();
  let shown = 0;
  /** The next rows, for as long as they are `wanted`. */
  function* section(head: string, wanted: (row: ReviewedRow) => boolean, foot = ""): Generator<string> {
    if (next.done || !wanted(next.value)) return;
    yield head;
    for (; !next.done && wanted(next.value); next = rows.next()) {
      yield failure(next.value);
      shown++;
    }
    yield foot;
  }
  yield* heading(summary);
  for (const { purpose, command } of steps) yield paragraph(`${purpose}:`) + codeBlock(command);
  yield* section("## Regressed\n\n", ({ change }) => change.kind === "regressed" && shown < most.leading);
  yield* section("## Blocking\n\n", ({ blocks, change }) => blocks && change.kind !== "error" && shown < most.leading);
  yield* errors(summary);
  yield* fixed(summary);
  yield* gates(summary);
  yield* figures(summary);
  const causes = say.describeDiagnoses(summary).map((cause) => `- ${cause}\n`);
  if (causes.length > 0) yield `## Causes\n\n${causes.join("")}\n`;
  yield* section(`## ${shown > 0 ? "Other failures" : "Failures"}\n\n`, isNews);
  yield* list("Known", casesOfKind(summary, "known"), (one) => describeKnown(one, summary));
  yield* section(opening("Their answers"), () => true, closing);
}

function* heading(summary: Summary): Generator<string> {
  const [verdict, change] = [verdictIn(summary), describeChange(summary)];
  yield `# ${escapeMarkdown(summary.suite)}: ${marks[verdict].sign} ${verdict}\n\n`;
  if (change) yield `**${escapeMarkdown(change)}**\n\n`;
  yield paragraph(`Run ${summary.run}, ${say.describeSize(summary)}: ${say.verdictOf(summary)}.`);
}

function* list(
  title: string,
  cases: readonly ChangedCase[],
  describe: (one: ChangedCase) => string,
): Generator<string> {
  if (cases.length === 0) return;
  yield `## ${title}\n\n${labelledList(cases.slice(0, most.lines).map((one) => [one.id, describe(one)]))}`;
  if (cases.length > most.lines) yield paragraph(`And ${grouped(cases.length - most.lines)} more.`);
}

function* fixed(summary: Summary): Generator<string> {
  const command = lockCommand(summary);
  yield* list("Fixed", casesOfKind(summary, "fixed"), describeFix);
  if (command) yield `${lockIntro}:\n\n${codeBlock(command)}`;
}

function* gates(summary: Summary): Generator<string> {
  const rows = summary.gates.map((gate) => [
    `${marks[gate.status].sign} ${gate.status}`,
    say.describeGate(gate),
    say.gateValue(gate, summary),
    gate.reason?.replaceAll("\n", "; ") ?? "",
  ]);
  if (rows.length > 0) yield `## Gates\n\n${markdownTable({ head: ["Result", "Gate", "Value", "Note"], rows }, 4)}`;
}

function* figures(summary: Summary): Generator<string> {
  const metrics = (names: readonly string[]): string =>
    markdownTable(metricTable(summary, names)) + metricNotes(names).map(paragraph).join("");
  const lead = leadMetrics(summary);
  const others = shownMetrics(summary).flatMap(([name]) => (lead.includes(name) ? [] : name));
  yield `## Metrics\n\n${metrics(lead)}`;
  if (others.length > 0) yield opening(count(others.length, "more metric")) + metrics(others) + closing;
  const categories = categoryTable(summary, lead);
  if (categories) yield `## Categories\n\n${markdownTable(categories)}`;
  const turns = turnTable(summary, most.turns);
  if (turns) yield `## Turns\n\n${markdownTable(turns)}${turns.note ? paragraph(turns.note) : ""}`;
  const tries = triesTable(summary);
  if (tries) yield `## Repeats\n\n${markdownTable(tries)}${paragraph(triesNote)}`;
  yield paragraph(roughNote);
  yield labelledList([...say.describeFacts(summary), ...summary.notices.map((notice) => ["Note", notice] as const)]);
}

function* errors({ errors, otherErrors }: Summary): Generator<string> {
  const lines = errors.map(
    ({ step, message, count: times }) =>
      `- ${escapeMarkdown(`${say.describeStep(step)}, ${count(times, "error")}: ${clip(message, 500)}`)}\n`,
  );
  if (otherErrors) lines.push(`- and ${count(otherErrors, "error")} of other kinds\n`);
  if (lines.length > 0) yield `## Errors\n\n${lines.join("")}\n`;
}

export function markdown(run: RunReader): Generator<string> {
  const summary = summarise(run);
  const rows = allReviewedRows(run, summary.change);
  return markdownReport(summary, rows, (row) => markdownFailure(row, summary.repeats), nextSteps(run, summary));
}
