import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { ModelReply } from "../../core/model.ts";
import { nameKey } from "../../core/names.ts";
import { failed, type Outcome, ok } from "../../core/outcome.ts";

/** A stretch of a reply: prose, or a JSON object. One too broken to repair has no `value`. */
export type Part =
  | { readonly kind: "prose"; readonly text: string }
  | { readonly kind: "object"; readonly text: string; readonly value: JsonObject | undefined };

/** Several times the longest reply that a model writes. */
const longestReply = 1_000_000;
/** Repair takes quadratic time on some texts. */
const longestRepair = 50_000;
const mostPieces = 1_000;
const mostUnclosed = 20;

const thinkingTag = "(?:think|thinking|thought|reasoning)";
const opensThinking = new RegExp(String.raw`^(?:<${thinkingTag}>|\[THINK\])`, "i");
const landmark = new RegExp(String.raw`</${thinkingTag}>|\[/THINK\]|\{(?=\s{0,80}(?:["'“]|[\p{L}_]{1,40} ?:))`, "giu");

/** What a reply says once its thinking is left out. A cut-off reply says nothing: its `8` may have been `85`. */
export async function partsOf({ text, finish }: ModelReply): Promise<Outcome<readonly Part[]>> {
  const reply = text.trim();
  const clean = reply.startsWith("{") ? parseObject(reply) : undefined;
  if (clean) return ok([{ kind: "object", text: reply, value: clean }]);
  if (finish === "length") return failed("the reply was cut off; raise the judge's maxTokens");
  if (finish === "filtered") return failed("the provider's filter withheld the reply");
  if (reply === "") return failed("the reply is empty");
  if (reply.length > longestReply) return failed("the reply is too long to be a verdict");
  const pieces = split(reply);
  if (!pieces) return failed("the reply never leaves its thinking");
  if (pieces.length > mostPieces) return failed("the reply holds too many objects to be a verdict");
  const tail = pieces.at(-1) ?? "";
  if (/^ *\{\s{0,80}(?:["']|$)/m.test(tail.slice(tail.lastIndexOf("}") + 1)))
    return failed("the reply's JSON never ends");
  return ok(
    await Promise.all(
      pieces.map(async (piece, index): Promise<Part> => {
        if (index % 2 === 0) return { kind: "prose", text: piece };
        return { kind: "object", text: piece, value: parseObject(piece) ?? (await repair(piece)) };
      }),
    ),
  );
}

/** Prose and objects in turn, after the last end of thinking that is not inside an object. */
function split(reply: string): string[] | undefined {
  let pieces: string[] = [];
  let thinking = opensThinking.test(reply);
  let start = 0;
  let unclosed = 0;
  for (const { 0: mark, index } of reply.matchAll(landmark)) {
    if (index < start) continue;
    if (mark !== "{") {
      [pieces, thinking, start] = [[], false, index + mark.length];
      continue;
    }
    const end = unclosed < mostUnclosed && !thinking ? endOfObject(reply, index) : undefined;
    if (end !== undefined) {
      pieces.push(reply.slice(start, index), reply.slice(index, end));
      start = end;
    } else if (!thinking) unclosed++;
  }
  return thinking ? undefined : [...pieces, reply.slice(start)];
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

function parseObject(text: string, mend = (json: string): string => json): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(mend(text));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

async function repair(text: string): Promise<JsonObject | undefined> {
  if (text.length > longestRepair) return undefined;
  const { jsonrepair } = await import("jsonrepair");
  // Left bare, `3,5` and `3 or 4` would be mended into the number 3 and a stray key.
  const quoted = text.replace(/(["']: ?)(-?\d(?:[^"'{}[\]\n,]|, ?(?=\d)){0,40})(?=[,}\n])/g, (whole, key, value) =>
    Number.isFinite(Number(value)) || /\/[/*]/.test(value) ? whole : `${key}"${value}"`,
  );
  return parseObject(quoted, jsonrepair);
}

/** The value under the first of `keys` that the object has, however it is spelt. */
export function entryOf(object: JsonObject, keys: readonly string[]): Json | undefined {
  const exact = keys.find((key) => Object.hasOwn(object, key));
  if (exact !== undefined) return object[exact];
  const entries = new Map(Object.entries(object).map(([key, value]) => [nameKey(key), value]));
  return keys.map((key) => entries.get(nameKey(key))).find((value) => value !== undefined);
}
