import type { Case } from "../../core/case.ts";
import { nameKey } from "../../core/names.ts";

/** A number of cases for each category. */
export type CategoryCounts = Readonly<Record<string, number>>;

export const sumOf = (counts: CategoryCounts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** Whole counts in the same proportions, by the drafter of largest remainders. */
export function scaled(counts: CategoryCounts, total: number): CategoryCounts {
  const whole = sumOf(counts);
  if (whole === 0) return counts;
  const shares = Object.entries(counts).map(([name, count]) => {
    return { name, count: Math.floor((count * total) / whole), remainder: (count * total) % whole };
  });
  const left = shares.reduce((rest, { count }) => rest - count, total);
  for (const share of shares.toSorted((a, b) => b.remainder - a.remainder).slice(0, left)) share.count++;
  return Object.fromEntries(shares.map(({ name, count }) => [name, count]));
}

/** What each category still lacks. */
export function lacking(counts: CategoryCounts, cases: readonly Case[]): CategoryCounts {
  const held = (name: string): number =>
    cases.filter(({ category = "" }) => nameKey(category) === nameKey(name)).length;
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, Math.max(0, count - held(name))]));
}

/** A category's name for each case to draft. */
export function listed(counts: CategoryCounts): string[] {
  return Object.entries(counts).flatMap(([name, count]) => Array.from({ length: count }, () => name));
}
