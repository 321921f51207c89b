import { Statements } from "../../text/statements.ts";

/** A part of a text, which may be marked. The segments of a text, joined, give it back unchanged. */
export interface TextSegment {
  readonly text: string;
  readonly mark?: "required" | "forbidden" | "removed" | "added";
}

export interface Phrases {
  readonly required: readonly string[];
  readonly forbidden: readonly string[];
  readonly expectsRefusal?: boolean;
}

/** Marks phrases wherever the checks would find them. Where two overlap, the forbidden one shows. */
export function markPhrases(text: string, phrases: Phrases): TextSegment[] {
  const marks = new Array<TextSegment["mark"]>(text.length);
  const statements = new Statements(text, phrases);
  for (const phrase of phrases.required) for (const range of statements.said(phrase)) marks.fill("required", ...range);
  for (const phrase of phrases.forbidden) {
    for (const range of statements.mentioned(phrase)) marks.fill("forbidden", ...range);
  }
  const segments: TextSegment[] = [];
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (end < text.length && marks[end] === marks[start]) continue;
    segments.push({ text: text.slice(start, end), mark: marks[start] });
    start = end;
  }
  return segments;
}

export function joined(segments: readonly TextSegment[]): string {
  return segments.map(({ text }) => text).join("");
}
