import { diffArrays } from "diff";
import type { Passage } from "../report/pages/passages.ts";

/** A word, a run of one Japanese script, or anything else on its own. */
const token =
  /\p{sc=Han}{1,4}|\p{sc=Hiragana}+|[\p{sc=Katakana}ー]+|(?:(?![\p{sc=Han}ぁ-ヿ])[\p{L}\p{N}\p{M}])+|\s+|./gsu;

/** Texts that take more edits than this, or share less than this, are told apart better by reading than by marks. */
const mostEdits = 600;
const leastShared = 0.3;
/** Under this length, there is nothing to be lost in. */
const short = 80;

/** Two texts, with what each has and the other lacks marked. Absent when they have too little in common. */
export function markDifferences(before: string, after: string): [Passage[], Passage[]] | undefined {
  const changes = diffArrays(before.match(token) ?? [], after.match(token) ?? [], { maxEditLength: mostEdits });
  if (changes === undefined) return undefined;
  const passages = changes.map(({ value, added, removed }): Passage => {
    return { text: value.join(""), mark: added ? "added" : removed ? "removed" : undefined };
  });
  const [old, fresh] = [sideOf(passages, "removed"), sideOf(passages, "added")];
  const shared = old.reduce((sum, { text, mark }) => sum + (mark ? 0 : text.length), 0);
  const extended = after.includes(before) || before.includes(after);
  const longest = Math.max(before.length, after.length);
  return extended || longest < short || shared >= leastShared * longest ? [old, fresh] : undefined;
}

/** A lone character shared between two changes is mere chance: it joins them, so that a changed phrase reads as one. */
function sideOf(passages: readonly Passage[], own: Passage["mark"]): Passage[] {
  const side: Passage[] = [];
  for (const [index, passage] of passages.entries()) {
    const byChance = passage.text.length === 1 && passages[index - 1]?.mark && passages[index + 1]?.mark;
    const mark = passage.mark ?? (byChance ? own : undefined);
    const last = side.at(-1);
    if (mark && mark !== own) continue;
    if (last && last.mark === mark) side[side.length - 1] = { text: last.text + passage.text, mark };
    else side.push({ text: passage.text, mark });
  }
  return side;
}
