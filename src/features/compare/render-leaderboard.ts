import { count } from "../../core/wording.ts";
import type { Table } from "../../report/metric-tables.ts";
import {
  drawLabelled,
  drawTable,
  drawVerdict,
  joinBlocks,
  oneLine,
  paint,
  type Screen,
  widthOf,
  wrap,
} from "../../report/screen.ts";
import { marks } from "../../report/terminal.ts";
import type { Status } from "../../results/gate-result.ts";
import type { Leaderboard } from "./leaderboard.ts";
import * as say from "./leaderboard-phrases.ts";
import { leaderboardVerdict } from "./leaderboard-verdict.ts";

const most = { facts: 5, expenses: 12 };
/** A name is wrapped rather than cut, and gets this much room before other columns do. */
const roomForName = { least: 16, wanted: 44 };

/** A leaderboard on a screen. The verdict comes last, so that it stays in view. */
export function drawLeaderboard(board: Leaderboard, screen: Screen): string {
  const { leaderboard, notComparable, recommendation } = board;
  const dim = (notes: readonly string[]): string[] =>
    notes.flatMap((note) => wrap(note, screen.width)).map((line) => paint(screen, "dim", line));
  const isShort = leaderboard.length <= most.expenses || notComparable;
  const notable = leaderboard.filter(
    ({ run, frontier }) =>
      isShort || frontier.overall !== false || [...recommendation.cheapest, ...recommendation.fastest].includes(run),
  );
  const [effects, expenses] = [say.effectTable(board), say.expenseTable(board, notable)];
  const beaten = leaderboard.length - notable.length;
  return joinBlocks([
    [...drawRanks(board, screen), ...dim(say.rankingNotes(board))],
    effects && [
      ...drawFitted(screen, effects, 0, 1),
      ...say.effectNotes(board).flatMap((note) => wrap(note, screen.width)),
    ],
    expenses && [
      ...drawFitted(screen, expenses, 0, 1),
      ...(beaten > 0 ? [`and ${count(beaten, `beaten ${say.nounOf(board)}`)}`] : []),
      ...dim(notComparable ? [] : [say.expenseNote]),
    ],
    drawLabelled(screen, say.leaderboardFacts(board, most.facts)),
    drawVerdict(leaderboardVerdict(board), screen),
  ]);
}

/** The columns that matter least give way to the names. */
function drawRanks(board: Leaderboard, screen: Screen): string[] {
  let table = say.leaderboardTable(board);
  const name = board.notComparable ? 0 : 1;
  const wanted = Math.min(roomForName.wanted, widthsOf(table)[name] as number);
  const narrowings: ((table: Table) => Table)[] = [
    ...(board.notComparable ? [] : ["Run", "Adjusted p", "Lead"]).map((head) => (wide: Table) => without(wide, head)),
    withSigns,
    (wide) => without(wide, "Against next"),
  ];
  for (const narrow of narrowings) if (roomFor(name, table, screen) < wanted) table = narrow(table);
  return drawFitted(screen, table, name, table.head.indexOf(board.headline, name + 1));
}

function without({ head, rows }: Table, column: string): Table {
  const kept = (cells: readonly string[]): string[] => cells.filter((_, index) => index !== head.indexOf(column));
  return { head: kept(head), rows: rows.map(kept) };
}

function withSigns({ head, rows }: Table): Table {
  const column = head.indexOf("Status");
  return {
    head: head.with(column, "OK"),
    rows: rows.map((row) => row.with(column, marks[row[column] as Status].sign)),
  };
}

function widthsOf({ head, rows }: Table): number[] {
  return head.map((_, column) => Math.max(...[head, ...rows].map((row) => widthOf(oneLine(row[column] ?? "")))));
}

function roomFor(column: number, table: Table, screen: Screen): number {
  return widthsOf(table).reduce((room, width, index) => (index === column ? room : room - width - 2), screen.width);
}

/** Wraps the column `name` until the table fits. */
function drawFitted(screen: Screen, table: Table, name: number, textColumns: number): string[] {
  const room = Math.max(roomForName.least, roomFor(name, table, screen));
  const rows = table.rows.flatMap((row) => {
    const text = oneLine(row[name] as string);
    const lines = widthOf(text) <= room ? [text] : wrap(text, room);
    return lines.map((line, index) => (index === 0 ? row : row.map(() => "")).with(name, line));
  });
  return drawTable(screen, { ...table, rows }, textColumns);
}
