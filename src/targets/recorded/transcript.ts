import { mostTurns } from "../../core/case.ts";
import { keysNamed, usualNames } from "../../core/column-names.ts";
import { messageOf } from "../../core/errors.ts";
import { excerpt } from "../../core/failed-reply.ts";
import { isList, isObject, type Json, type JsonObject, jsonIn, textOf } from "../../core/json.ts";
import type { Question, RecordedTurn, TargetReply } from "../../core/target.ts";
import { count } from "../../core/wording.ts";
import { isBlank } from "../../text/cells.ts";
import { checkedJson } from "../no-answer.ts";
import { checkEnvelope, holdsMessages, readReply } from "../reply.ts";
import { readMessage } from "../reply-messages.ts";
import { callKeys, firstOf, mergeCalls, readCalls } from "../tool-calls.ts";

/** One turn as a file has it. Not every file has the user's side. */
interface WrittenTurn {
  readonly input?: Json;
  readonly reply: JsonObject;
}

/** The answer to a single question. `rows` are the case's, and `subject` names them in errors. */
export function answerFrom(rows: readonly JsonObject[], question: Question, subject: string): TargetReply {
  const [row = {}] = rows;
  const turns = rows.length === 1 && row.answer !== undefined ? [] : turnsIn(rows, question);
  const last = turns.at(-1);
  // Messages may open with worked examples, and wrap the question in a prompt.
  const endsWithIt = !row.turns && rows.length === 1 && plain(last?.input ?? "").includes(plain(question.input));
  if (turns.length > 1 && !endsWithIt) {
    throw new Error(`${subject} has ${count(turns.length, "turn")}, and the case is one question`);
  }
  checkEnvelope(row);
  return replyOf(row.turns && last ? last.reply : row, question);
}

/** The whole of a conversation, checked against the case's script. */
export function transcriptFrom(rows: readonly JsonObject[], question: Question, subject: string): RecordedTurn[] {
  const { script = [], open } = question;
  const [row = {}] = rows;
  if (rows.length === 1) checkEnvelope(row);
  const written = turnsIn(rows, question);
  const [least, most] = open ? [Math.max(script.length, 1), mostTurns] : [script.length, script.length];
  if (written.length < least || written.length > most) {
    const wanted = open ? `takes ${least} to ${most}` : `has ${least}`;
    throw new Error(`${subject} has ${count(written.length, "turn")}, and the case ${wanted}`);
  }
  if (script.length > 0 && written.every(({ reply }, at) => reply.answer === script[at])) {
    throw new Error(`${subject} has the questions for turns; name the answers' column: fields: { turns: COLUMN }`);
  }
  const turns = written.map(({ input: said, reply }, at): RecordedTurn => {
    const input = script[at] ?? said;
    try {
      if (input === undefined) throw new Error("a case with a goal needs what the user said, as the turn's input");
      if (said !== undefined && plain(said) !== plain(input)) {
        throw new Error(`the user says ${excerpt(said)}, and in the case ${excerpt(input)}`);
      }
      return { input, reply: replyOf(reply, { ...question, input }) };
    } catch (error) {
      throw new Error(`${subject}, turn ${at + 1}: ${messageOf(error)}`);
    }
  });
  const calls = turns.flatMap(({ reply }) => reply.tool_calls ?? []);
  if (mergeCalls(calls, readCalls(firstOf(row, callKeys)) ?? [])?.length !== calls.length) {
    throw new Error(`${subject} lists tool calls that none of its turns has; put each in its turn`);
  }
  return turns;
}

function replyOf(reply: JsonObject, question: Question): TargetReply {
  const seconds = typeof reply.latency === "number" ? reply.latency : null;
  return { ...checkedJson(readReply(reply, question), question.input), seconds };
}

const plain = (value: Json): string =>
  textOf(typeof value === "string" ? (jsonIn(value) ?? value) : value)
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim();

function turnsIn(rows: readonly JsonObject[], { history = [] }: Question): WrittenTurn[] {
  const [row = {}] = rows;
  if (rows.length > 1) return rows.map(withInput);
  if (isList(row.turns)) return row.turns.filter(isObject).map(withInput);
  if (!holdsMessages(row.messages)) return [withInput(row)];
  const turns = splitByUser(row.messages, history.length > 0);
  const fixed = history.filter(({ role }) => role === "user");
  const repeatsHistory = fixed.every(({ content }, at) => plain(content) === plain(turns[at]?.input ?? ""));
  return repeatsHistory && turns.length > fixed.length ? turns.slice(fixed.length) : turns;
}

function withInput(reply: JsonObject): WrittenTurn {
  const [key = ""] = keysNamed(Object.keys(reply), ["input", "question", "user", ...usualNames.input]);
  return { input: isBlank(reply[key]) ? undefined : reply[key], reply };
}

function splitByUser(messages: readonly Json[], hasHistory: boolean): WrittenTurn[] {
  const turns: { input: string; reply: { messages: Json[] } }[] = [];
  let lastRole: string | undefined;
  for (const [at, message] of messages.entries()) {
    const { role, text, calls } = readMessage(message);
    lastRole = role;
    // A greeting goes with the first turn.
    if (role === "user")
      turns.push({ input: text, reply: { messages: turns.length === 0 ? messages.slice(0, at) : [] } });
    else if (turns.length === 0 && calls.length > 0 && !hasHistory) {
      throw new Error("the transcript has tool calls before the user's first message, which belong to no turn");
    }
    turns.at(-1)?.reply.messages.push(message);
  }
  // A last word that got no answer, such as a simulated user's sign to stop, is no turn.
  return lastRole === "user" ? turns.slice(0, -1) : turns;
}
