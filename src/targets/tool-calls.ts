import { excerpt, failureIn, isBareError } from "../core/failed-reply.ts";
import { isList, isObject, type Json, type JsonObject, jsonIn, textOf, valueAt } from "../core/json.ts";
import type { ToolCall } from "../core/message.ts";

/** The value under the first of `keys` that has one. */
export function firstOf(object: JsonObject, keys: readonly string[]): Json | undefined {
  return keys.map((key) => object[key]).find((value) => value !== undefined && value !== null);
}

/** What OpenAI, the AI SDK and DeepEval call a list of calls. */
export const callKeys = ["tool_calls", "toolCalls", "tools_called"];
/** The keys under which OpenAI, Gemini and Bedrock nest a call. */
export const nestedCallKeys = ["function", "custom", "functionCall", "function_call", "toolUse"];
const nameKeys = ["name", "toolName", "tool_name", "tool"];
const argumentKeys = ["arguments", "args", "input", "parameters", "params", "input_parameters", "tool_input", "kwargs"];

/** A reply's list of calls. Without one, the reply says nothing of its calls. */
export function readCalls(list: Json | undefined): ToolCall[] | undefined {
  if (list === undefined || list === null) return undefined;
  if (!isList(list)) throw new Error(`"tool_calls" must be a list, and is ${excerpt(list)}`);
  return list.map(readCall);
}

/** The same for a turn of a conversation, whose list may repeat the calls of earlier turns. */
export function readListedCalls(list: Json | undefined): ToolCall[] | undefined {
  return readCalls(list)?.map((call, at) => {
    const entry = valueAt(list, String(at));
    const id = isObject(entry) ? idOf(entry) : undefined;
    return { ...call, listing: id === undefined ? {} : { id: textOf(id) } };
  });
}

export function idOf(holder: JsonObject): Json | undefined {
  // A message's `id` is its own, and no call's.
  const own = holder.role === undefined && holder.type !== "tool" ? ["id"] : [];
  return firstOf(holder, ["tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", ...own]);
}

export function readCall(entry: Json): ToolCall {
  const nested = isObject(entry) ? firstOf(entry, nestedCallKeys) : undefined;
  const call = isObject(entry) ? { ...entry, ...(isObject(nested) && nested) } : {};
  const name = firstOf(call, nameKeys);
  if (typeof name !== "string" || name.trim() === "") {
    throw new Error(`a tool call must be { name, arguments }, and one is ${excerpt(entry)}`);
  }
  const written = firstOf(call, argumentKeys) ?? {};
  // Some services write no arguments as an empty text.
  const parsed = typeof written === "string" ? jsonIn(written.trim() || "{}") : written;
  const ended = withResult({ name, arguments: isObject(parsed) ? parsed : written }, call);
  if (isObject(parsed) && call.invalid !== true) return ended;
  return { ...ended, error: ended.error ?? "the arguments are not a JSON object", invalid: true };
}

/** The call with the result that `holder` gives it, and failed if either of them says so. */
export function withResult(call: ToolCall, holder: JsonObject): ToolCall {
  const given = firstOf(holder, ["result", "output", "response", "content"]);
  // The AI SDK labels a result.
  const label = isObject(given) && "value" in given ? textOf(given.type ?? "") : "";
  const bare = /^(error-)?(text|json)$/.test(label) ? valueAt(given, "value") : given;
  const parsed = typeof bare === "string" && /^\s*[[{]/.test(bare) ? jsonIn(bare) : undefined;
  const result = parsed ?? bare;
  const stated = firstOf(holder, ["error", "errorText"]);
  const isFailed = label.startsWith("error-") || saysFailed(holder) || hasFailedStatus(holder) || isFailure(result);
  const why = stated !== true && failureIn({ error: stated }) ? stated : isFailed ? result || "it failed" : undefined;
  return { ...call, ...(result !== undefined && { result }), ...(why !== undefined && { error: textOf(why) }) };
}

const saysFailed = ({ error, errorText, isError, is_error, success, ok }: JsonObject): boolean =>
  failureIn({ error, errorText, isError, is_error, success, ok }) !== undefined;

const hasFailedStatus = ({ status, statusCode, status_code }: JsonObject): boolean =>
  /^(error|failed|failure|[45]\d\d)$/i.test(textOf(status ?? statusCode ?? status_code ?? ""));

/** How agents' frameworks hand an exception back to the model. */
const errorText = /^\s*(?:[\w.]*(?:error|exception) ?[:(]|Error (?:executing|invoking|calling) |An error occurred)/i;

/** Stricter than for a reply: a booking that is `cancelled`, or a payment that has `failed`, is a tool's own data. */
function isFailure(result: Json | undefined): boolean {
  if (!isObject(result)) return typeof result === "string" && errorText.test(result);
  const isReport = result.status === "error" || Object.keys(result).length === 1 || isBareError(result);
  return saysFailed(result) || (hasFailedStatus(result) && isReport);
}

/** Whether no argument has one value in a call and another in the other. Either may hold defaults. */
function agree({ arguments: one }: ToolCall, { arguments: other }: ToolCall): boolean {
  if (!isObject(one) || !isObject(other)) return one === other;
  return Object.keys(one).every((key) => !(key in other) || isSame(one[key], other[key]));
}

function isSame(one: Json | undefined, other: Json | undefined): boolean {
  if (typeof one !== "object" || typeof other !== "object" || one === null || other === null) return one === other;
  const keys = new Set([...Object.keys(one), ...Object.keys(other)]);
  return [...keys].every((key) => isSame(Reflect.get(one, key), Reflect.get(other, key)));
}

/** From the surest way to recognise a call to the least sure. One that failed may never have reached its function. */
const pairings: readonly ((stated: ToolCall, seen: ToolCall) => boolean)[] = [
  (stated, seen) => isSame(stated.arguments, seen.arguments) && !stated.error === !seen.error,
  (stated, seen) => isSame(stated.arguments, seen.arguments),
  agree,
  (stated, seen) => !stated.error || Boolean(seen.error),
];

const asSeen = (call: ToolCall): ToolCall =>
  call.listing ? { ...call, listing: { ...call.listing, isSeen: true } } : call;

/** Two accounts of the same turn as one, with each call once. Where they differ, `seen` is what really ran. */
export function mergeCalls(
  stated: readonly ToolCall[] | undefined,
  seen: readonly ToolCall[] | undefined,
): readonly ToolCall[] | undefined {
  if (stated === undefined || seen === undefined) return stated ?? seen;
  const unpaired = new Set(stated);
  const partners = new Map<ToolCall, ToolCall>();
  for (const matches of pairings) {
    for (const call of seen.filter((one) => !partners.has(one))) {
      const partner = [...unpaired].find((one) => one.name === call.name && matches(one, call));
      if (partner && unpaired.delete(partner)) partners.set(call, partner);
    }
  }
  const merged = [...stated];
  let next = 0;
  for (const call of seen) {
    const partner = partners.get(call);
    const at = partner ? merged.indexOf(partner) : next;
    if (!partner) merged.splice(at, 0, call);
    else merged[at] = { ...asSeen(partner), ...call, arguments: (agree(partner, call) ? partner : call).arguments };
    next = Math.max(next, at + 1);
  }
  return merged;
}
