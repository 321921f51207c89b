import { count, some } from "../../core/wording.ts";
import { drawLabelled, inert, joinBlocks, type Screen } from "../../report/screen.ts";
import type { Summary } from "../../results/summary.ts";
import type { BaselineUpdate } from "./update.ts";

/** What a measurement changed in the baseline, or why it did not. `acceptance` is the command that would write it. */
export function drawUpdate(result: Summary & BaselineUpdate, acceptance: string, screen: Screen): string {
  const { regressed, worse, unscored, fixed, added, edited, removed, kept } = result.changes ?? {};
  const lists = {
    Regressed: regressed,
    "Less steady": worse,
    "Now unscored": unscored,
    Fixed: fixed,
    New: added,
    Edited: edited,
    Removed: removed,
  };
  const lines = Object.entries(lists).flatMap(([label, ids = []]): [string, string][] =>
    ids.length > 0 ? [[label, some(ids, ids.length, 20)]] : [],
  );
  if (result.changes && lines.length === 0) lines.push(["Changed", "no case"]);
  if (kept) lines.push(["Kept", `${count(kept, "case")}, not measured again`]);
  return `\n${joinBlocks([drawLabelled(screen, lines), outcomeOf(result, acceptance).map(inert)])}`;
}

function outcomeOf(
  { written, stopped, answers, protectsNothing }: Summary & BaselineUpdate,
  acceptance: string,
): string[] {
  const [data, page] = written;
  if (data === undefined) {
    if (stopped || answers.errors > 0) return ["No baseline was written: it takes a finished run without errors."];
    return [
      "No baseline was written, as this one would protect less. To accept it without asking again:",
      `  ${acceptance}`,
    ];
  }
  const wrote = `Wrote ${written.join(" and ")}.`;
  if (protectsNothing)
    return [
      `${wrote} Nothing passes in it, so it protects nothing: mend the assistant or the cases, and measure it again.`,
    ];
  return [`${wrote} ${page ? "Commit both. The page suggests gates." : "Commit it."}`];
}
