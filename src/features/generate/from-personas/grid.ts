import type { Case } from "../../../core/case.ts";
import { cyclic, shuffled } from "../seeded.ts";

/** The values that each attribute may take. */
export type AttributeGrid = Readonly<Record<string, readonly string[]>>;
export type Combination = Readonly<Record<string, string>>;

/**
 * The first `count` combinations of a grid. Each attribute's values are shuffled again for each round, so that they
 * come about equally often, and no combination comes twice until all have come once.
 */
export function combinations(grid: AttributeGrid, count: number, ...seed: unknown[]): Combination[] {
  const attributes = Object.entries(grid).map(([name, written]) => {
    const values = [...new Set(written)];
    const rounds = Array.from({ length: Math.ceil(count / values.length) }, (_, round) => round);
    return { name, values, order: rounds.flatMap((round) => shuffled([...values.keys()], seed, name, round)) };
  });
  const size = attributes.reduce((product, { values }) => product * values.length, 1);
  const taken = new Set<number>();
  return Array.from({ length: count }, (_, turn) => {
    if (taken.size === size) taken.clear();
    let number = attributes.reduceRight((sum, { values, order }) => sum * values.length + cyclic(order, turn), 0);
    while (taken.has(number)) number = (number + 1) % size;
    taken.add(number);
    const combination: Record<string, string> = {};
    for (const { name, values } of attributes) {
      combination[name] = cyclic(values, number);
      number = Math.floor(number / values.length);
    }
    return combination;
  });
}

/** What is left of the combinations after removing one for each case whose fields match it. */
export function unused(all: readonly Combination[], cases: readonly Case[]): Combination[] {
  const left = [...all];
  for (const { fields } of cases) {
    const at = left.findIndex((one) => Object.entries(one).every(([name, value]) => String(fields[name]) === value));
    if (at >= 0) left.splice(at, 1);
  }
  return left;
}
