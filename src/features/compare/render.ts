import { count, some } from "../../core/wording.ts";
import { factsOf, number, roughNote, type Table } from "../../report/phrases.ts";
import {
  drawLabelled,
  drawTable,
  drawVerdict,
  joinBlocks,
  oneLine,
  paint,
  type Screen,
  wrap,
} from "../../report/screen.ts";
import type { Comparison } from "./comparison.ts";
import type { Leaderboard } from "./leaderboard.ts";
import * as say from "./phrases.ts";
import type { Preferences } from "./preferences.ts";

const most = { cases: 10, categories: 30 };
const adjustedNote = "Adjusted is p allowing for the other metrics and categories tested (Holm).";

/** Two runs on one screen. Cases come first, so that the figures and the verdict are what stays in view. */
export function drawComparison(comparison: Comparison & { readonly pairs?: Preferences }, screen: Screen): string {
  const { a, b, regressed, fixed, pairs } = comparison;
  const [metrics, categories] = [say.differenceTable(comparison), say.categoryDifferenceTable(comparison)];
  const unlisted = (categories?.rows.length ?? 0) - most.categories;
  const isRough = ({ rows }: Table): boolean => rows.some((row) => row[4]?.startsWith("~"));
  const notes = [adjustedNote, ...(isRough(metrics) || (categories && isRough(categories)) ? [roughNote] : [])];
  const named = (ids: readonly string[]): string | false =>
    ids.length > 0 && `${count(ids.length, "case")}: ${some(ids, ids.length, most.cases)}`;
  const scored = metrics.rows.length > 0;
  return joinBlocks([
    drawRegressions(comparison, screen),
    Object.entries({ A: a, B: b }).map(
      ([side, one]) =>
        `${paint(screen, "bold", `${side}  ${oneLine(one.label)}`)}  ${say.describeRun(one)}  ${paint(screen, "dim", `run ${oneLine(one.run)}`)}`,
    ),
    scored && drawTable(screen, metrics),
    categories && [
      ...drawTable(screen, { ...categories, rows: categories.rows.slice(0, most.categories) }),
      ...(unlisted > 0 ? [`and ${count(unlisted, "more category", "more categories")}`] : []),
    ],
    scored && notes.map((note) => paint(screen, "dim", note)),
    drawLabelled(screen, [
      ...factsOf([
        ["Regressed", named(regressed)],
        ["Fixed", named(fixed)],
        ["Unstable in A", say.describeUnstable(a)],
        ["Unstable in B", say.describeUnstable(b)],
      ]),
      ...say.describeMismatches(comparison),
    ]),
    (scored || !pairs) && drawVerdict(say.comparisonVerdict(comparison), screen),
    ...(pairs ? drawPreferences(pairs, screen) : []),
  ]);
}

export function drawLeaderboard(board: Leaderboard, screen: Screen): string {
  const unstable = board.leaderboard.map((one) => [`Unstable in ${one.run}`, say.describeUnstable(one)] as const);
  const notes = ["Adjusted p allows for every pair of runs tested (Holm).", ...(board.rough ? [roughNote] : [])];
  return joinBlocks([
    drawTable(screen, say.leaderboardTable(board), 4),
    notes.map((note) => paint(screen, "dim", note)),
    drawLabelled(screen, [...factsOf(unstable), ...say.describeMismatches(board)]),
    drawVerdict(say.leaderboardVerdict(board), screen),
  ]);
}

function drawRegressions({ moves, headline, metrics }: Comparison, screen: Screen): string[] {
  const scale = headline === null ? undefined : metrics[headline]?.scale;
  return moves
    .filter(({ a, b }) => b < a)
    .slice(0, most.cases)
    .flatMap(({ id, category, a, b, reason }) =>
      drawLoss(id, `from ${number(a, scale)} to ${number(b, scale)}${category ? `, ${category}` : ""}`, reason, screen),
    );
}

function drawLoss(id: string, note: string, reason: string | undefined, screen: Screen): string[] {
  const title = `${paint(screen, "red", `✗ ${oneLine(id)}`)}  ${oneLine(note)}`;
  return [title, ...(reason ? wrap(reason, screen.width - 3, 2) : []).map((line) => `  ${line}`)];
}

function drawPreferences(pairs: Preferences, screen: Screen): string[][] {
  return [
    [paint(screen, "bold", `Pairs, judged in both orders by ${oneLine(pairs.judge)}`)],
    pairs.lost.slice(0, most.cases).flatMap(({ id, reason }) => drawLoss(id, "A is better", reason, screen)),
    drawLabelled(screen, say.describePreferences(pairs)),
    drawVerdict(say.preferenceVerdict(pairs), screen),
  ];
}
