import type { Answer } from "../../../core/answer.ts";
import { link, marker } from "../../../text/citations.ts";
import { foldCharacters, unfolder } from "../../../text/phrase/fold.ts";
import { documentKey, isDocument } from "../../../text/source.ts";
import { editTexts, type PassingAnswer } from "./answer-text.ts";

export type Offsets = readonly [start: number, end: number];

// The brackets and prefix around a name are matched separately, since compiling a pattern for each answer takes a millisecond.
const before = /([[(【])?(?:(?:sources?|refs?|references?|出典|参照|参考) ?: ?)?$/;
const after = /^((?:\.[a-z]{2,4})?)(?![a-z\d])([\])】])?/;

/**
 * Where a text cites: each numbered marker, and each link to or name of one of the sample's documents, with its brackets.
 * A name that is a plain word may be the fact itself, and counts without brackets only with `plainWords`.
 */
export function citationsIn(text: string, { case: testCase, answer }: PassingAnswer, plainWords = false): Offsets[] {
  const documents = [...testCase.sources, ...(answer.citations ?? []), ...(answer.sources ?? [])];
  const names = documents
    .flatMap((source) => documentKey(source) ?? [])
    .flatMap((key) => [key, key.slice(key.lastIndexOf("/") + 1)])
    // A document called "2" would claim every figure.
    .filter((name) => /\p{L}/u.test(name))
    // Markdown may escape a name's hyphens and underscores.
    .flatMap((name) => [name, name.replace(/_/g, "\\$&"), name.replace(/[-_]/g, "\\$&")]);
  const folded = foldCharacters(text);
  const links = [...folded.text.matchAll(link)].filter(([target]) => names.some((name) => isDocument(target, name)));
  const found: Offsets[] = [
    ...[...folded.text.matchAll(marker), ...links].map(({ index, 0: mark }): Offsets => [index, index + mark.length]),
    ...[...new Set(names)].flatMap((name) => [...mentionsOf(name, folded.text)]),
  ];
  const ranges: Offsets[] = [];
  for (const range of found.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    const isNew = range[0] >= (ranges.at(-1)?.[1] ?? 0);
    if (isNew && (plainWords || /[^\p{L} ]/u.test(folded.text.slice(...range)))) ranges.push(range);
  }
  const unfold = unfolder(folded);
  return ranges.map(([start, end]) => [unfold(start), unfold(end)]);
}

function* mentionsOf(name: string, text: string): Generator<Offsets> {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const end = at + name.length;
    const [trail, ending = "", closing] = after.exec(text.slice(end, end + 8)) ?? [];
    if (trail === undefined || /[a-z\d]/.test(text.charAt(at - 1))) continue;
    const [lead = "", opening = ""] = before.exec(text.slice(Math.max(0, at - 16), at)) ?? [];
    const start = at - lead.length;
    yield opening && closing ? [start, end + trail.length] : [start + opening.length, end + ending.length];
  }
}

/** Says of offsets, asked for in rising order, whether each lies in one of the ranges, which are in order too. */
export function within(ranges: readonly Offsets[]): (at: number) => boolean {
  let next = 0;
  return (at) => {
    while ((ranges[next]?.[1] ?? Infinity) <= at) next++;
    return (ranges[next]?.[0] ?? Infinity) <= at;
  };
}

/** A text without some stretches, given in order, nor the gaps that they leave. */
export function without(text: string, ranges: readonly Offsets[]): string {
  if (ranges.length === 0) return text;
  const kept = ranges.map(([start], index) => text.slice(ranges[index - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(ranges.at(-1)?.[1])]
    .join("")
    .replace(/(?<=\S) {2,}/g, " ")
    .replace(/ (?=[.,](?:\s|$))/g, "")
    .trim();
}

/** The same statements, with nothing to say where they come from. */
export function dropCitations(sample: PassingAnswer): Answer {
  const citesByName = !sample.answer.citations?.length && sample.case.checks?.includes("citation");
  const answer = editTexts(sample.answer, (text) => without(text, citationsIn(text, sample, citesByName)));
  return answer.citations?.length ? { ...answer, citations: [] } : answer;
}
