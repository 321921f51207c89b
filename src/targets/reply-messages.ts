import { excerpt } from "../core/failed-reply.ts";
import { isList, isObject, type Json, type JsonObject, textOf } from "../core/json.ts";
import type { Message, RequestedCall, ToolCall } from "../core/message.ts";
import type { Question } from "../core/target.ts";
import { callKeys, firstOf, idOf, nestedCallKeys, readCall, withResult } from "./tool-calls.ts";

/** A message in any library's form, with what it says set apart from its calls and from the results that it brings. */
export interface ReadMessage {
  readonly role: Message["role"];
  readonly text: string;
  readonly calls: readonly JsonObject[];
  readonly results: readonly JsonObject[];
}

/** By OpenAI's roles and its Responses API's types, LangChain's types and classes, and Gemini's `model`. */
const roles: readonly (readonly [RegExp, Message["role"]])[] = [
  [/^(system|developer)(Message)?$/i, "system"],
  [/^(user|human)(Message)?$/i, "user"],
  [/^(assistant|model|ai)(Message(Chunk)?)?$|_call$|^reasoning$/i, "assistant"],
  [/^(tool|function)(Message)?$|_call_output$/i, "tool"],
];

/** A message out of LangChain's wrappings: a pair, `messages_to_dict`'s `data`, or `toJSON`'s `kwargs`. */
function unwrapped(item: Json): JsonObject {
  if (isList(item)) return item.length === 2 ? { role: item[0], content: item[1] } : {};
  if (!isObject(item)) return {};
  if (isObject(item.kwargs) && isList(item.id)) return { type: item.id.at(-1), ...item.kwargs };
  return isObject(item.data) && item.content === undefined ? { type: item.type, ...item.data } : item;
}

function roleOf({ role, type }: JsonObject): Message["role"] | undefined {
  return roles.find(([names]) => names.test(textOf(role ?? type ?? "")))?.[1];
}

export const isMessage = (item: Json): boolean => roleOf(unwrapped(item)) !== undefined;

export function readMessage(item: Json): ReadMessage {
  const message = unwrapped(item);
  const role = roleOf(message);
  if (role === undefined) throw new Error(`"messages" must hold { role, content }, and holds ${excerpt(item)}`);
  const content = firstOf(message, ["content", "parts", "text", "refusal"]) ?? "";
  const parts = isList(content) ? content.filter(isObject) : [];
  const results = parts.flatMap(resultIn);
  const text = isList(content) ? content.map(textOfPart).join("") : textOf(content);
  if (role === "tool") return { role, text: "", calls: [], results: results.length > 0 ? results : [flat(message)] };
  // Anthropic and Gemini put results in a user's message, which begins no turn.
  if (role !== "assistant") return { role: results.length > 0 ? "tool" : role, text, calls: [], results };
  return { role, text, calls: callsIn(message, parts), results };
}

/** Parts that hold thinking, a call or a result are no part of what is said. */
function textOfPart(part: Json): string {
  const isThought = isObject(part) && (part.thought === true || /think|reason/.test(textOf(part.type ?? "")));
  const text = isObject(part) ? part.text : part;
  return typeof text === "string" && !isThought ? text : "";
}

function resultIn(part: JsonObject): JsonObject[] {
  const nested = firstOf(part, ["functionResponse", "function_response", "toolResult"]);
  if (isObject(nested)) return [flat(nested)];
  return /(^|_)tool[_-](result|error)$/.test(textOf(part.type ?? "")) ? [flat(part)] : [];
}

/** A result that comes as parts of text is that text. */
function flat(holder: JsonObject): JsonObject {
  const { content } = holder;
  const isText = isList(content) && content.length > 0 && content.every((part) => isObject(part) && isTextPart(part));
  return isText ? { ...holder, content: content.map(textOfPart).join("") } : holder;
}

const isTextPart = (part: JsonObject): boolean => part.type === "text" || Object.keys(part).join() === "text";

function callsIn(message: JsonObject, parts: readonly JsonObject[]): JsonObject[] {
  const type = textOf(message.type ?? "");
  // The Responses API names its own tools by their type, as in `web_search_call`.
  if (type.endsWith("_call")) return [{ name: type.slice(0, -5), arguments: message.action, ...message }];
  const listed = [
    ...entriesOf(firstOf(message, callKeys)),
    ...entriesOf(message.invalid_tool_calls).map((call) => ({ ...call, invalid: true })),
    ...entriesOf(message.function_call),
  ];
  // LangChain lists again the calls that are parts of the content.
  const ids = new Set(listed.map(idOf));
  return [...listed, ...parts.flatMap(callIn).filter((call) => !ids.has(idOf(call)))];
}

function entriesOf(list: Json | undefined): JsonObject[] {
  if (list === undefined || list === null) return [];
  const entries = isList(list) ? list : [list];
  if (entries.every(isObject)) return entries.filter(isObject);
  throw new Error(`a message's tool calls must be a list of { name, arguments }, and are ${excerpt(list)}`);
}

function callIn(part: JsonObject): JsonObject[] {
  const nested = firstOf(part, nestedCallKeys);
  if (isObject(nested)) return [{ id: idOf(part), ...nested }];
  const type = textOf(part.type ?? "");
  if (resultIn(part).length > 0) return [];
  // The AI SDK's interface names a tool in its part's type.
  if (/^tool-(?!call$|invocation$|approval)/.test(type)) return [{ ...part, name: type.slice(5) }];
  if (isObject(part.toolInvocation)) return [part.toolInvocation];
  return /tool[_-](use|call)$|^function_call$|^dynamic-tool$/.test(type) ? [part] : [];
}

/** What the assistant said before the user's first word, unless the case itself has it say so. */
export function greetingIn(
  messages: readonly ReadMessage[],
  { turn = 1, history = [] }: Partial<Question> = {},
): ReadMessage[] {
  const first = turn === 1 ? messages.findIndex(({ role }) => role === "user") : -1;
  return messages.slice(0, Math.max(0, first)).filter(({ text }) => !history.some(({ content }) => content === text));
}

/**
 * The messages that follow the question, among those of an agent that may return its whole history.
 * An agent may also write to its model as a user, in mid-turn, so the question is looked for before the last such message.
 */
export function afterQuestion(messages: readonly ReadMessage[], question?: Question): ReadMessage[] {
  const asked = textOf(question?.input ?? "").trim();
  const history = question?.history ?? [];
  const wasAskedBefore = history.some(({ role, content }) => role === "user" && content.includes(asked));
  const own = wasAskedBefore ? -1 : messages.findLastIndex(({ role, text }) => role === "user" && text.includes(asked));
  // The agent's own messages may quote the question, so one that is the question itself comes first.
  const exact = messages.findLastIndex(({ role, text }) => role === "user" && text.trim() === asked);
  const isEarlier = ({ role, text }: ReadMessage): boolean =>
    role === "user" && history.some((one) => one.role === "user" && one.content === text);
  const found = exact >= 0 && !messages.slice(exact + 1).some(isEarlier) ? exact : own;
  const start = found >= 0 ? found : messages.findLastIndex(({ role }) => role === "user");
  if (start < 0) return withoutEarlierTurns(messages, history);
  // Without the question, they may go on from the turn before, whose answer is no answer to this one.
  const before = history.findLastIndex(({ role }) => role === "user");
  const opening = messages[start]?.text;
  const isOld = opening !== undefined && opening.trim() !== asked && opening === history[before]?.content;
  return messages.slice(start + (isOld ? history.length - before : 1)).filter(({ role }) => role !== "system");
}

/** An agent may return all that it has said and called so far, with none of the user's messages. */
function withoutEarlierTurns(messages: readonly ReadMessage[], history: readonly Message[]): ReadMessage[] {
  const own = messages.filter(({ role }) => role !== "system");
  const earlier = history.filter(({ role }) => role === "assistant" || role === "tool");
  const isRepeated = (old: Message, at: number): boolean =>
    old.role === "assistant"
      ? own[at]?.text === old.content && own[at].calls.length === (old.tool_calls?.length ?? 0)
      : own[at]?.role === old.role;
  return own.length > earlier.length && earlier.every(isRepeated) ? own.slice(earlier.length) : own;
}

interface OpenCall {
  readonly id: string;
  readonly hasId: boolean;
  readonly at: number;
  readonly call: ToolCall;
}

/** One turn's calls with their results, and its messages in OpenAI's form. */
export function readTurn(turn: readonly ReadMessage[]): { calls: ToolCall[]; messages: Message[] } {
  const calls: ToolCall[] = [];
  const messages: Message[] = [];
  const open: OpenCall[] = [];
  for (const { role, text, calls: entries, results } of turn) {
    const requested = entries.map((entry): RequestedCall => {
      const [call, given] = [readCall(entry), idOf(entry)];
      const id = textOf(given ?? `call_${calls.length + 1}`);
      open.push({ id, hasId: given !== undefined, at: calls.push(call) - 1, call });
      return { id, type: "function", function: { name: call.name, arguments: textOf(call.arguments) } };
    });
    if (role === "assistant" && (text !== "" || requested.length > 0)) {
      messages.push({ role, content: text, ...(requested.length > 0 && { tool_calls: requested }) });
    }
    for (const holder of results) {
      const { id, at, call } = takeCall(open, holder);
      const ended = withResult(call, holder);
      calls[at] = ended;
      const content = typeof holder.content === "string" ? holder.content : textOf(ended.result ?? ended.error ?? "");
      messages.push({
        role: "tool",
        tool_call_id: id,
        name: call.name,
        content,
        ...(ended.error && { is_error: true }),
      });
    }
  }
  return { calls, messages };
}

/** Ids may be absent, as Ollama's are, or used again, so a result goes to the first call that still waits for it. */
function takeCall(open: OpenCall[], holder: JsonObject): OpenCall {
  const [id, name] = [idOf(holder), firstOf(holder, ["name", "toolName", "tool_name"])];
  const byId = open.findIndex((one) => one.hasId && one.id === textOf(id ?? ""));
  const byName = open.findIndex(({ hasId, call }) => (!hasId || id === undefined) && (name ?? call.name) === call.name);
  const [taken] = byId >= 0 || byName >= 0 ? open.splice(byId >= 0 ? byId : byName, 1) : [];
  if (taken) return taken;
  throw new Error(`"messages" holds a tool's result, and not the call that it answers: ${excerpt(holder)}`);
}
