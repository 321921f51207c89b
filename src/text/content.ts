import { type Answer, isEmpty } from "../core/answer.ts";
import { isList, isObject, type Json, jsonIn } from "../core/json.ts";

/** The answer as data, also where a model wrote its JSON as text or in a code fence. */
function dataOf({ text, value }: Answer): Json {
  if (value !== undefined) return value;
  if (!/^\s*[`[{"n]/.test(text)) return text;
  const bare = text
    .trim()
    .replace(/^```(?:json)?([\s\S]*)```$/i, "$1")
    .trim();
  const data = /^(?:[[{"]|null)/.test(bare) ? jsonIn(bare) : undefined;
  return data === undefined ? text : data;
}

/** The values at the ends of some data, but for those under the keys that are `skipped`. */
function leavesOf(data: Json, skipped?: RegExp): Json[] {
  const [leaves, pending]: [Json[], Json[]] = [[], [data]];
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (!isList(value) && !isObject(value)) leaves.push(value);
    else for (const [key, item] of Object.entries(value)) if (!skipped?.test(key)) pending.push(item ?? null);
  }
  return leaves.reverse();
}

/** An empty code fence, empty tags or an ellipsis. */
const bareMarkup = /^(?:\s|```(?:\w*\n)?|<(\w+)[^<>]*>\s*<\/\1>|<br ?\/?>|\.{3}|…){1,20}$/;

/** Whether an answer is empty, bare markup, or JSON with only nulls and such texts, as `{}` and `{"text": ""}` are. */
export function holdsNothing(answer: Answer): boolean {
  return leavesOf(dataOf(answer)).every(
    (leaf) => leaf === null || (typeof leaf === "string" && (isEmpty({ text: leaf }) || bareMarkup.test(leaf))),
  );
}

/** The keys under which JSON repeats what the assistant was given. */
const given = /^(?:sources?|citations?|documents?|passages?|contexts?|question|query|input)$/i;

/** The keys under which JSON gives the answer itself. */
const main = /^(?:(?:final_?)?answer|r[eé]s?ponse|reply|text|message|content|回答)$/i;

/**
 * What an answer says to its reader. In JSON that is the answer itself, then its other sentences, and no label such as
 * `"confidence": "low"`.
 */
export function proseOf(answer: Answer): string {
  const data = dataOf(answer);
  if (typeof data === "string") return data;
  const first = isObject(data) ? Object.entries(data).find(([key]) => main.test(key))?.[1] : undefined;
  const lead = typeof first === "string" || typeof first === "number" ? [first] : [];
  const texts = leavesOf(data, given).filter((leaf): leaf is string => typeof leaf === "string" && leaf !== lead[0]);
  const said = [...lead, ...texts.filter((text) => /\S \S+ \S|[ぁ-ん]/.test(text))];
  return (said.length > 0 ? said : texts).join("\n");
}
