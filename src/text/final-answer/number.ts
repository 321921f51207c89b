import { quotient } from "../phrase/decimal.ts";
import { isDenied } from "../phrase/denial.ts";
import { foldCharacters } from "../phrase/fold.ts";
import { isDoubtful, type Numeral, Numerals } from "../phrase/numbers.ts";
import { isLetter } from "../phrase/parts.ts";
import { matchAt } from "../phrase/pattern.ts";
import { declinedParts } from "../refusal.ts";
import { adverb, alternative, announcement, decoration, ownPart } from "./statement.ts";

/** GSM8K's `####` and `A:` announce only the last line, since elsewhere they open a heading or a working. */
const announced = new RegExp(
  String.raw`(?:${announcement}|(?:^|\n)(?:####|a:)(?=[^\n]{0,200}\s*$)|(?=\\boxed\{))${decoration}${adverb}(?:about |approximately |environ |de |約|[a-z] ?= ?)?${decoration}`,
  "g",
);
const sentenceEnd = /[.!?](?=[*_"]{0,2}\s)|[。\n]|$/g;
/** A closing line that is not about the problem. */
const courtesy = /^\P{L}*$|\b(?:hope|let me know|feel free|anything else|j'espere|n'hesitez)\b|お役に|ご不明/u;
/** What makes two numbers a range or a pair of guesses. */
const hedge = new RegExp(
  String.raw`^[*_}$]{0,3}(?: [a-z]{1,12}|[ァ-ー一-鿿]{1,2})?(?:${alternative}| to | a |-|[~〜]|から)[*_$]{0,3}(?:\\boxed\{)?$`,
);
/** What shows that a number is a term of an expression: a calculation left unfinished, or `2\sqrt{3}`. */
const unfinished = /[*_]{0,2} ?(?:[+×÷=^π√]|[-*/x] ?(?:[\d($]|$)|\\(?:times|cdot|sqrt|pi|div)|\}\{)/y;
const operand = /(?<=[\d)] ?(?:[+×÷^*/-]|\\times|\\cdot|\\div| x) ?\(?|√\(?|\\sqrt\{?|\}\{)/y;

export interface NumberContext {
  /** The numbers of the question are seldom its answer. */
  readonly question?: string;
  /** A text that was cut short has no closing sentence. */
  readonly isCut?: boolean;
}

/** The value of the last number that a text announces as its answer, or else of the one that its closing sentence gives. */
export function finalNumber(
  original: string,
  { question = "", isCut = false }: NumberContext = {},
): string | undefined {
  // GSM8K's `<<3*4=12>>` repeats a calculation for a calculator.
  const cased = ownPart(foldCharacters(original).cased)
    .replace(/<<[^<>\n]{0,200}>>|\[\^?\d{1,2}\](?<=\S \[\d\]|\w\[\d\])/g, "")
    .trimEnd();
  const text = cased.toLowerCase();
  const numerals = new Numerals(text, cased);
  const all = withFractions(
    text,
    [...numerals].filter((numeral) => isStated(text, numeral)),
  );
  const within = (from: number, to: number): Numeral[] => all.filter(({ start }) => start >= from && start < to);
  /** In a calculation, the result comes after the last equals sign. */
  const results = (from: number, to: number): Numeral[] =>
    within(Math.max(from, ...["=", "≈", "\\approx"].map((sign) => text.lastIndexOf(sign, to))), to);

  const starts = new Set(all.map(({ start }) => start));
  const from = Array.from(text.matchAll(announced), ({ 0: words, index }) => index + words.length).findLast((at) =>
    starts.has(numerals.at(at)?.start ?? -1),
  );
  let chosen: Numeral | undefined;
  if (from !== undefined) {
    const [first] = within(numerals.at(from)?.start ?? from, Infinity);
    const to = from + text.slice(from).search(sentenceEnd);
    chosen = first && matchAt(unfinished, text, first.end) ? results(first.start, to)[0] : first;
  } else if (!isCut) {
    const [start, end] = closingSentence(text);
    if (declinedParts(cased.slice(start, end)).length === 0) chosen = conclusion(text, results(start, end), question);
  }
  return chosen && isFinal(text, chosen, all) ? chosen.value : undefined;
}

function isStated(text: string, numeral: Numeral): boolean {
  const { start, end, magnitude } = numeral;
  if (magnitude.ordinal || isLetter(text[start - 1]) || text[start - 1] === "^") return false;
  return !isDoubtful(text, numeral) && !isDenied(text, start, end, true);
}

/** In a final answer, `7/2` is one number, which in prose `24/7` is not. */
function withFractions(text: string, numerals: readonly Numeral[]): Numeral[] {
  const merged: Numeral[] = [];
  for (const below of numerals) {
    const above = merged.at(-1);
    const ratio = above && text.slice(above.end, below.start) === "/" ? Number(above.value) / Number(below.value) : 0;
    if (!above || !ratio || !Number.isFinite(ratio)) merged.push(below);
    else
      merged.splice(-1, 1, { ...above, end: below.end, value: (ratio < 0 ? "-" : "") + quotient(Math.abs(ratio), 1) });
  }
  return merged;
}

function closingSentence(text: string): [start: number, end: number] {
  let closing: [number, number] = [0, 0];
  let start = 0;
  for (const { index: end } of text.matchAll(sentenceEnd)) {
    const sentence = text.slice(start, end);
    if (/\d/.test(sentence) || !courtesy.test(sentence)) closing = [start, end];
    start = end + 1;
  }
  return closing;
}

/** Among the numbers of a closing sentence: the one in bold, the only one that the question lacks, or the last. */
function conclusion(text: string, numbers: readonly Numeral[], question: string): Numeral | undefined {
  const asked = new Set(Array.from(new Numerals(foldCharacters(question).text), ({ value }) => value));
  const bold = numbers.filter(({ start }) => /(?:^|[^\w*])\*\*$/.test(text.slice(Math.max(0, start - 3), start)));
  const fresh = numbers.filter(({ value }) => !asked.has(value));
  return [bold, fresh].find(({ length }) => length === 1)?.[0] ?? numbers.at(-1);
}

function isFinal(text: string, chosen: Numeral, all: readonly Numeral[]): boolean {
  const index = all.indexOf(chosen);
  const [before, after] = [all[index - 1], all[index + 1]];
  if (before && hedge.test(text.slice(before.end, chosen.start))) return false;
  if (after && hedge.test(text.slice(chosen.end, after.start))) return false;
  const isBetween = /(?:between|entre) [^.\n]{1,30} (?:and|et) $/.test(
    text.slice(Math.max(0, chosen.start - 50), chosen.start),
  );
  return !isBetween && !matchAt(unfinished, text, chosen.end) && !matchAt(operand, text, chosen.start);
}
