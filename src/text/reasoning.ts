import type { ModelReply } from "../core/model.ts";

const opening = /^\s*<(think|thinking)>/;

/** Moves the thinking that leads a reply's text into its reasoning. */
export function withReasoningApart<Reply extends ModelReply>(reply: Reply): Reply {
  const split = splitThinking(reply.text);
  if (!split) return reply;
  const reasoning = [reply.reasoning, split.thought.trim()].filter(Boolean).join("\n\n") || undefined;
  return { ...reply, text: split.rest.trimStart(), reasoning };
}

function splitThinking(text: string): { thought: string; rest: string } | undefined {
  const [opened = "", tag = "think"] = opening.exec(text) ?? [];
  const closing = `</${tag}>`;
  const end = opened ? firstUnquoted(text, closing) : loneClosing(text);
  if (end >= 0) return { thought: text.slice(opened.length, end), rest: text.slice(end + closing.length) };
  // A reply that was cut off while thinking has no answer.
  return opened ? { thought: text.slice(opened.length), rest: "" } : undefined;
}

/** A model may quote the tag as it thinks. A quoted one is passed over only where another follows. */
function firstUnquoted(text: string, closing: string): number {
  const first = text.indexOf(closing);
  if (first === text.lastIndexOf(closing)) return first;
  const masked = text.replace(/"(?:[^"\\\n]|\\.){0,2000}"/g, (quoted) => " ".repeat(quoted.length));
  return Math.max(first, masked.indexOf(closing));
}

/**
 * Some chat templates open the block in the prompt, so that the reply only closes it. The tag then ends its line or
 * runs straight into the answer, which tells it from one that a sentence quotes.
 */
function loneClosing(text: string): number {
  if (!text.includes("</think>")) return -1;
  const end = text.search(/<\/think>[ \t]*\r?\n|(?<![ "`「])<\/think>(?=[\p{L}\p{N}{]| [\p{Lu}\p{N}])/u);
  const before = text.slice(0, Math.max(0, end));
  const quoted = before.includes("<think>") || /^\s*(```\w*\s*)?[{[]\s*["{]/.test(before);
  return quoted ? -1 : end;
}
