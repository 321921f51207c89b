import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe } from "vitest";
import { parseLines, root } from "./command.ts";

const data = process.env.BAREME_DATA && resolve(process.env.BAREME_DATA);

export const dataPath = (...parts) => join(data, ...parts);

/** Tests on one folder of public data. They skip, and say so, when `BAREME_DATA` does not hold it. */
export function describeData(name, title, tests) {
  if (data && existsSync(dataPath(name))) return describe(title, tests);
  process.stderr.write(`Skipped "${title}": set BAREME_DATA to a folder that holds ${name}/\n`);
  return describe.skip(title, tests);
}

/** A file of test/fixtures/cases. */
export function fixture(name) {
  const text = readFileSync(join(root, "test/fixtures/cases", name), "utf8");
  return name.endsWith(".jsonl") ? parseLines(text) : JSON.parse(text);
}
