import { nameKey, nearest, suggest } from "../core/names.ts";
import { count } from "../core/wording.ts";
import { error, type Finding, warning } from "./rules.ts";
import type { VerifyOptions } from "./source.ts";

/** Lookalikes are sought between these lengths: short names differ by a letter on purpose, and long ones are prose. */
const [shortestCategory, longestCategory] = [5, 60];

/** How many cases each category has, beside how many it should have. */
export class Census {
  readonly #declared: VerifyOptions["counts"];
  readonly #found = new Map<string, { count: number; readonly countsAs?: string; readonly fault?: Finding }>();

  constructor(declared: VerifyOptions["counts"]) {
    this.#declared = declared;
  }

  get categories(): Record<string, number> {
    return Object.fromEntries([...this.#found].map(([category, { count }]) => [category, count]));
  }

  /** Counts one case, and objects if its category is not declared. */
  add(category: string): Finding | undefined {
    const found = this.#found.get(category) ?? { count: 0, ...this.#place(category) };
    found.count++;
    this.#found.set(category, found);
    return found.fault;
  }

  faults(): Finding[] {
    if (!this.#declared) return this.#lookalikes();
    return Object.entries(this.#declared).flatMap(([name, expected]) => {
      const members = [...this.#found.values()].filter(({ countsAs }) => countsAs === name);
      const size = members.reduce((sum, member) => sum + member.count, 0);
      if (size === expected) return [];
      return error(
        `category "${name}" has ${count(size, "case")}, where verify.counts expects ${expected}`,
        `${size < expected ? "add" : "remove"} ${count(Math.abs(expected - size), "case")}, or update the count`,
      );
    });
  }

  /** A gate on `refund` would leave out the cases filed under `refunds`. */
  #lookalikes(): Finding[] {
    const byKey = new Map([...this.#found.keys()].map((category) => [nameKey(category), category]));
    return [...byKey].flatMap(([key, category]) => {
      const shorter = [...key.slice(0, longestCategory).matchAll(/\D/g)]
        .map(({ index }) => key.slice(0, index) + key.slice(index + 1))
        .find((other) => other.length >= shortestCategory && byKey.has(other));
      if (shorter === undefined) return [];
      const message = `"${byKey.get(shorter)}" and "${category}" are counted as two categories`;
      return warning(message, "if they are one, spell them alike");
    });
  }

  /** A misspelt category counts toward the likely one, so that one slip is one error. */
  #place(category: string): { countsAs?: string; fault?: Finding } {
    if (!this.#declared) return {};
    const names = Object.keys(this.#declared);
    const countsAs = nearest(category, names);
    if (countsAs !== undefined && nameKey(countsAs) === nameKey(category)) return { countsAs };
    return { countsAs, fault: error(`category "${category}" is not in verify.counts`, suggest(category, names)) };
  }
}
