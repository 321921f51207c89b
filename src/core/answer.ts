import type { Json, JsonObject } from "./json.ts";
import type { ToolCall } from "./message.ts";

/** A document's id, or an object that names its document and may hold the retrieved `text`. */
export type Source = string | JsonObject;

/** Why a model stopped early: its token cap or context, or a safety filter. */
export type Finish = "length" | "filtered";

/** What a target gave for one case. */
export interface Answer {
  /** What scorers of text read: the answer, the content of a chat message, or the JSON of any other value. */
  readonly text: string;
  /** The answer itself, when it is not a string. */
  readonly value?: Json;
  /** What was retrieved, best first. Absent when the target says nothing about retrieval. */
  readonly sources?: readonly Source[];
  /** Each named result list, for a target that searches in several ways. */
  readonly lists?: Readonly<Record<string, readonly Source[]>>;
  readonly citations?: readonly Source[];
  /** The assistant's other messages, such as a greeting. They earn nothing, and what is forbidden is looked for in them. */
  readonly alsoSaid?: string;
  /** A model's thinking, kept apart and never scored. */
  readonly reasoning?: string;
  readonly finish?: Finish;
  /** In the order that they were made. Absent when the target says nothing about its calls. */
  readonly tool_calls?: readonly ToolCall[];
  /** Set when the model was still calling tools at `maxSteps`, and so never answered. */
  readonly unfinished?: true;
  /** For a conversation, each exchange. As stored, `text` is the last answer; as scored whole, it is all of them. */
  readonly turns?: readonly Exchange[];
  /** Set when a simulated user had not finished at its last allowed turn. */
  readonly cutShort?: true;
}

/** One turn of a conversation, as it went. */
export interface Exchange {
  readonly input: Json;
  readonly answer: Answer;
}

/** Whether an answer is blank, or holds only characters that cannot be seen. */
export function isEmpty({ text }: Pick<Answer, "text">): boolean {
  return !/[^\s\p{Cc}\p{DI}]/u.test(text);
}

export function isUnfinished({ unfinished, turns = [] }: Answer): boolean {
  return unfinished === true || turns.some(({ answer }) => answer.unfinished);
}
