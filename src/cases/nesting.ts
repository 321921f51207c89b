import { knownField } from "../core/case-field.ts";
import { isList, isObject, type JsonObject } from "../core/json.ts";
import type { FileRecord } from "../core/record.ts";

/** SQuAD's levels: an article has paragraphs, and a paragraph has questions. */
export const nestedLists = ["paragraphs", "qas"];

/** A record for each question that is nested in this one, with the fields of the levels above it. */
export function unnest(record: FileRecord): FileRecord[] {
  if (!nestedLists.some((key) => key in record.values)) return [record];
  const spelt = questionsIn(record.spelt);
  return questionsIn(record.values).map((values, index) => ({ ...record, values, spelt: spelt[index] ?? values }));
}

function questionsIn(entry: JsonObject): JsonObject[] {
  const key = nestedLists.find((name) => isList(entry[name]));
  if (key === undefined || Object.keys(entry).some((name) => knownField(name) === "input")) return [entry];
  // The id of an article is not that of its questions.
  const { [key]: children, id: _, ...shared } = entry;
  if (!isList(children) || !children.every(isObject)) return [entry];
  return children.flatMap((child) => questionsIn({ ...shared, ...child }));
}
