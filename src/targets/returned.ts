import { types } from "node:util";
import { messageOf } from "../core/errors.ts";
import { checkSize } from "../core/failed-reply.ts";
import { isObject, type Json } from "../core/json.ts";

/** The keys of a reply that are scored. The others may hold anything. */
const scoredKeys = ["answer", "sources", "lists", "citations"];

/** What a function returned, as JSON. Throws on what JSON would pass off as `{}` or as a text, such as a promise. */
export function jsonOf(result: unknown): Json | undefined {
  if (result === undefined) return result;
  if (typeof result === "string") {
    checkSize(result);
    return result;
  }
  const reply = typeof result === "object" && result !== null && !faultOf(result) ? opened(result) : undefined;
  const parts: [string, unknown][] = isObject(reply)
    ? scoredKeys.map((key) => [key, reply[key]])
    : [["answer", result]];
  // Every part is searched before any is refused, so that each promise gets its handler.
  const [fault] = parts.flatMap(([key, part]) => faultsIn(part, new Set()).map((what) => `as its ${key}, ${what}`));
  if (fault) throw new Error(`the target returned, ${fault}`);
  const json = written(result);
  checkSize(json);
  return JSON.parse(json);
}

function faultsIn(value: unknown, seen: Set<object>): string[] {
  if (typeof value !== "object" || value === null || seen.has(value)) return [];
  // Bytes may be a source's own business, such as a thumbnail, but they hide the text of an answer.
  if (ArrayBuffer.isView(value)) return seen.size === 0 ? ["bytes; decode them"] : [];
  seen.add(value);
  // Its rejection would otherwise end the whole run, where one step has failed.
  if (types.isPromise(value)) value.catch(() => undefined);
  const fault = faultOf(value);
  if (fault) return [fault];
  const inside = opened(value);
  return typeof inside === "object" && inside !== null
    ? Object.values(inside).flatMap((item) => faultsIn(item, seen))
    : [];
}

/** One level of an object, as it will be written. */
function opened(value: object): unknown {
  if (ArrayBuffer.isView(value)) return undefined;
  return "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : plain("", value);
}

function faultOf(value: object): string | undefined {
  const has = (method: PropertyKey): boolean => typeof Reflect.get(value, method) === "function";
  if (value instanceof Error || types.isNativeError(value)) return `an exception: ${messageOf(value)}`;
  if (has("then")) return "a promise; await it";
  if (has("arrayBuffer")) return "a response that was not read; await its text() or json()";
  const isStream = has(Symbol.asyncIterator) || has("getReader") || has("pipe") || has("next") || has("subscribe");
  return isStream ? "a stream or a generator; read it to its end, and return the whole" : undefined;
}

function written(result: unknown): string {
  try {
    return JSON.stringify(result, plain) ?? "null";
  } catch (error) {
    throw new Error(`what the target returned cannot be written as JSON: ${messageOf(error)}`);
  }
}

/** `JSON.stringify` would refuse a big integer, and write a set, a map or an error as `{}`. */
function plain(_key: string, value: unknown): unknown {
  if (typeof value === "bigint" || value instanceof Error) return messageOf(value);
  if (value instanceof Set) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
}
