import { problemsOf } from "../../core/errors.ts";
import { isList, isObject, type Json, type JsonObject, jsonIn } from "../../core/json.ts";
import type { FileRecord } from "../../core/record.ts";
import type { Reading } from "../format.ts";
import { parseJson } from "../json.ts";
import { limits } from "../limits.ts";
import { openText } from "../text.ts";
import { recordsOf, type Tree, unwrap } from "../tree.ts";

/** JSON or JSON Lines, told apart by the content, since each is often saved under the other's name. */
export async function* read(reading: Reading): AsyncIterable<FileRecord> {
  const { file } = reading;
  const text = await openText(file, reading);
  if (!isJsonLines(await text.opening(), reading)) {
    for (const tree of parseJson(await text.whole(), file)) yield* recordsOf(unwrap(tree, reading), reading);
    return;
  }
  let line = 0;
  for await (const lines of text.lines()) {
    for (const content of lines) {
      line++;
      const values = parsePlain(content);
      if (values) yield { values, spelt: values, place: { file, line } };
      else for (const tree of parseLine(content, line, reading)) yield* recordsOf(tree, reading);
    }
  }
}

/** Several lines, of which the first is whole JSON or, should it be broken, most of the next ones are objects. */
function isJsonLines(opening: readonly string[], reading: Reading): boolean {
  const [first, ...next] = opening.filter((line) => !/^\s*(#|\/\/|```|$)/.test(line)).slice(0, 20);
  if (first === undefined || next.length === 0) return false;
  const isWhole = parseLine(first, 1, { ...reading, onProblem: () => undefined }).length > 0;
  // The lines of an array end in commas, and those of an indented object do not start with a brace.
  const objects = next.filter((line) => /^\{.*\}$/s.test(line.trimEnd()));
  return isWhole || (objects.length * 2 > next.length && !/(\[|\},)$/.test(first.trimEnd()));
}

function parseLine(content: string, line: number, { file, onProblem }: Reading): Tree[] {
  try {
    return parseJson(content, file, line);
  } catch (error) {
    for (const problem of problemsOf(error)) onProblem(problem);
    return [];
  }
}

/** A number that JavaScript would spell otherwise: `27.0`, `1e3`, `-0`, or one with too many digits. */
const respeltNumber = /[:,[]\s*(?:-0\b(?!\.)|-?(?:\d+\.\d*0\b|[\d.]{16}|[\d.]{1,16}[eE]|0\.0{6}))/;
const keyEnd = /"\s*:/g;
const longestPlainLine = 1 << 21;

/** The object on a line, when `JSON.parse` reads it and provably loses nothing. It is much the faster parser. */
function parsePlain(line: string): JsonObject | undefined {
  if (line === "" || line.length > longestPlainLine) return undefined;
  const value = jsonIn(line);
  if (!isObject(value) || respeltNumber.test(line)) return undefined;
  let written = 0;
  while (keyEnd.test(line)) written++;
  return countKeys(value, 0) === written ? value : undefined;
}

/** Not a number past the limit on nesting. */
function countKeys(value: Json | undefined, depth: number): number {
  if (depth > limits.nesting) return Number.NaN;
  let count = 0;
  if (isList(value)) for (const item of value) count += countKeys(item, depth + 1);
  else if (isObject(value)) for (const key in value) count += 1 + countKeys(value[key], depth + 1);
  return count;
}
