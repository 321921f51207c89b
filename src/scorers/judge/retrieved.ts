import type { Answer } from "../../core/answer.ts";
import { documentOf, textOfSource } from "../../core/source.ts";

export interface Passage {
  readonly document: string | undefined;
  readonly text: string | undefined;
}

/** What the target retrieved, best first, each passage once. */
export function passagesOf({ sources = [], lists = {} }: Answer): Passage[] {
  const passages = [sources, ...Object.values(lists)]
    .flat()
    .map((source) => ({ document: documentOf(source), text: textOfSource(source)?.trim() || undefined }));
  return [...new Map(passages.map((passage) => [`${passage.document}\n${passage.text}`, passage])).values()];
}

/** Passages as a judge reads them, each under its document's name. */
export function showPassages(passages: readonly Passage[]): string {
  return passages
    .map(({ document, text }) => [document && `[${document}]`, text].filter(Boolean).join("\n"))
    .join("\n\n");
}
