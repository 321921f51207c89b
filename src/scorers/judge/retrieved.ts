import type { Answer, Source } from "../../core/answer.ts";
import { clip } from "../../core/wording.ts";
import { documentOf, textKeys, textOfSource } from "../../text/source.ts";
import { keysOfSource } from "../../text/source-match.ts";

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

/** Says what stands in place of a passage's text, if one has none and no other passage of its document does. */
export function unreadFault({ sources = [], lists = {} }: Answer): string | undefined {
  const all = [sources, ...Object.values(lists)].flat();
  const read = new Set(all.filter((source) => textOfSource(source) !== undefined).map(documentOf));
  read.delete(undefined);
  return textlessFault((sources.length > 0 ? sources : all).filter((source) => !read.has(documentOf(source))));
}

/** Says what the first source without text has instead. */
export function textlessFault(sources: readonly Source[]): string | undefined {
  const unread = sources.find((source) => textOfSource(source) === undefined);
  if (unread === undefined) return undefined;
  const seen =
    typeof unread === "string" ? `it is only the name "${clip(unread, 60)}"` : `its keys are ${keysOfSource(unread)}`;
  return `a retrieved passage has no text: ${seen}. Return each as an object with one of ${textKeys.join(", ")}`;
}

/** Passages as a judge reads them, each under its document's name. */
export function showPassages(passages: readonly Passage[]): string {
  return passages
    .map(({ document, text }) => [document && `[${document}]`, text].filter(Boolean).join("\n"))
    .join("\n\n");
}
