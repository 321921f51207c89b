import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { root } from "./command.ts";

/** Holds what users can rely on today to the list in a fixture, in both directions. */
export function expectListed(lines, fixture) {
  const current = new Set(lines);
  const file = `test/fixtures/${fixture}`;
  const promised = new Set(readFileSync(join(root, file), "utf8").split("\n").filter(Boolean));
  const lacking = (some, others) => [...some].filter((line) => !others.has(line)).sort();
  expect(lacking(promised, current), "gone, though users may rely on it").toEqual([]);
  expect(lacking(current, promised).join("\n"), `to add to ${file}`).toBe("");
}
