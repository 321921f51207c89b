import { type Outcome, ok } from "../core/outcome.ts";
import type { Metric, Score } from "../core/scorer.ts";
import { clip } from "../core/wording.ts";

/** A pass-or-fail metric that counts toward `pass`. */
export const checkMetric = (name: string): Metric => ({ name, scale: [0, 1], kind: "rate", decides: true });

/** A check's score: it passes when there is no fault to tell of. */
export function verdict(fault: string | undefined): Outcome<Score> {
  return ok(fault === undefined ? { value: 1, pass: true } : { value: 0, pass: false, reason: fault });
}

/** Users' text within a reason, cut short where it would drown the rest. */
export function quote(text: string): string {
  return `"${clip(text, 120)}"`;
}

/** `label "a", "b"`, or nothing when there is no item. */
export function listing(label: string, items: readonly string[]): string | undefined {
  return items.length === 0 ? undefined : `${label} ${items.map(quote).join(", ")}`;
}
