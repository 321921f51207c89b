import { count } from "../../core/wording.ts";
import { number } from "../../report/phrases.ts";
import {
  drawLabelled,
  drawTable,
  drawVerdict,
  inert,
  joinBlocks,
  oneLine,
  paint,
  type Screen,
  wrap,
} from "../../report/screen.ts";
import type { Comparison } from "./comparison.ts";
import * as say from "./phrases.ts";
import type { Preferences } from "./preferences.ts";

const most = { cases: 10, categories: 30 };

/** Two runs on one screen. Cases come first, so that the figures and the verdict are what stays in view. */
export function drawComparison(comparison: Comparison & { readonly pairs?: Preferences }, screen: Screen): string {
  const { a, b, pairs } = comparison;
  const [metrics, categories] = [say.differenceTable(comparison), say.categoryDifferenceTable(comparison)];
  const unlisted = (categories?.rows.length ?? 0) - most.categories;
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
    say.differenceNotes(comparison).map((note) => paint(screen, "dim", note)),
    drawLabelled(screen, say.comparisonFacts(comparison)),
    (scored || !pairs) && drawVerdict(say.comparisonVerdict(comparison), screen),
    // Not wrapped, so that a command can be copied.
    say.describeNextSteps(comparison, "").map((line) => inert(line)),
    ...(pairs ? drawPreferences(pairs, screen) : []),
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
