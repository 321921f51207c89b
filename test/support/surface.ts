import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { root } from "./command.ts";
import { pages, tokensOf } from "./manual.ts";

/** The README and the pages of the manual. */
export const manual = pages.filter((page) => page === "README.md" || dirname(page) === "docs");

const wordsOf = (text) => text.match(/[\w-]+/g) ?? [];

/** Whether the code on these pages, in blocks or within sentences, holds every word of a name or of a path of keys. */
export function namedIn(...pages) {
  const words = new Set(
    pages.flatMap((page) => tokensOf(page, "code", "codespan")).flatMap(({ text }) => wordsOf(text)),
  );
  return (name) => wordsOf(name).every((word) => words.has(word));
}

/**
 * Holds a fixture to those of the `current` lines that the manual shows. `npm test -- surface -u` writes it again,
 * but never drops a line that the product has lost: that is a break, and is deleted by hand.
 */
export async function expectPinned(current, isShown, fixture) {
  const file = join(root, "test/fixtures", fixture);
  const pinned = readFileSync(file, "utf8").split("\n").filter(Boolean);
  const gone = pinned.filter((line) => !current.includes(line));
  expect(gone, "gone, though users may rely on it").toEqual([]);
  const shown = [...new Set(current)].filter(isShown).sort();
  await expect(`${shown.join("\n")}\n`, "to update it: npm test -- surface -u").toMatchFileSnapshot(file);
}
