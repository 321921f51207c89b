import { isList, isObject, type Json, textOf } from "../core/json.ts";
import { isBlank, listOf } from "../text/cells.ts";

/** Names that promise several answers, so that even `a; b` in a cell, or a list of numbers, is several. */
export const pluralName = /(?:answers|references|truths|targets|attendues)$/i;
const quotedList = /^\[\s*(["']).*["']\s*\]$/s;

/** The acceptable answers that a value lists, or undefined when it is one answer as it stands. */
export function alternativesIn(value: Json, isPlural: boolean, cells = false): string[] | undefined {
  const isListCell = cells && typeof value === "string" && (isPlural || quotedList.test(value.trim()));
  const items = isListCell ? listOf(value, true) : isObject(value) ? answersOf(value) : value;
  if (!isList(items)) return undefined;
  const isAnswer = (item: Json): boolean => typeof item === "string" || isSpan(item);
  // `[["a", "b"]]` is how to expect a list of texts.
  const wrapsList = items.length === 1 && isList(items[0]) && items[0].length > 0 && items[0].every(isAnswer);
  if (!isPlural && !wrapsList && !isObject(value) && !(items.length > 0 && items.every(isAnswer))) return undefined;
  const texts = items.map((item) => (isObject(item) && (isPlural || isSpan(item)) ? (item.text ?? item) : item));
  return [...new Set(texts.filter((text) => !isBlank(text)).map(textOf))];
}

/** SQuAD gives each answer with its place in the context. */
export const isSpan = (value: Json | undefined): boolean => isObject(value) && "answer_start" in value;

/** SQuAD's `{ text: [...], answer_start: [...] }` and TriviaQA's `{ value, aliases }`. */
function answersOf(value: Json): Json | undefined {
  if (!isObject(value)) return undefined;
  if (isSpan(value)) return [value.text ?? []].flat();
  return typeof value.value === "string" && isList(value.aliases) ? [value.value, ...value.aliases] : undefined;
}
