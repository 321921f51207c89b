import type { Answer } from "../../core/answer.ts";
import { foldCharacters, unfolder } from "../../core/phrase-fold.ts";
import { documentKey } from "../../core/source.ts";
import { reworded, type Sample } from "./sample.ts";

export type Range = readonly [start: number, end: number];

const footnote = /\[\^?\d{1,2}(?:, ?\d{1,2})*\]|【\d{1,2}(?:†[^】]*)?】/g;
const label = "(?:(?:sources?|refs?|references?|出典|参照|参考) ?: ?)?";

/**
 * Where a text cites: each footnote mark, and each name of one of the sample's documents, with what frames it. A name
 * that is a plain word, as an encyclopedia's are, may be the fact itself, and counts unframed only with `plainWords`.
 */
export function citationsIn(text: string, { case: testCase, answer }: Sample, plainWords = false): Range[] {
  const documents = [...testCase.sources, ...(answer.citations ?? []), ...(answer.sources ?? [])];
  const names = documents
    .flatMap((source) => documentKey(source) ?? [])
    .flatMap((key) => [key, key.slice(key.lastIndexOf("/") + 1)])
    // A document called "2" would claim every figure.
    .filter((name) => /\p{L}/u.test(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/[-_]/g, "\\\\?$&"));
  const name = `(?<![a-z\\d])(?:${[...new Set(names)].join("|")})(?:\\.[a-z]{2,4})?(?![a-z\\d])`;
  const named = names.length > 0 ? `|[[(【]${label}${name}[\\])】]|${label}${name}` : "";
  const folded = foldCharacters(text);
  const unfold = unfolder(folded);
  return [...folded.text.matchAll(new RegExp(footnote.source + named, "g"))]
    .filter(([found]) => plainWords || /[^\p{L} ]/u.test(found))
    .map(({ index, 0: found }) => [unfold(index), unfold(index + found.length)]);
}

export const isWithin = (ranges: readonly Range[], at: number): boolean =>
  ranges.some(([start, end]) => at >= start && at < end);

/** A text without some stretches, given in order, nor the gaps that they leave. */
export function without(text: string, ranges: readonly Range[]): string {
  if (ranges.length === 0) return text;
  const kept = ranges.map(([start], index) => text.slice(ranges[index - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(ranges.at(-1)?.[1])]
    .join("")
    .replace(/(?<=\S) {2,}/g, " ")
    .replace(/ (?=[.,](?:\s|$))/g, "")
    .trim();
}

/** The same statements, with nothing to say where they come from. */
export function dropCitations(sample: Sample): Answer {
  const citesByName = !sample.answer.citations?.length && sample.case.checks?.includes("citation");
  const answer = reworded(sample.answer, (text) => without(text, citationsIn(text, sample, citesByName)));
  return answer.citations?.length ? { ...answer, citations: [] } : answer;
}
