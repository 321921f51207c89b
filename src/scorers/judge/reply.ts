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

/** The sentence so far introduces the words of what is being graded. */
const quoting =
  /(?:\b(?:answer|response|reply|output|assistant|model|it|réponse|elle)\b[^.!?\n]{0,40}\b(?:says?|said|contains?|includes?|holds?|writes?|wrote|claims?|states?|returns?|prints?|reads|was|(?:ends|starts|opens) with|consists of|is (?:only|just|merely)|dit|contient|écrit|inclut|renvoie|se termine par|se limite à)(?: (?:only|just|simply|this|the (?:following|text|json|string)|seulement|ceci))* ?[:,]?|\n *>)\s*(?:```\w*\s*|["'`“«] ?)?$/iu;
const quotedJa = /^[\s"`」』]*(?:と(?:だけ|のみ)?(?:書|記|あ|出力|答|述|返|いう)|を(?:含|出力|返)|が含)/;

/** Whether what follows `lead` is a quotation from the answer, and not the judge's own words. */
export function isQuoted(lead: string, rest: string): boolean {
  return quoting.test(lead.slice(-120)) || quotedJa.test(rest);
}

const compact = (text: string): string => text.replace(/\s/g, "");

/**
 * What a reply says once its thinking, and the JSON that it quotes from `answer`, are left out. A cut-off reply says
 * nothing: its `8` may have been `85`.
 */
export async function partsOf({ text, finish }: ModelReply, answer = ""): Promise<Outcome<readonly Part[]>> {
  const reply = text.replace(/\p{DI}/gu, "").trim();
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
  const graded = pieces.length > 1 ? compact(answer) : "";
  // A reply that is one object and no more is the judge's own, even if the answer holds the same.
  const isAlone = pieces.length === 3 && `${pieces[0]}${tail}`.replace(/```\w*/g, "").trim() === "";
  const isCopied = (piece: string): boolean => !isAlone && graded.includes(compact(piece));
  return ok(
    await Promise.all(
      pieces.map(async (piece, index): Promise<Part> => {
        if (index % 2 === 0) return { kind: "prose", text: piece };
        if (isCopied(piece) || isQuoted(pieces[index - 1] ?? "", pieces[index + 1] ?? ""))
          return { kind: "prose", text: "…" };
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
