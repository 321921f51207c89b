import { describePlace } from "../core/errors.ts";
import { textOf } from "../core/json.ts";
import { variantName } from "../core/variant.ts";
import { count, some } from "../core/wording.ts";
import { diagnoses } from "../results/diagnosis.ts";
import type { Status } from "../results/gate-result.ts";
import type { Row } from "../results/rows.ts";
import type { Summary } from "../results/summary.ts";
import { failedCases } from "../results/summary.ts";
import { triesNote, triesTable, turnTable } from "./conversation-tables.ts";
import {
  describeFailure,
  foldedTurns,
  foldFact,
  namesOf,
  openingFacts,
  rooms,
  type Section,
  titleOf,
} from "./failure.ts";
import * as say from "./phrases.ts";
import {
  drawLabelled,
  drawTable,
  inert,
  joinBlocks,
  oneLine,
  pad,
  paint,
  type Screen,
  styleOf,
  widthOf,
  wrap,
} from "./screen.ts";
import { transcriptOf } from "./transcript.ts";

export const marks = {
  passed: { sign: "✓", colour: "green" },
  failed: { sign: "✗", colour: "red" },
  inconclusive: { sign: "?", colour: "yellow" },
} as const satisfies Record<Status, object>;

const most = { failures: 10, errors: 5, errorLines: 12, categories: 30, turns: 6, tries: 4 };

/** A run on one screen. Failures come first, so that the figures and the verdict are what stays in view. */
export function drawSummary(summary: Summary, screen: Screen): string {
  const { suite, run, status, seconds, variant } = summary;
  const metrics = say.metricTable(summary);
  const columns = Math.max(1, Math.floor((screen.width - 50) / 13));
  const categories = say.categoryTable(summary, columns);
  const turns = turnTable(summary, most.turns, columns);
  const tries = triesTable(summary, most.tries);
  const tables = [metrics, categories, turns, tries].filter((table) => table !== undefined);
  const rough = tables.some(({ rows }) => rows.some((row) => row[2]?.startsWith("~")));
  const unlisted = (categories?.rows.length ?? 0) - most.categories;
  const { sign, colour } = marks[status];
  // A baseline that was measured without a gate may record any failure, so nothing is said to have passed.
  const hasVerdict = !("written" in summary && status === "passed" && summary.gates.length === 0);
  return joinBlocks([
    ...drawFailures(summary, screen),
    ...drawErrors(summary, screen),
    [
      `${paint(screen, "bold", oneLine(variant ? `${suite} (${variantName(variant)})` : suite))}  ${oneLine(say.describeSize(summary))} in ${say.duration(seconds)}  ${paint(screen, "dim", `run ${run}`)}`,
    ],
    drawTable(screen, metrics),
    categories && [
      ...drawTable(screen, { ...categories, rows: categories.rows.slice(0, most.categories) }),
      ...(unlisted > 0 ? [`and ${count(unlisted, "more category", "more categories")}`] : []),
    ],
    turns && [...drawTable(screen, turns), ...(turns.note ? [paint(screen, "dim", oneLine(turns.note))] : [])],
    tries && [...drawTable(screen, tries), paint(screen, "dim", triesNote)],
    rough && [paint(screen, "dim", say.roughNote)],
    drawLabelled(screen, [...say.describeFacts(summary), ...causes(summary)]),
    drawGates(summary, screen),
    hasVerdict && [
      `${paint(screen, colour, paint(screen, "bold", `${sign} ${status.toUpperCase()}`))}  ${inert(say.verdictOf(summary))}.`,
    ],
  ]);
}

function causes(summary: Summary): [string, string][] {
  return failedCases(summary) > 0 ? [["Failures", say.describeDiagnoses(summary).join("; ")]] : [];
}

function drawGates(summary: Summary, screen: Screen): string[] {
  const rules = summary.gates.map((gate) => oneLine(say.describeGate(gate)));
  const width = Math.max(...rules.map(widthOf));
  return summary.gates.flatMap((gate, index) => {
    const { sign, colour } = marks[gate.status];
    const line = `${paint(screen, colour, `${sign} ${pad(gate.status, 6)}`)}  ${pad(rules[index] ?? "", width)}  ${say.gateValue(gate, summary)}`;
    return [
      line,
      ...(gate.reason ?? "")
        .split("\n")
        .flatMap((reason) => (reason ? wrap(reason, screen.width - 5) : []))
        .map((text) => `    ${text}`),
    ];
  });
}

function drawFailures(summary: Summary, screen: Screen): string[][] {
  const shown = summary.failures.slice(0, most.failures);
  const rest = failedCases(summary) - shown.length;
  const blocks = shown.map((row) => {
    const where = [row.category, summary.repeats > 1 && `repeat ${row.repeat}`, describePlace(row)]
      .filter(Boolean)
      .join(", ");
    const title = `${paint(screen, "red", `✗ ${oneLine(row.id)}`)}  ${paint(screen, "bold", diagnoses[row.diagnosis ?? "wrong"])}`;
    return [
      `${title}  ${paint(screen, "dim", oneLine(where))}`,
      ...describeFailure(row, rooms.screen).flatMap((section) => drawSection(section, screen)),
      ...(row.turns ? drawConversation(row, screen) : []),
    ];
  });
  return rest > 0
    ? [...blocks, [`${count(rest, "more failed case")}: \`bareme report ${summary.run} --format md\` lists them all.`]]
    : blocks;
}

function drawSection({ title, facts }: Section, screen: Screen): string[] {
  if (title === undefined) return drawLabelled(screen, facts, 2, 3);
  return [`  ${paint(screen, styleOf(title, "bold"), title)}`, ...drawLabelled(screen, facts, 4, 3)];
}

/** A line for each turn near what failed. */
function drawConversation(row: Row, screen: Screen, title = "transcript"): string[] {
  const fitted = (text: string, share: number): string =>
    wrap(text, Math.floor((screen.width - 20) * share), 1).join("");
  const transcript = transcriptOf(row);
  const turns = foldedTurns(transcript, rooms.screen).map((turn): [string, string] => {
    if (Array.isArray(turn)) return foldFact(turn);
    const { input, answer } = turn.result;
    const calls = turn.calls.length > 0 ? `[${fitted(namesOf(turn.calls), 0.4)}] ` : "";
    return [titleOf(turn), `${fitted(textOf(input), 0.4)} → ${calls}${fitted(textOf(answer), 1) || "(empty)"}`];
  });
  if (row.unanswered !== undefined) turns.push([`! turn ${transcript.turns.length + 1}`, textOf(row.unanswered)]);
  const facts = [...openingFacts(row, rooms.screen), ...turns];
  if (facts.length === 0) return [];
  return [
    `  ${paint(screen, "bold", title)}`,
    ...drawLabelled(screen, facts, 4, 1),
    ...(row.cutShort ? [`    ${paint(screen, "yellow", say.cutShortNote)}`] : []),
  ];
}

function drawErrors({ errors, otherErrors = 0, run }: Summary, screen: Screen): string[][] {
  const blocks = errors.slice(0, most.errors).map(({ step, message, count: times, cases, ids, row }) => {
    const [first = "", ...others] = message.trim().split("\n");
    // The end of a traceback says the most.
    const lines =
      others.length > most.errorLines ? [first, "…", ...others.slice(-most.errorLines)] : [first, ...others];
    const title = `${paint(screen, "yellow", `! ${oneLine(say.describeStep(step))}`)}  ${paint(screen, "bold", count(times, "error"))}  ${paint(screen, "dim", oneLine(some(ids, cases)))}`;
    return [
      title,
      ...lines.flatMap((line) => wrap(line, screen.width - 3, 6)).map((line) => `  ${line}`),
      ...(row ? drawConversation(row, screen, times > 1 ? `transcript of ${oneLine(row.id)}` : undefined) : []),
    ];
  });
  const rest = errors.slice(most.errors).reduce((sum, group) => sum + group.count, otherErrors);
  return rest > 0
    ? [...blocks, [`${count(rest, "more error")}: \`bareme report ${run} --format md\` lists them all.`]]
    : blocks;
}
