import { count, grouped, some } from "../../core/wording.ts";
import { describeUsage, type Facts, factsOf } from "../../report/phrases.ts";
import { drawLabelled, drawTable, joinBlocks, oneLine, paint, type Screen, wrap } from "../../report/screen.ts";
import type { Generation } from "./generate.ts";

export function drawGeneration(generation: Generation, screen: Screen): string {
  const { suite, out, wanted, kept, dropped, drops, categories } = generation;
  if (wanted === 0) return `${paint(screen, "green", "✓")} ${oneLine(out)} lacks nothing, and was left as it is\n`;
  const rows = Object.entries(categories).map(([name, of]) => [name, grouped(of.wanted), grouped(of.kept)]);
  const reasons = drops.flatMap(({ description, count: times, example }) => [
    `${grouped(times).padStart(5)}  ${description}`,
    ...wrap(example, screen.width - 7, 1).map((line) => paint(screen, "dim", `       ${line}`)),
  ]);
  const headline = `${oneLine(suite)}: ${grouped(kept)} of ${count(wanted, "case")} drafted`;
  return joinBlocks([
    [paint(screen, "bold", headline)],
    rows.length > 0 && drawTable(screen, { head: ["Category", "Wanted", "Kept"], rows }),
    dropped > 0 && [`${count(dropped, "draft")} dropped:`, ...reasons],
    drawLabelled(screen, describe(generation), 0, 3),
    [verdictOf(generation, screen)],
  ]);
}

function describe({ stopped, errors, error, unchecked, unused, kept, usage, runFile }: Generation): Facts {
  return factsOf([
    ["Stopped", stopped],
    ["Errors", errors > 0 && `${count(errors, "case")} met an error, such as: ${error}`],
    ["Unchecked", unchecked > 0 && `the articles cited by ${count(unchecked, "case")}; --corpus DIR checks them`],
    ["Unused", kept > 0 && unused.length > 0 && `${count(unused.length, "document")}: ${some(unused)}`],
    ["Usage", describeUsage(usage)],
    ["Run", runFile],
  ]);
}

function verdictOf({ status, out, added, wanted, kept }: Generation, screen: Screen): string {
  const written =
    added > 0
      ? `${count(added, "case")} written to ${out}, which nobody has reviewed yet`
      : `nothing was written to ${out}`;
  if (status === "passed") return `${paint(screen, "green", "✓")} ${oneLine(written)}`;
  return `${paint(screen, "yellow", `? ${count(wanted - kept, "case")} short`)}: ${oneLine(written)}`;
}
