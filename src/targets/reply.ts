import { type Answer, isEmpty, type Source } from "../core/answer.ts";
import { callsTools, excerpt, failureIn } from "../core/failed-reply.ts";
import { isList, isObject, type Json, type JsonObject, jsonIn, textOf, valueAt } from "../core/json.ts";
import { withTexts } from "../core/secrets/texts.ts";
import type { Question, TargetReply } from "../core/target.ts";
import { some } from "../core/wording.ts";
import { withReasoningApart } from "../text/reasoning.ts";
import { afterQuestion, greetingIn, isMessage, type ReadMessage, readMessage, readTurn } from "./reply-messages.ts";
import { sourcesIn } from "./retrieved-lists.ts";
import { callKeys, firstOf, mergeCalls, readCalls, readListedCalls } from "./tool-calls.ts";
import { callsInSpans } from "./traced-calls.ts";

/** What a target said, before it is checked. */
export interface ReplyParts {
  /** May be left to `messages`, or left out beside calls. */
  readonly answer?: Json;
  /** A list, or an object of named lists. */
  readonly sources?: Json;
  /** Named lists that stand beside the answer's own sources. */
  readonly lists?: Json;
  readonly citations?: Json;
  /** A list of calls, in any library's form. */
  readonly tool_calls?: Json;
  /** This turn's chat messages or the whole history, in any library's form. */
  readonly messages?: Json;
  /** Read only for the calls that they show. */
  readonly spans?: Json;
}

/** Beside calls, a text under one of these keys is an answer that was misnamed, and must not be read as none. */
const misnamedAnswers = ["text", "content", "output", "response", "reply", "result", "message", "final_output"];

/** Reads the keys of `ReplyParts`, or `{ error }`. Any other value than an object is the answer itself. */
export function readReply(reply: Json | undefined, question?: Question): TargetReply {
  if (reply === undefined || reply === null) {
    throw new Error("the target returned nothing; return a text or { answer, sources, citations }");
  }
  if (!isObject(reply)) return answerOf({ answer: reply });
  checkEnvelope(reply);
  // LangChain's RetrievalQA calls its answer `result`.
  const { answer = reply.source_documents && reply.result, lists, citations, messages, spans } = reply;
  const parts = {
    answer,
    sources: sourcesIn(reply),
    lists,
    citations,
    messages,
    spans,
    tool_calls: firstOf(reply, callKeys),
  };
  if (answer !== undefined || holdsMessages(messages)) return answerOf(parts, question);
  if (assistantMessageIn(reply)) return answerOf({ ...parts, answer: reply }, question);
  if (!valueAt(parts.tool_calls, "0") || misnamedAnswers.some((key) => reply[key])) {
    throw new Error(lacks(reply, "answer"));
  }
  return answerOf(parts, question);
}

/** Throws if a reply says, beside its answer, that it failed. */
export function checkEnvelope(reply: JsonObject): void {
  const failure = failureIn(reply);
  if (failure === undefined) return;
  // Under the key that Barème gives it, a message is shown whole.
  throw new Error(failureIn({ error: reply.error }) ? textOf(reply.error ?? null) : `the reply says ${failure}`);
}

/** `question` tells where this turn begins in `messages`. */
export function answerOf(parts: ReplyParts, question?: Question): TargetReply {
  const named = isObject(parts.sources) ? parts.sources : undefined;
  const own = named ? undefined : sourcesOf(parts.sources, "sources");
  const lists = named || isObject(parts.lists) ? { ...listsOf(named), ...listsOf(parts.lists) } : undefined;
  const sources = lists && !own?.length ? byRank(Object.values(lists)) : own;
  const citations = sourcesOf(parts.citations, "citations");
  return {
    ...saidAndCalled(parts, question),
    ...(sources && { sources }),
    ...(lists && { lists }),
    ...(citations && { citations }),
  };
}

/** A server may keep notices or a log under that name. */
export function holdsMessages(messages: Json | undefined): messages is readonly Json[] {
  return isList(messages) && messages.some(isMessage);
}

function saidAndCalled({ answer, tool_calls, messages, spans }: ReplyParts, question?: Question): TargetReply {
  const all = holdsMessages(messages) ? exact(messages).map(readMessage) : [];
  const turn = afterQuestion(all, question);
  const read = turn.length > 0 ? readTurn(turn) : undefined;
  const listed = mergeCalls((question?.turn ? readListedCalls : readCalls)(exact(tool_calls)), read?.calls);
  const hasCalls = Boolean(listed?.length);
  if (answer === undefined && !read && !hasCalls) {
    throw new Error("the reply has no answer, and no message of the assistant's after the question");
  }
  const content = answer === undefined || (answer === null && hasCalls) ? saidIn(turn) : contentOf(answer);
  const calls = mergeCalls(mergeCalls(listed, content.tool_calls), callsInSpans(spans));
  const last = read?.messages.at(-1);
  const isSaid = answer === undefined || isEmpty(content) || (last?.role === "assistant" && !last.tool_calls);
  const alsoSaid = saidBeside(content, [...greetingIn(all, question), ...turn]);
  return {
    ...content,
    ...(alsoSaid && { alsoSaid }),
    ...(calls && { tool_calls: calls }),
    ...(read &&
      last && { messages: isSaid ? read.messages : [...read.messages, { role: "assistant", content: content.text }] }),
  };
}

/** All that the assistant said since it was last spoken to: what it says between two calls reaches the user too. */
function saidIn(turn: readonly ReadMessage[]): Answer {
  const own = turn
    .slice(turn.findLastIndex(({ role }) => role === "user") + 1)
    .filter(({ role }) => role === "assistant");
  const said = own.map(({ text }): Answer => withReasoningApart({ text }));
  const joined = (key: "text" | "reasoning"): string => said.flatMap((one) => one[key] || []).join("\n\n");
  return { text: joined("text"), ...(joined("reasoning") && { reasoning: joined("reasoning") }) };
}

function saidBeside(answer: Answer, messages: readonly ReadMessage[]): string {
  return messages
    .filter(({ role }) => role === "assistant")
    .map(({ text }) => withReasoningApart({ text }).text.trim())
    .filter((text) => !answer.text.includes(text))
    .join("\n\n");
}

const exact = <T>(value: T): T => withTexts(value, withoutSuffix);

function contentOf(answer: Json): Answer {
  if (typeof answer === "string") return withReasoningApart({ text: withoutSuffix(answer) });
  const written = JSON.stringify(answer);
  const json = written.replace(/(?<!\\)"(-?\d{16,})n"/g, "$1");
  const value = json === written ? answer : exact(answer);
  const message = assistantMessageIn(value);
  if (message === undefined) return { text: json, value };
  const read = readMessage(message);
  const { calls } = readTurn([read]);
  if (calls.length > 0) return { ...saidIn([read]), value, tool_calls: calls };
  if ((valueAt(message, "content") ?? valueAt(message, "parts") ?? null) === null) {
    throw new Error("the answer is a chat message whose content is null");
  }
  return { ...withReasoningApart({ text: read.text }), value };
}

/** The chat message that an answer is, or wraps as OpenAI's and Ollama's replies do. */
function assistantMessageIn(answer: Json): Json | undefined {
  return ["$", "message", "choices.0.message"]
    .map((path) => valueAt(answer, path))
    .find(
      (message) =>
        isObject(message) &&
        ["assistant", "model", "ai"].includes(textOf(message.role ?? message.type ?? "")) &&
        (message.content !== undefined || isList(message.parts) || callsTools(message)),
    );
}

/**
 * The JSON of a reply. An integer that a number would round becomes its digits and an `n`, and is written out in full
 * in the answer's text; in its value and in a source it is a string.
 */
export function parseReply(text: string): Json | undefined {
  const reply = jsonIn(text);
  if (reply === undefined || !/(?<![\d.])\d{16}/.test(text)) return reply;
  const keep = (token: string): string =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}n"` : token;
  return jsonIn(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, keep));
}

const withoutSuffix = (text: string): string => text.replace(/^(-?\d{16,})n$/, "$1");

/** Says that a reply has nothing at `path`, and what it has instead. */
export function lacks(reply: Json, path: string): string {
  const keys = keysOf(reply, 3);
  const shown = some(keys, keys.length, 30);
  return `the reply has no "${path}"; ${keys.length > 0 ? `its keys are: ${shown}` : `it is ${excerpt(reply)}`}`;
}

/** The paths within a value, outermost first. A list is shown by its first item. */
function keysOf(value: Json | undefined, depth: number): string[] {
  if (depth === 0 || typeof value !== "object" || value === null) return [];
  const entries = Object.entries(isList(value) ? value.slice(0, 1).filter(isObject) : value);
  const inner = entries.flatMap(([key, item]) => keysOf(item, depth - 1).map((path) => `${key}.${path}`));
  return [...entries.map(([key]) => key), ...inner];
}

/** The lists of an object, without what a search says beside them, such as its query or its time. */
function listsOf(value: Json | undefined): Record<string, Source[]> {
  if (!isObject(value)) return {};
  const failure = failureIn(value);
  if (failure) throw new Error(`the search failed: it says ${failure}`);
  const lists = Object.entries(value).filter((entry): entry is [string, Json[]] => isList(entry[1]));
  if (lists.length === 0 && Object.keys(value).length > 0) {
    throw new Error(`"sources" must be a list or an object of named lists, and is ${excerpt(value)}`);
  }
  return Object.fromEntries(lists.map(([name, list]) => [name, list.flatMap((item) => itemsOf(item, name))]));
}

function sourcesOf(value: Json | undefined, name: string): Source[] | undefined {
  if (value === undefined || value === null) return undefined;
  if (value === "") return [];
  return (isList(value) ? value : [value]).flatMap((item) => itemsOf(item, name));
}

/** Vector stores also give `[document, score]` pairs, and a list of results per query. */
function itemsOf(item: Json, name: string): Source[] {
  if (typeof item === "string" || typeof item === "number") return [withoutSuffix(String(item))];
  if (isObject(item)) return [exact(item)];
  if (!isList(item)) throw new Error(`"${name}" must hold ids or objects, and holds ${excerpt(item)}`);
  const scored = item.length === 2 && typeof item[0] !== "number" && typeof item[1] === "number";
  return (scored ? item.slice(0, 1) : item).flatMap((inner) => itemsOf(inner, name));
}

/** Every list's first result, then every list's second, and so on. */
function byRank(lists: readonly (readonly Source[])[]): Source[] {
  const longest = Math.max(0, ...lists.map((list) => list.length));
  return Array.from({ length: longest }, (_, rank) => lists.flatMap((list) => list.slice(rank, rank + 1))).flat();
}
