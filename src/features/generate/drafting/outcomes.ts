import { type Entry, latestStep, type RunReader } from "../../../core/run.ts";
import { type Draft, type Drop, drop } from "./method.ts";
import { keptMetric } from "./parts.ts";

/** How far a slot has come. Its next draw is the repeat after its drops: a call that failed is no draw. */
export interface SlotOutcome {
  readonly entry: Entry;
  readonly drops: readonly Drop[];
  readonly kept?: Draft;
  readonly error?: string;
}

export function outcomesOf(run: RunReader): SlotOutcome[] {
  return Array.from(run.entries(), (entry) => outcomeOf(run, entry));
}

export function keptIn(outcomes: readonly SlotOutcome[]): Draft[] {
  return outcomes.flatMap(({ kept }) => kept ?? []);
}

function outcomeOf(run: RunReader, entry: Entry): SlotOutcome {
  const { target, scorers } = run.info.plan;
  const drops: Drop[] = [];
  for (;;) {
    const [drawn, sifted] = [target, ...scorers].map((part) => latestStep(entry, part, drops.length + 1));
    const verdict = sifted?.scores?.[keptMetric];
    if (!drawn || verdict?.status !== "ok") return { entry, drops, error: drawn?.error ?? sifted?.error };
    const { pass, label, reason = "" } = verdict.value;
    if (pass) return { entry, drops, kept: run.detail(drawn).answer?.value as Draft };
    drops.push(drop(label as Drop["reason"], reason));
  }
}
