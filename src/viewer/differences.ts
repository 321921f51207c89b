import { diffArrays } from "diff";
import type { Passage } from "../report/pages/passages.ts";

/** A word, or one character of a script without spaces, or anything else on its own. */
const token =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]\p{M}*|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Hangul}\p{N}\p{M}]+|\s+|./gsu;

/** Texts that take more edits than this, or share less than this, are told apart better by reading than by marks. */
const mostEdits = 600;
const leastShared = 0.35;

/** Two texts, with what each has and the other lacks marked. Absent when they have too little in common. */
export function markDifferences(before: string, after: string): [Passage[], Passage[]] | undefined {
  const changes = diffArrays(before.match(token) ?? [], after.match(token) ?? [], { maxEditLength: mostEdits });
  if (changes === undefined) return undefined;
  const passages = changes.map(
    ({ value, added, removed }): Passage => ({
      text: value.join(""),
      mark: added ? "added" : removed ? "removed" : undefined,
    }),
  );
  const shared = passages.reduce((sum, { text, mark }) => sum + (mark ? 0 : text.length), 0);
  if (shared < leastShared * Math.min(before.length, after.length)) return undefined;
  return [
    bridged(passages.filter(({ mark }) => mark !== "added")),
    bridged(passages.filter(({ mark }) => mark !== "removed")),
  ];
}

/** A lone space between two marks joins them, so that a changed phrase reads as one change. */
function bridged(passages: readonly Passage[]): Passage[] {
  const joined: Passage[] = [];
  for (const [index, { text, mark: own }] of passages.entries()) {
    const last = joined.at(-1);
    const mark = text === " " && last?.mark === passages[index + 1]?.mark ? (own ?? last?.mark) : own;
    if (last && last.mark === mark) joined[joined.length - 1] = { text: last.text + text, mark };
    else joined.push({ text, mark });
  }
  return joined;
}
