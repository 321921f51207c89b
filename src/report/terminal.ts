import { describePlace } from "../core/errors.ts";
import { textOf } from "../core/json.ts";
import { variantName } from "../core/variant.ts";
import { count, grouped, some } from "../core/wording.ts";
import type { ChangedCase, ChangeKind } from "../results/change.ts";
import type { Row } from "../results/rows.ts";
import { failedCases, isGated, type Summary, type Verdict, verdictIn } from "../results/summary.ts";
import {
  casesOfKind,
  changeCounts,
  countNews,
  describeCase,
  describeChange,
  describeFix,
  describeKnown,
  isNews,
  lockCommand,
  lockIntro,
} from "./change.ts";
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
import { categoryTable, leadMetrics, metricNotes, metricTable, roughNote, shownMetrics } from "./metric-tables.ts";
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
  finished: { sign: "•", colour: "cyan" },
} as const satisfies Record<Verdict, object>;

export function drawMark(verdict: Verdict, screen: Screen): string {
  const { sign, colour } = marks[verdict];
  return paint(screen, colour, paint(screen, "bold", `${sign} ${verdict.toUpperCase()}`));
}

const most = { failures: 10, lines: 10, errors: 5, errorLines: 12, categories: 30, turns: 6, tries: 4 };

/** A run on one screen. It opens on the change, and ends on the figures and the verdict, which stay in view. */
export function drawSummary(summary: Summary, screen: Screen, allMetrics = false): string {
  const { suite, run, status, seconds, variant } = summary;
  const all = shownMetrics(summary).map(([name]) => name);
  const names = allMetrics ? all : leadMetrics(summary);
  const metrics = metricTable(summary, names);
  const columns = Math.max(1, Math.floor((screen.width - 50) / 13));
  const categories = categoryTable(summary, names, columns);
  const turns = turnTable(summary, most.turns, columns);
  const tries = triesTable(summary, most.tries);
  const tables = [metrics, categories, turns, tries].filter((table) => table !== undefined);
  const rough = tables.some(({ rows }) => rows.some((row) => row[2]?.startsWith("~")));
  const unlisted = (categories?.rows.length ?? 0) - most.categories;
  const more = all.length > names.length && `--all-metrics shows ${count(all.length - names.length, "more metric")}.`;
  const notes = [...metricNotes(names), ...(more ? [more] : [])].flatMap((note) => wrap(note, screen.width));
  const change = describeChange(summary);
  // A baseline that was measured without a gate may record any failure, and says what it wrote in place of a verdict.
  const hasVerdict = !("written" in summary && status === "passed" && summary.gates.length === 0);
  return joinBlocks([
    change !== undefined && [paint(screen, "bold", oneLine(change))],
    ...drawFailures(summary, screen),
    ...drawErrors(summary, screen),
    drawFixed(summary, screen),
    drawKnown(summary, screen),
    [
      `${paint(screen, "bold", oneLine(variant ? `${suite} (${variantName(variant)})` : suite))}  ${oneLine(say.describeSize(summary))}${seconds > 0 ? ` in ${say.duration(seconds)}` : ""}  ${paint(screen, "dim", `run ${run}`)}`,
    ],
    [...drawTable(screen, metrics), ...notes.map((note) => paint(screen, "dim", note))],
    categories && [
      ...drawTable(screen, { ...categories, rows: categories.rows.slice(0, most.categories) }),
      ...(unlisted > 0 ? [`and ${count(unlisted, "more category", "more categories")}`] : []),
    ],
    turns && [...drawTable(screen, turns), ...(turns.note ? [paint(screen, "dim", oneLine(turns.note))] : [])],
    tries && [...drawTable(screen, tries), paint(screen, "dim", triesNote)],
    rough && [paint(screen, "dim", roughNote)],
    drawLabelled(screen, [...say.describeFacts(summary), ...causes(summary)]),
    drawGates(summary, screen),
    hasVerdict && [`${drawMark(verdictIn(summary), screen)}  ${inert(say.verdictOf(summary))}.${countsAgain(summary)}`],
  ]);
}

/** The opening line has often scrolled away by the end. */
function countsAgain(summary: Summary): string {
  const counts = changeCounts(summary);
  return summary.change.baseline === undefined || counts.length === 0 ? "" : ` ${counts.join(", ")}.`;
}

function causes(summary: Summary): [string, string][] {
  return failedCases(summary) > 0 ? [["Failures", say.describeDiagnoses(summary).join("; ")]] : [];
}

function drawGates(summary: Summary, screen: Screen): string[] {
  const rules = summary.gates.map((gate) => oneLine(say.describeGate(gate)));
  const width = Math.max(...rules.map(widthOf));
  const widest = Math.max(...summary.gates.map(({ status }) => status.length));
  return summary.gates.flatMap((gate, index) => {
    const { sign, colour } = marks[gate.status];
    const line = `${paint(screen, colour, `${sign} ${pad(gate.status, widest)}`)}  ${pad(rules[index] ?? "", width)}  ${say.gateValue(gate, summary)}`;
    return [
      line,
      ...(gate.reason ?? "")
        .split("\n")
        .flatMap((reason) => wrapAroundCommand(reason, screen.width - 5))
        .map((text) => `    ${text}`),
    ];
  });
}

/** A command that is cut over two lines cannot be pasted. */
function wrapAroundCommand(text: string, width: number): string[] {
  if (widthOf(text) <= width) return text ? [inert(text)] : [];
  return text
    .split(/ ?(`bareme .*`) ?/)
    .flatMap((part, index) => (index % 2 ? inert(part) : part ? wrap(part, width) : []));
}

function drawFailures(summary: Summary, screen: Screen): string[][] {
  const shown = summary.failures.filter(isNews).slice(0, most.failures);
  const rest = countNews(summary) - shown.length;
  const blocks = shown.map((row) => {
    const where = [row.category, (summary.repeats > 1 || row.repeat > 1) && `repeat ${row.repeat}`, describePlace(row)]
      .filter(Boolean)
      .join(", ");
    const colour = row.blocks || !isGated(summary) ? "red" : "yellow";
    const title = `${paint(screen, colour, `✗ ${oneLine(row.id)}`)}  ${paint(screen, "bold", oneLine(describeCase(row.change)))}`;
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

function drawFixed(summary: Summary, screen: Screen): string[] {
  const command = lockCommand(summary);
  return [
    ...drawLines(casesOfKind(summary, "fixed"), "fixed", screen, (one) => ["✓", `fixed: ${describeFix(one)}`]),
    ...(command ? [`  ${lockIntro}: ${inert(command)}`] : []),
  ];
}

function drawKnown(summary: Summary, screen: Screen): string[] {
  const shown = new Set(summary.failures.filter(isNews).map(({ id }) => id));
  const known = casesOfKind(summary, "known").filter(({ id }) => !shown.has(id));
  return drawLines(known, "known", screen, (one) => ["·", describeKnown(one, summary)]);
}

/** A line for each of the first few cases. */
function drawLines(
  cases: readonly ChangedCase[],
  kind: ChangeKind,
  screen: Screen,
  describe: (one: ChangedCase) => [sign: string, text: string],
): string[] {
  const lines = cases.slice(0, most.lines).map((one): [string, string] => {
    const [sign, text] = describe(one);
    return [`${sign} ${one.id}`, text];
  });
  const rest = cases.length - lines.length;
  return [...drawLabelled(screen, lines, 0, 3), ...(rest > 0 ? [`  and ${grouped(rest)} more ${kind}`] : [])];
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
