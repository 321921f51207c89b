import type { Json, JsonObject } from "./json.ts";

/** One message of a dialogue, in OpenAI's form, which is the one that users' code and files already speak. */
export type Message = TextMessage | AssistantMessage | ToolMessage;

export type TextMessage = { readonly role: "system" | "user"; readonly content: string };

export type AssistantMessage = {
  readonly role: "assistant";
  readonly content: string;
  readonly tool_calls?: readonly RequestedCall[];
  /** What a provider wants back with its calls, such as a signed thought. Only that provider reads it. */
  readonly provider?: Json;
};

export type ToolMessage = {
  readonly role: "tool";
  readonly tool_call_id: string;
  readonly name: string;
  readonly content: string;
  readonly is_error?: boolean;
};

/** A call as a model asks for it. Its arguments are a text that may not be JSON. */
export type RequestedCall = {
  readonly id: string;
  readonly type: "function";
  readonly function: { readonly name: string; readonly arguments: string };
};

/** A tool as a model is told of it. */
export type ToolSchema = {
  readonly name: string;
  readonly description?: string;
  /** The JSON Schema of its arguments. */
  readonly parameters: JsonObject;
};

/** A call that the system under test made. */
export type ToolCall = {
  readonly name: string;
  /** An object; or the text as it was written, when that is not JSON. */
  readonly arguments: Json;
  readonly result?: Json;
  /** Why the call failed. */
  readonly error?: string;
  /** Set when the failure is the caller's own: an unknown tool, or arguments that are not JSON or break the schema. */
  readonly invalid?: true;
  /** Set when a turn lists it just as the turn before did, and nothing shows that it was made again. */
  readonly maybeEarlier?: true;
  /** For one of a turn's `tool_calls`, until `ownCalls` reads it: its id, and whether a message or a trace shows it too. */
  readonly listing?: { readonly id?: string; readonly isSeen?: true };
};

/** What can be wrong with the calls of an answer. */
export type ToolFault =
  "forbidden_call" | "invalid_call" | "missing_call" | "wrong_argument" | "call_order" | "extra_call";
