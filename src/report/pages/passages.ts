import { Statements } from "../../text/statements.ts";

/** A stretch of a text. The passages of a text, joined, give it back unchanged. */
export interface Passage {
  readonly text: string;
  readonly mark?: "required" | "forbidden" | "removed" | "added";
}

export interface Phrases {
  readonly required: readonly string[];
  readonly forbidden: readonly string[];
  readonly expectsRefusal?: boolean;
}

/** Marks phrases wherever the checks would find them. Where two overlap, the forbidden one shows. */
export function markPhrases(text: string, phrases: Phrases): Passage[] {
  const marks = new Array<Passage["mark"]>(text.length);
  const statements = new Statements(text, phrases);
  for (const phrase of phrases.required) for (const range of statements.said(phrase)) marks.fill("required", ...range);
  for (const phrase of phrases.forbidden) {
    for (const range of statements.mentioned(phrase)) marks.fill("forbidden", ...range);
  }
  const passages: Passage[] = [];
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (end < text.length && marks[end] === marks[start]) continue;
    passages.push({ text: text.slice(start, end), mark: marks[start] });
    start = end;
  }
  return passages;
}

export function joined(passages: readonly Passage[]): string {
  return passages.map(({ text }) => text).join("");
}
