import { hashOf } from "../../core/hash.ts";
import type { Plan, RunReader } from "../../core/run.ts";
import { askedOf } from "../../core/suite.ts";
import { some } from "../../core/wording.ts";
import { CaseFinder } from "../../engine/case-finder.ts";
import { shownPath } from "../../io/paths.ts";
import { newestOf, type Obstacle, rescoreCommand } from "./obstacle.ts";

/** Why no case is the same in every run. Each cause has its own remedy, and `rescore` mends only the first. */
export function noSharedCase(runs: readonly RunReader[]): Obstacle {
  const plans = runs.map(({ info }) => info.plan);
  const suites = suitesOf(plans);
  const newest = newestOf(runs);
  const older = runs.filter((run) => run !== newest);
  // Unrelated suites may share a question by chance.
  const enough = (run: RunReader): number => (suites.length > 1 ? Math.min(run.info.cases, newest.info.cases) : 1);
  if (older.every((run) => reusableAnswers(run, newest) >= enough(run))) {
    return {
      reason: "these runs have no unedited case in common, though they were asked the same questions",
      fix: `Score each run on the same cases, with ${rescoreCommand(runs, newest.info.plan.overrides.cases)}, and compare the new runs.`,
    };
  }
  if (suites.length > 1) {
    return {
      reason: `these runs are of different suites (${some(suites)}), with no case in common`,
      fix: "Choose runs of one suite: `bareme runs` lists them. To compare the targets of these suites, run each on the same cases, with `bareme run SUITE --cases FILE`.",
    };
  }
  if (distinct(plans.map(({ selection }) => hashOf(selection))).length > 1) {
    return {
      reason: "these runs took different parts of the suite, with no case in common",
      fix: plans.every(({ selection }) => selection.shard)
        ? "Shards are parts of one run: join them with `bareme merge RUN...`, and compare whole runs."
        : "Run them again with the same `--only`, `--limit` and `--shard`, or with none, and compare the new runs.",
    };
  }
  return {
    reason: "these runs have no case in common: the questions or their ids have changed",
    fix: "Stored answers do not answer other cases. Run each version of the target on the same cases, and compare the new runs.",
  };
}

const distinct = (texts: readonly string[]): string[] => [...new Set(texts)];

/** Their names, or their files where the names are the same. */
function suitesOf(plans: readonly Plan[]): string[] {
  const names = distinct(plans.map(({ suite }) => suite));
  const files = distinct(plans.flatMap(({ source }) => source ?? []));
  return names.length === 1 && files.length > 1 ? files.map((file) => shownPath(file)) : names;
}

/** How many of the newer run's cases `rescore` would find an answer for in the older one. */
function reusableAnswers(older: RunReader, newer: RunReader): number {
  const { target, overrides } = older.info.plan;
  // A run keeps its own `--cases` when it is scored again.
  if (overrides.cases !== undefined && newer.info.plan.overrides.cases === undefined) return 0;
  const finder = new CaseFinder(older);
  let found = 0;
  for (const entry of newer.entries()) {
    const earlier = finder.find(entry)?.case;
    if (earlier === undefined) continue;
    const today = target.fields.includes("id") ? entry.case : { ...entry.case, id: earlier.id };
    if (hashOf(askedOf(earlier, target.fields)) === hashOf(askedOf(today, target.fields))) found++;
  }
  return found;
}
