import type { Answer } from "../core/answer.ts";
import { excerpt, isBareError, isEventStream, isWebPage, statusPhrase } from "../core/failed-reply.ts";
import { isList, isObject, type Json, textOf, textsIn } from "../core/json.ts";

/** What JavaScript and Python write for a value that was put into a text without being awaited or read. */
const placeholder = new RegExp(
  [
    String.raw`\[object (?:Promise|Object|Response|(?:Async)?Generator|ReadableStream)\]`,
    String.raw`Promise \{\s+<(?:pending|rejected)>`,
    String.raw`<(?:coroutine|generator|async_generator) object [\w.<>]{1,200}`,
    String.raw`<[\w.]{1,200} object at 0x`,
    "<_?(?:Task|Future|GatheringFuture) (?:pending|finished|at 0x)",
    String.raw`<Response \[\d{3}`,
  ].join("|"),
  "g",
);

/** Code, and what a sentence puts in quotes. */
const quotation = /```[\s\S]*?```|`[^`\n]{1,500}`|(?<=\p{L} )["'“«][^"'”»\n]{1,200}["'”»]|「[^」\n]{1,200}」/gu;

/** An exception with its frames, as Python, then JavaScript, Java and .NET, then Go print one. */
const stackTraces = [
  /^\s*(?:.{0,80}:\s+)?Traceback \(most recent call last\):\s*(?:File "|\.{3}|\n\s|$)/,
  /^\s*(?:Exception in thread ".*" |Uncaught )?[\w.$]*(?:Error|Exception)\b.*(?:\n.+){0,20}?\n[ \t]+at .*(?::\d+|\)|:line \d+)[ {\r]*(?:\n|$)/,
  /^\s*panic: .*\s+goroutine \d+/,
];

/** Gives back an answer, and throws on what only stands in the place of one. `input` is what was asked. */
export function checked<Reply extends Answer>(reply: Reply, input: Json): Reply {
  const fault = faultOf(reply, input);
  if (fault !== undefined) throw new Error(fault);
  return reply;
}

/** As `checked`, for an answer that someone else wrote as JSON, which makes `{}` of a promise or an exception. */
export function checkedJson<Reply extends Answer>(reply: Reply, input: Json): Reply {
  if (!isEmptyObject(reply.value)) return checked(reply, input);
  throw new Error(
    `the answer is ${excerpt(reply.value ?? null)}, which is how JSON writes an unawaited promise or an exception`,
  );
}

function isEmptyObject(value: Json | undefined): boolean {
  return isList(value)
    ? value.length > 0 && value.every(isEmptyObject)
    : isObject(value) && Object.values(value).every(isEmptyObject);
}

function faultOf({ text, value, sources = [], lists = {}, citations = [] }: Answer, input: Json): string | undefined {
  if (value === null || (isList(value) && value.length > 0 && value.every((item) => item === null))) {
    return "the answer is null";
  }
  if (value !== undefined && isBareError(value)) return `the answer is an error: ${excerpt(value)}`;
  if (stackTraces.some((trace) => trace.test(text))) {
    const said = text.split("\n").findLast((line) => /^[\w.$]+[: ]/.test(line) && !line.startsWith("goroutine"));
    return `the answer is an exception: ${excerpt(said ?? text.trim())}`;
  }
  if (isErrorPage(text) && !/html/i.test(textOf(input))) return `the answer is a server's error page: ${excerpt(text)}`;
  if (isEventStream(text)) return `the answer is an event stream, which is not read: ${excerpt(text.slice(0, 1000))}`;
  // A retrieved page may speak of anything, so only a source that begins as a placeholder is one.
  const ids = [sources, citations, ...Object.values(lists)].flat().filter((source) => typeof source === "string");
  const suspects = [
    ["the answer holds", textsIn(value ?? text)],
    ["a source is", ids.filter((id) => id.slice(0, 250).search(placeholder) === 0)],
  ] as const;
  for (const [where, texts] of suspects) {
    const found = texts.flatMap(placeholdersIn).find((one) => !textOf(input).includes(one));
    if (found) return `${where} "${found}": a value was made into text before it was awaited or read`;
  }
  return undefined;
}

function placeholdersIn(text: string): string[] {
  return text.search(placeholder) < 0 ? [] : (text.replace(quotation, "").match(placeholder) ?? []);
}

function isErrorPage(text: string): boolean {
  if (!isWebPage(text)) return false;
  const [heading = ""] = /<(?:title|h1|body)\b[^>]*>\s*[^<\s][^<]*/i.exec(text.slice(0, 10_000)) ?? [];
  return statusPhrase.test(heading) || />\s*(?:[45]\d\d\b|error\b)|\b[45]\d\d: /i.test(heading);
}
