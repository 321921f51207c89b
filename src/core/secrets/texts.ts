import { isList, isObject } from "../json.ts";

export const hidden = "[hidden]";

type Change = (text: string, key: string | undefined) => string;

/**
 * Data with each of its texts changed, in the order of its JSON. A text is given with the key that holds it, and a key
 * with none. What does not change stays the same object.
 */
export function withTexts<T>(value: T, change: Change, key = ""): T {
  if (typeof value === "string") return change(value, key) as T;
  if (isList(value)) {
    const items = value.map((item) => withTexts(item, change, key));
    return items.every((item, index) => item === value[index]) ? value : (items as T);
  }
  if (!isObject(value)) return value;
  let changed = false;
  const entries = Object.entries(value).map(([name, item]) => {
    const entry = [change(name, undefined), withTexts(item, change, name)] as const;
    changed ||= entry[0] !== name || entry[1] !== item;
    return entry;
  });
  return changed ? (Object.fromEntries(entries) as T) : value;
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

/** A text with other words in some places, which are in order and apart. */
export function spliced<Place extends { readonly start: number; readonly end: number }>(
  text: string,
  places: readonly Place[],
  words: (place: Place) => string,
): string {
  const parts = places.map((place, index) => text.slice(places[index - 1]?.end ?? 0, place.start) + words(place));
  return places.length === 0 ? text : parts.join("") + text.slice(places.at(-1)?.end);
}

/** A secret as it is, within JSON, and within an address or a form. */
export function spellingsOf(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1);
  const inUrl = new URLSearchParams({ "": secret }).toString().slice(1);
  return [...new Set([secret, escaped, escaped.replaceAll("/", "\\/"), inUrl, inUrl.replaceAll("+", "%20")])];
}

/** A key without the scheme that a header puts before it. */
export const bare = (secret: string): string => secret.trim().replace(/^(bearer|basic|token)\s+/i, "");
