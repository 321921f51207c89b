import { diffArrays } from "diff";
import type { TextSegment } from "../report/pages/segments.ts";

/** A word, a run of one Japanese script, or anything else on its own. */
const token =
  /\p{sc=Han}{1,4}|\p{sc=Hiragana}+|[\p{sc=Katakana}ー]+|(?:(?![\p{sc=Han}ぁ-ヿ])[\p{L}\p{N}\p{M}])+|\s+|./gsu;

/** Past this many edits, or under this share of common text, a diff is noise and is not shown. */
const mostEdits = 600;
const leastShared = 0.3;
/** Texts under this length are always diffed. */
const short = 80;

/** Two texts, with what each has and the other lacks marked. Absent when they have too little in common. */
export function markDifferences(before: string, after: string): [TextSegment[], TextSegment[]] | undefined {
  const changes = diffArrays(before.match(token) ?? [], after.match(token) ?? [], { maxEditLength: mostEdits });
  if (changes === undefined) return undefined;
  const segments = changes.map(({ value, added, removed }): TextSegment => {
    return { text: value.join(""), mark: added ? "added" : removed ? "removed" : undefined };
  });
  const [old, fresh] = [sideOf(segments, "removed"), sideOf(segments, "added")];
  const shared = old.reduce((sum, { text, mark }) => sum + (mark ? 0 : text.length), 0);
  const extended = after.includes(before) || before.includes(after);
  const longest = Math.max(before.length, after.length);
  return extended || longest < short || shared >= leastShared * longest ? [old, fresh] : undefined;
}

/** A single character that two changes share is a coincidence: it is merged with them, so that a phrase is marked whole. */
function sideOf(segments: readonly TextSegment[], own: TextSegment["mark"]): TextSegment[] {
  const side: TextSegment[] = [];
  for (const [index, segment] of segments.entries()) {
    const byChance = segment.text.length === 1 && segments[index - 1]?.mark && segments[index + 1]?.mark;
    const mark = segment.mark ?? (byChance ? own : undefined);
    const last = side.at(-1);
    if (mark && mark !== own) continue;
    if (last && last.mark === mark) side[side.length - 1] = { text: last.text + segment.text, mark };
    else side.push({ text: segment.text, mark });
  }
  return side;
}
