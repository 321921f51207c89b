import type { Baseline, BaselineCase } from "../../core/baseline.ts";
import type { Case } from "../../core/case.ts";
import { caseIdentity } from "../../core/case-identity.ts";
import type { RunCase } from "../../core/run.ts";
import { isFall, type Watched } from "../../gates/baseline/decision.ts";
import { CaseMatcher, type Match } from "../../gates/baseline/matching.ts";
import { isTurnOrWhole, partKey, storedParts } from "../../gates/baseline/turns.ts";
import { knownFailureOf } from "../../text/known-failure.ts";

/** How a new measurement differs from the baseline that it replaces, by case id. */
export interface BaselineChanges {
  /** Every answer is under the case's worst before. */
  readonly regressed: readonly string[];
  /** Some answer is. */
  readonly worse: readonly string[];
  /** No answer has a score where some had. */
  readonly unscored: readonly string[];
  /** Every answer is above the case's best before. */
  readonly fixed: readonly string[];
  readonly added: readonly string[];
  readonly edited: readonly string[];
  readonly removed: readonly string[];
  /** How many cases were not measured again, and keep their scores. */
  readonly kept: number;
}

/** What came of measuring a baseline. */
export interface BaselineUpdate {
  /** The files written: none when the run had errors, did not finish or found a regression. */
  readonly written: readonly string[];
  /** What differs from the baseline that was there. */
  readonly changes?: BaselineChanges;
  /** Set when nothing passes in the new baseline. */
  readonly protectsNothing?: true;
}

interface Measurement {
  readonly baseline: Baseline;
  /** All the suite's cases, measured or not. */
  readonly cases: Iterable<RunCase>;
  /** The fields that the target sees. */
  readonly seen: readonly string[];
  /** The metrics whose old and new scores can be compared. */
  readonly watched: readonly Watched[];
  readonly isPartial: boolean;
}

/** The baseline that takes the place of `earlier`. A partial measurement replaces its own cases and keeps the others. */
export function updated(earlier: Baseline, measurement: Measurement): { baseline: Baseline; changes: BaselineChanges } {
  const { baseline, seen, watched, isPartial } = measurement;
  const all = [...measurement.cases];
  const matcher = new CaseMatcher(earlier, seen);
  for (const runCase of all) matcher.add(runCase);
  const matches = matcher.matches(true);
  const measured = new Map(baseline.cases.map((one) => [one.id, one]));
  const [wasUnstable, unstable] = [new Set(earlier.unstable), new Set(baseline.unstable)];
  const found = { regressed: [], worse: [], unscored: [], fixed: [], added: [], edited: [] } as Record<
    Change,
    string[]
  >;
  const cases: BaselineCase[] = [];

  for (const { case: testCase, position } of all) {
    const [{ id }, match] = [testCase, matches.get(position)];
    const now = measured.get(id);
    if (now) {
      if (!match || match.edited) found[match ? "edited" : "added"].push(id);
      const change = match && changeOf(match, now, watched);
      // No gate has weighed a marked case's fall. It keeps its scores, so that it regresses if the mark goes first.
      const isHeld = change && change !== "fixed" && !match.edited && knownFailureOf(testCase) !== undefined;
      cases.push(isHeld ? withScoresOf(match.stored, now, watched) : now);
      if (change && !isHeld) found[change].push(id);
    } else if (match) {
      cases.push(match.edited ? match.stored : renewed(match.stored, testCase, baseline));
      if (wasUnstable.has(match.stored.id)) unstable.add(id);
    }
  }
  const gone = matcher.unmatched;
  if (!isPartial)
    return { baseline: { ...baseline, cases }, changes: { ...found, removed: gone.map(({ id }) => id), kept: 0 } };

  // A row's number goes to the next row once its case is removed.
  const ids = new Set(cases.map(({ id }) => id));
  for (const one of gone.filter(({ id }) => !ids.has(id))) {
    cases.push(one);
    if (wasUnstable.has(one.id)) unstable.add(one.id);
  }
  const kept = cases.length - measured.size;
  return {
    baseline: {
      ...baseline,
      repeats: kept > 0 ? Math.min(earlier.repeats, baseline.repeats) : baseline.repeats,
      unstable: cases.map(({ id }) => id).filter((id) => unstable.has(id)),
      cases,
    },
    changes: { ...found, removed: [], kept },
  };
}

type Change = Exclude<keyof BaselineChanges, "removed" | "kept">;

/** Only the scores that can still be compared are taken. */
function withScoresOf(stored: BaselineCase, now: BaselineCase, watched: readonly Watched[]): BaselineCase {
  const isWatched = ([key]: readonly [string, unknown]): boolean =>
    watched.some(({ metric }) => key === metric || key.startsWith(partKey(metric, "")));
  const others = Object.entries(now.scores).filter((entry) => !isWatched(entry));
  return { ...now, scores: Object.fromEntries([...Object.entries(stored.scores).filter(isWatched), ...others]) };
}

/** A kept case follows its row when that has moved. */
function renewed({ scores }: BaselineCase, testCase: Case, { reads = [] }: Baseline): BaselineCase {
  return { id: testCase.id, ...caseIdentity(testCase, reads), scores };
}

function changeOf(
  { stored: before, saysSame }: Match,
  now: BaselineCase,
  metrics: readonly Watched[],
): Change | undefined {
  const moves = (
    from: BaselineCase,
    to: BaselineCase,
    end: (...scores: number[]) => number,
    counts = (_part: string): boolean => true,
  ): boolean =>
    metrics.some((watched) => {
      const { metric } = watched;
      const parts = saysSame
        ? storedParts(from, metric).flatMap(([part]) => (counts(part) ? partKey(metric, part) : []))
        : [];
      return [metric, ...parts].some((key) => {
        const [was, is] = [from.scores[key], to.scores[key]];
        return was?.length && is?.length && isFall(Math.min(...was), end(...is), watched);
      });
    });
  if (moves(before, now, Math.max)) return "regressed";
  if (metrics.some(({ metric }) => before.scores[metric] && !now.scores[metric])) return "unscored";
  if (moves(before, now, Math.min)) return "worse";
  // A case that meets one more rule, and still fails, is not fixed.
  return moves(now, before, Math.max, isTurnOrWhole) ? "fixed" : undefined;
}
