import { type Entry, latestStep, type RunReader } from "../../core/run.ts";
import { type DraftCase, type Drop, drop, dropReasons } from "./drafter.ts";
import { keptMetric } from "./steps.ts";

/** The drafts of one case so far. Each is a repeat of the run; a failed call is retried as the same repeat. */
export interface DraftOutcome {
  readonly entry: Entry;
  readonly drops: readonly Drop[];
  readonly kept?: DraftCase;
  readonly error?: string;
}

export function outcomesOf(run: RunReader): DraftOutcome[] {
  return Array.from(run.entries(), (entry) => outcomeOf(run, entry));
}

export function keptIn(outcomes: readonly DraftOutcome[]): DraftCase[] {
  return outcomes.flatMap(({ kept }) => kept ?? []);
}

function outcomeOf(run: RunReader, entry: Entry): DraftOutcome {
  const { target, scorers } = run.info.plan;
  const drops: Drop[] = [];
  for (;;) {
    const [drafted, checked] = [target, ...scorers].map((part) => latestStep(entry, part, drops.length + 1));
    const verdict = checked?.scores?.[keptMetric];
    if (!drafted || verdict?.status !== "ok") return { entry, drops, error: drafted?.error ?? checked?.error };
    const { pass, label, reason = "" } = verdict.value;
    if (pass) return { entry, drops, kept: run.detail(drafted).answer?.value as DraftCase };
    drops.push(drop(label as Drop["reason"], reason));
  }
}

interface DraftCounts {
  readonly wanted: number;
  readonly kept: number;
}

/** What came of the cases that a run set out to draft. */
export interface DraftTotals extends DraftCounts {
  readonly categories: Readonly<Record<string, DraftCounts>>;
  readonly dropped: number;
  /** Why drafts were dropped, the commonest reason first. */
  readonly drops: readonly { reason: string; description: string; count: number; example: string }[];
  /** How many cases wait on a call that failed, and one such failure. */
  readonly errors: number;
  readonly error?: string;
  /** How many kept cases cite articles that were not checked against a corpus. */
  readonly unchecked: number;
}

export function totalsOf(outcomes: readonly DraftOutcome[]): DraftTotals {
  const drops = outcomes.flatMap((outcome) => outcome.drops);
  const errors = outcomes.flatMap(({ error }) => error ?? []);
  const reasons = groups(drops, ({ reason }) => reason).map(([, same]) => {
    const [{ reason, detail }] = same;
    return { reason, description: dropReasons[reason], count: same.length, example: detail };
  });
  const categories = groups(outcomes, ({ entry }) => entry.case.category);
  return {
    ...countsOf(outcomes),
    categories: Object.fromEntries(categories.map(([name, own]) => [name, countsOf(own)])),
    dropped: drops.length,
    drops: reasons.sort((a, b) => b.count - a.count),
    errors: errors.length,
    error: errors[0],
    unchecked: outcomes.filter(({ kept }) => kept?.fields.articles === "unchecked").length,
  };
}

function countsOf(outcomes: readonly DraftOutcome[]): DraftCounts {
  return { wanted: outcomes.length, kept: outcomes.filter(({ kept }) => kept).length };
}

function groups<T>(items: readonly T[], keyOf: (item: T) => string | undefined): [string, [T, ...T[]]][] {
  const found = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !found.get(key)?.push(item)) found.set(key, [item]);
  }
  return [...found];
}
