import { isList } from "../json.ts";

export const hidden = "[hidden]";

type TextChange = (text: string, key: string | undefined) => string;

/**
 * Data with each of its texts changed, in the order of its JSON. A text is given with the key that holds it, and a key
 * with none. What does not change stays the same object, and is not copied. With `numbers`, those count as texts.
 */
export function withTexts<T>(value: T, change: TextChange, numbers = false, key = ""): T {
  if (typeof value === "string") return change(value, key) as T;
  if (typeof value === "number" && numbers) {
    const text = change(String(value), key);
    return text === hidden ? (text as T) : value;
  }
  if (typeof value !== "object" || value === null) return value;
  if (isList(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const item = withTexts(value[index], change, numbers, key);
      if (Object.is(item, value[index])) continue;
      copy ??= [...value];
      copy[index] = item;
    }
    return (copy ?? value) as T;
  }
  let entries: [string, unknown][] | undefined;
  let index = 0;
  for (const name in value) {
    const newName = change(name, undefined);
    const item = withTexts(value[name], change, numbers, name);
    if (newName !== name || !Object.is(item, value[name])) {
      entries ??= Object.entries(value);
      entries[index] = [newName, item];
    }
    index++;
  }
  return entries ? (Object.fromEntries(entries) as T) : value;
}

/** How many times data holds the word that stands for a secret. */
export function marksIn(value: unknown): number {
  let marks = 0;
  withTexts(value, (text) => {
    if (text.includes(hidden)) marks += text.split(hidden).length - 1;
    return text;
  });
  return marks;
}

/** A stretch of a text. */
export interface CharRange {
  readonly start: number;
  readonly end: number;
}

/** A text with other words in some ranges, which are in order and do not overlap. */
export function spliced<Range extends CharRange>(
  text: string,
  ranges: readonly Range[],
  words: (range: Range) => string,
): string {
  if (ranges.length === 0) return text;
  const parts = ranges.map((range, index) => text.slice(ranges[index - 1]?.end ?? 0, range.start) + words(range));
  return parts.join("") + text.slice(ranges.at(-1)?.end);
}

/** The ranges in order. Of two that overlap, the first is kept, or else the longer. */
export function withoutOverlaps<Range extends CharRange>(ranges: readonly Range[]): Range[] {
  const kept: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (range.start >= (kept.at(-1)?.end ?? 0)) kept.push(range);
  }
  return kept;
}

/** A secret as it is, within JSON, and within an address or a form. */
export function spellingsOf(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1);
  const inUrl = new URLSearchParams({ "": secret }).toString().slice(1);
  return [...new Set([secret, escaped, escaped.replaceAll("/", "\\/"), inUrl, inUrl.replaceAll("+", "%20")])];
}

/** A key without the scheme that a header puts before it. */
export const bare = (secret: string): string => secret.trim().replace(/^(bearer|basic|token)\s+/i, "");
