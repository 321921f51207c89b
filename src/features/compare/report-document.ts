import { count } from "../../core/wording.ts";
import type { Table } from "../../report/metric-tables.ts";
import type { Facts } from "../../report/phrases.ts";
import type { JudgedComparison } from "./compare.ts";
import type { Leaderboard } from "./leaderboard.ts";
import * as rank from "./leaderboard-phrases.ts";
import { leaderboardVerdict } from "./leaderboard-verdict.ts";
import * as say from "./phrases.ts";

/** What `compare` gives: two runs case by case, or a leaderboard. */
export type CompareResult = JudgedComparison | Leaderboard;

export const isLeaderboard = (result: CompareResult): result is Leaderboard => "leaderboard" in result;

/** A result in words and tables, which each format lays out in its own way. */
export interface ReportDocument {
  readonly title: string;
  /** The verdict first. */
  readonly sentences: readonly string[];
  readonly sections: readonly ReportSection[];
  readonly facts: Facts;
}

interface ReportSection {
  readonly title: string;
  readonly table: Table;
  /** How many columns hold text, before those of figures. */
  readonly textColumns: number;
  readonly notes: readonly string[];
}

function section(
  title: string,
  table: Table | undefined,
  notes: readonly string[] = [],
  textColumns = 1,
): ReportSection[] {
  return table && table.rows.length > 0 ? [{ title, table, textColumns, notes }] : [];
}

export function documentOf(result: CompareResult): ReportDocument {
  return isLeaderboard(result) ? leaderboardDocument(result) : comparisonDocument(result);
}

function leaderboardDocument(board: Leaderboard): ReportDocument {
  const { suite, leaderboard, headline, notComparable } = board;
  const table = rank.leaderboardTable(board);
  return {
    title: `${suite}: ${count(leaderboard.length, rank.nounOf(board))}`,
    sentences: leaderboardVerdict(board),
    sections: [
      ...section(
        notComparable ? "Runs" : "Leaderboard",
        table,
        rank.rankingNotes(board),
        table.head.indexOf(headline, 2),
      ),
      ...section("Effects", rank.effectTable(board), rank.effectNotes(board)),
      ...section("Cost and latency", rank.expenseTable(board), notComparable ? [] : [rank.expenseNote]),
    ],
    facts: rank.leaderboardFacts(board),
  };
}

function comparisonDocument(comparison: JudgedComparison): ReportDocument {
  const { a, b, pairs } = comparison;
  return {
    title: `${b.suite}: ${b.label} (B) against ${a.label} (A)`,
    sentences: [
      ...say.comparisonVerdict(comparison),
      ...say.describeNextSteps(comparison),
      ...(pairs ? say.preferenceVerdict(pairs) : []),
    ],
    sections: [
      ...section("Metrics", say.differenceTable(comparison), say.differenceNotes(comparison)),
      ...section("Categories", say.categoryDifferenceTable(comparison)),
      ...section("Cases that changed", say.moveTable(comparison), [], 3),
    ],
    facts: [
      ...Object.entries({ A: a, B: b }).map(([side, one]): Facts[number] => [
        side,
        `${one.label}: ${say.describeRun(one)}, run ${one.run}`,
      ]),
      ...say.comparisonFacts(comparison),
      ...(pairs ? say.describePreferences(pairs) : []),
    ],
  };
}
