import { hashOf } from "../../core/hash.ts";

/** Choices are hashes of a seed and of what they are for, so that none depends on the order in which steps end. */
export function pick<T>(items: readonly T[], ...seed: unknown[]): T {
  return cyclic(items, Number.parseInt(hashOf(seed).slice(0, 8), 16));
}

export function shuffled<T>(items: readonly T[], ...seed: unknown[]): T[] {
  return items
    .map((item, index) => ({ item, rank: hashOf([seed, index]) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);
}

/** The item at an index that wraps around. The list must not be empty. */
export function cyclic<T>(items: readonly T[], turn: number): T {
  return items[turn % items.length] as T;
}
