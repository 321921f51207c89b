import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { root } from "./command.ts";
import { pages, tokensOf } from "./manual.ts";

/** The code on each page of the manual, in blocks and within sentences. */
export const manualCode = pages
  .filter((page) => page === "README.md" || dirname(page) === "docs")
  .map((page) =>
    tokensOf(page, "code", "codespan")
      .map(({ text }) => text)
      .join("\n"),
  );

const wordsOf = (text) => text.match(/[\w-]+/g) ?? [];

/** Whether `code` holds every word of a name, a path of keys or a command line. */
export function namedIn(code) {
  const words = new Set(wordsOf(code));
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
