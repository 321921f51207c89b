import type { Tally, Yield } from "../yield.ts";
import { dropReasons } from "./method.ts";
import type { SlotOutcome } from "./outcomes.ts";

export function tallyOf(outcomes: readonly SlotOutcome[]): Tally {
  const drops = outcomes.flatMap((outcome) => outcome.drops);
  const errors = outcomes.flatMap(({ error }) => error ?? []);
  const reasons = groups(drops, ({ reason }) => reason).map(([, same]) => {
    const [{ reason, detail }] = same;
    return { reason, description: dropReasons[reason], count: same.length, example: detail };
  });
  const categories = groups(outcomes, ({ entry }) => entry.case.category);
  return {
    ...yieldOf(outcomes),
    categories: Object.fromEntries(categories.map(([name, slots]) => [name, yieldOf(slots)])),
    dropped: drops.length,
    drops: reasons.sort((a, b) => b.count - a.count),
    errors: errors.length,
    error: errors[0],
    unchecked: outcomes.filter(({ kept }) => kept?.fields.articles === "unchecked").length,
  };
}

function yieldOf(outcomes: readonly SlotOutcome[]): Yield {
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
