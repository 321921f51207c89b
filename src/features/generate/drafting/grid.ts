import type { Case } from "../../../core/case.ts";
import { inTurn, shuffled } from "./seeded.ts";

/** The values that each attribute may take. */
export type Grid = Readonly<Record<string, readonly string[]>>;
export type Combination = Readonly<Record<string, string>>;

/**
 * The first `count` combinations of a grid. Each attribute is dealt from a deck of its own, so that its values come
 * about equally often, and no combination comes twice until all have come once.
 */
export function combinations(grid: Grid, count: number, ...seed: unknown[]): Combination[] {
  const attributes = Object.entries(grid).map(([name, written]) => {
    const values = [...new Set(written)];
    const laps = Array.from({ length: Math.ceil(count / values.length) }, (_, lap) => lap);
    return { name, values, deck: laps.flatMap((lap) => shuffled([...values.keys()], seed, name, lap)) };
  });
  const size = attributes.reduce((product, { values }) => product * values.length, 1);
  const taken = new Set<number>();
  return Array.from({ length: count }, (_, turn) => {
    if (taken.size === size) taken.clear();
    let number = attributes.reduceRight((sum, { values, deck }) => sum * values.length + inTurn(deck, turn), 0);
    while (taken.has(number)) number = (number + 1) % size;
    taken.add(number);
    const combination: Record<string, string> = {};
    for (const { name, values } of attributes) {
      combination[name] = inTurn(values, number);
      number = Math.floor(number / values.length);
    }
    return combination;
  });
}

/** What is left of the combinations once each case has taken the one that its fields spell. */
export function unused(dealt: readonly Combination[], cases: readonly Case[]): Combination[] {
  const left = [...dealt];
  for (const { fields } of cases) {
    const at = left.findIndex((one) => Object.entries(one).every(([name, value]) => String(fields[name]) === value));
    if (at >= 0) left.splice(at, 1);
  }
  return left;
}
