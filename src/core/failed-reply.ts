import type { HttpReply } from "./http.ts";
import { isObject, type Json, type JsonObject, jsonIn, valueAt } from "./json.ts";

const largestReplyMiB = 16;
/** In bytes, for every kind of target and model. */
export const largestReply = largestReplyMiB * 2 ** 20;
export const tooLarge = `the reply is too large: over the size limit of ${largestReplyMiB} MiB`;

export function checkSize(reply: string): void {
  if (Buffer.byteLength(reply) > largestReply) throw new Error(tooLarge);
}

export function excerpt(value: Json): string {
  const json = JSON.stringify(value);
  // Cutting between words leaves no half of a key, which could no longer be recognised and hidden.
  return json.length > 200 ? json.slice(0, 200).replace(/[\w+/=.~%-]*$/, "…") : json;
}

/** Servers spell one key as `error_message`, `errorMessage` or `ErrorMessage`. */
const plainKey = (key: string): string => key.toLowerCase().replace(/[_-]/g, "");

const errorKey = /^(err|errors?|erreurs?|exception|traceback|(is|has)error|err(or)?(message|msg|text|code|type))$/;
const explanationKey = /^(message|msg|details?|reason|description)$/;
const reportKey = /^(success|ok|status|statuscode|code|type|object|name|stack|param|requestid|timestamp)$/;
const isFalse = /^false$/i;
const failedState = /^(error|errored|erreur|fail|failed|failure|aborted|[45]\d\d)$/i;

/** The keys that say how a request went, each with the values that mean failure. */
const states = new Map(
  Object.entries({
    success: isFalse,
    ok: isFalse,
    status: failedState,
    state: failedState,
    statuscode: failedState,
    code: failedState,
    type: /^error$/i,
    object: /^error$/i,
    event: /^error$/i,
  }),
);

/** The first that is present is read: beside `finish_reason`, vLLM's `stop_reason` is the user's own stop word. */
const finishKeys = ["finish_reason", "finishReason", "done_reason", "stop_reason", "stopReason"];
const brokenFinish =
  /abort|error|cancel|fail|time_?out|interrupt|insufficient|malformed|pause_turn|^(un)?load$|^other$|(unexpected|many)_tool|missing_thought/i;

/** Whether a model's reason for stopping says that it broke off. A token cap or a filter leaves an answer to score. */
export function brokeOff(reason: string | undefined): boolean {
  // Gemini's OTHER is a failure, while the AI SDK's "other" is any reason that it does not know.
  return reason !== undefined && reason !== "other" && brokenFinish.test(reason);
}

/** What an object that wraps an answer says went wrong, if anything. `own` is the key that leads to the answer. */
export function failureIn(envelope: Json | undefined, own?: string): string | undefined {
  if (!isObject(envelope)) return undefined;
  const entries = Object.entries(envelope).filter(([key]) => key !== own);
  const sign = entries.find(isError) ?? entries.find(isFailedState) ?? brokenFinishIn(envelope);
  if (sign === undefined) return undefined;
  const explanation = Object.entries(envelope).find((entry) => entry[0] !== sign[0] && isExplanation(entry));
  return [sign, ...(explanation ? [explanation] : [])]
    .map(([key, value = null]) => `${key}: ${excerpt(value)}`)
    .join(", ");
}

/** Where the services that generate text put their state, around that text. */
const modelEnvelopes = ["$", "0", "0.details", "details", "meta_info", "message", "choices.0", "candidates.0"];

/** As `failureIn`, for a whole reply in any provider's form. */
export function failureInWhole(reply: Json): string | undefined {
  return modelEnvelopes.map((path) => failureIn(valueAt(reply, path))).find(Boolean);
}

/** Whether an answer holds a report of failure and nothing else. A list of `errors` may be what was asked for. */
export function isBareError(answer: Json): boolean {
  const entries = isObject(answer) ? Object.entries(answer) : [];
  const isReport = ([key]: Entry): boolean =>
    plainKey(key) !== "errors" && [errorKey, explanationKey, reportKey].some((kind) => kind.test(plainKey(key)));
  return (
    entries.every(isReport) && (entries.some(isError) || (entries.some(isFailedState) && entries.some(isExplanation)))
  );
}

type Entry = readonly [key: string, value: Json | undefined];

function isError([key, value]: Entry): boolean {
  if (!errorKey.test(plainKey(key))) return false;
  // JavaScript writes an exception as `{}`.
  return !saysNothing(value) || (!/s$/i.test(key) && isObject(value) && Object.keys(value).length === 0);
}

function isFailedState([key, value]: Entry): boolean {
  return typeof value !== "object" && states.get(plainKey(key))?.test(String(value)) === true;
}

function isExplanation([key, value]: Entry): boolean {
  return explanationKey.test(plainKey(key)) && !saysNothing(value);
}

/** The ways in which languages and spreadsheets write "no error", Go's zero struct among them. */
function saysNothing(value: Json | undefined): boolean {
  if (!value) return true;
  if (typeof value === "object") return Object.values(value).every(saysNothing);
  return /^(|0|false|none|null|nan|ok|success|no errors?|\[\])$/i.test(String(value).trim());
}

function brokenFinishIn(envelope: JsonObject): Entry | undefined {
  const key = finishKeys.find((name) => envelope[name]);
  if (key === undefined) return undefined;
  // SGLang gives an object.
  const reason = valueAt(envelope[key], "type") ?? envelope[key];
  return typeof reason === "string" && brokeOff(reason) ? [key, envelope[key]] : undefined;
}

export const onlyToolCalls = "the reply has tool calls and no answer; Barème runs no tools";

/** Whether a message in OpenAI's form, or one like it, asks for a tool. */
export function callsTools(message: Json | undefined): boolean {
  return ["tool_calls.0", "toolCalls.0", "function_call"].some((path) => valueAt(message, path));
}

const streamType = /event-stream|nd-?json|json-?(l|seq)|stream\+json/i;
const eventStream =
  /^\s*(?:(?::|id:|retry:|event:).*[\r\n]+)*data:(?: ?(?:\{"|\[DONE\])|.*\r?\n\s*(?:data:|event:)|.*\r?\n\r?\n$)/;
const page =
  /<(!doctype html|html|head|body|title|form|meta|script)[\s>]|<h1>[^<]{0,80}(\b[45]\d\d\b|error|sign in|log ?in)/i;

/** Whether a text is server-sent events as they travel. */
export function isEventStream(text: string): boolean {
  return eventStream.test(text.slice(0, 10_000));
}

/** What a body of status 200 is, when it can be neither one JSON value nor an answer in plain text. */
export function unreadableBody({ headers, text }: HttpReply, isJson: boolean): string | undefined {
  const type = headers["content-type"] ?? "";
  const said = (what: string): string => `the reply has no answer: it is ${what}: ${excerpt(text.slice(0, 1000))}`;
  if (streamType.test(type) || (!isJson && (isEventStream(text) || isLineStream(text)))) {
    return `${said("a stream")}; streams are not read, so ask the server for one whole reply`;
  }
  if (isJson) return undefined;
  // The type alone tells nothing: Flask and Express label any text as HTML.
  if (/^\s*<(?!think)/.test(text) && page.test(text.slice(0, 10_000))) return said("not JSON but a web page");
  return type.includes("json") && /^\s*(\{|\[\s*[{"])/.test(text)
    ? said("JSON that is cut off or malformed")
    : undefined;
}

/** NDJSON, or the AI SDK's older stream, whose lines are as `0:"text"`. */
function isLineStream(text: string): boolean {
  const [first = "", second = ""] = text.trimStart().split(/[\r\n]+/, 2);
  if (/^[\da-k]:["{[]/.test(first)) return jsonIn(first.slice(2)) !== undefined;
  return isObject(jsonIn(first)) && second.startsWith("{");
}
