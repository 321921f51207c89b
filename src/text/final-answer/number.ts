import { quotient } from "../phrase/decimal.ts";
import { isDenied } from "../phrase/denial.ts";
import { foldCharacters } from "../phrase/fold.ts";
import { isDoubtful, type Numeral, Numerals } from "../phrase/numbers.ts";
import { isLetter } from "../phrase/parts.ts";
import { matchAt } from "../phrase/pattern.ts";
import { declinedParts } from "../refusal.ts";
import { adverb, alternative, announcement, decoration, ownPart } from "./statement.ts";

/** GSM8K's `####` and `A:` announce a bare number or the last line, since elsewhere they open a heading or a working. */
const announced = new RegExp(
  String.raw`(?:${announcement}|(?:^|\n)(?:####|a:)(?=[^\n]{0,200}$| ?[-$]{0,2}[\d,.]{1,30}\n)|(?=\\boxed\{))${decoration}${adverb}(?:about |approximately |environ |de |約|[a-z] ?= ?)?${decoration}`,
  "g",
);
const sentenceEnd = /[.!?](?=[*_"]{0,2}\s)|[。\n]|$/g;
/** A closing line that is not about the problem. */
const courtesy =
  /^\P{L}*$|^\s*\(|以上です|\b(?:hope|let me know|feel free|anything else|j'espere|n'hesitez)\b|お役に|ご不明/u;
/** What stands between two numbers, after the first one's unit. */
const between = (words: string): RegExp =>
  new RegExp(String.raw`^[*_}$]{0,3}(?: [a-z]{1,12}|[ァ-ー一-鿿]{1,2})?(?:${words})[*_$]{0,3}(?:\\boxed\{)?$`);
const orElse = between(alternative);
const upTo = between(" to | a |-|[~〜]|から");
const bound = /(?<=(?:between|entre) [^.\n]{1,30} (?:and|et) |(?:is|est) (?:(?:more|less) than|(?:plus|moins) de) )/y;
const correction = /\b(?:wait|actually|mistake|correction|en fait|erreur|pardon)\b|訂正|間違/;
/** GSM8K's `<<3*4=12>>`, which repeats a calculation, and a citation's `[1]`. */
const annotation = /<<[^<>\n]{0,200}>>|(?<=\S ?)\[\^?\d{1,2}\](?!\{)/g;
/** What shows that a number is a term of an expression: a calculation left unfinished, or `2\sqrt{3}`. */
const unfinished = /[*_]{0,2} ?(?:[+×÷=^π√]|[-*/x] ?(?:[\d($]|$)|\\(?:times|cdot|sqrt|pi|div)|\}\{)/y;
const operand = /(?<=[\d)] ?(?:[+×÷^*/-]|\\times|\\cdot|\\div| x) ?\(?|√\(?|\\sqrt\{?|\}\{)/y;

/** The exponent of `m²`, which folding would make a number of. */
const unitPower = /[⁰¹²³⁴-⁹⁻](?<=\p{L}.)[⁰¹²³⁴-⁹]{0,2}/gu;
const inExponent = /(?<=\^[{(]?)/y;
const measure = String.raw`(?:(?:year|month|week|day|hour|hr|minute|min|second|sec|an|semaine|jour|heure|seconde|pound|lb|ounce)s?|mois|h|feet|foot|ft|inch(?:es)?|oz)\b|時間?|[分秒年日]|週間|[かヶカ]月`;
/** From the first number of "2 hours 30 minutes" to its end. */
const mixedUnits = new RegExp(
  String.raw` ?(?:${measure})(?:,| and| et|と)? ?(?:\d{1,3}|[a-z-]{3,12}) ?(?:${measure})`,
  "y",
);
/** The rest of "2 hours and a half" and of `2h30`. */
const remainder = new RegExp(String.raw`(?: ?(?:${measure}))?(?: and a half| et demi|半)| ?(?:h|heures?) ?\d\d\b`, "y");
const minutesOfHour = /(?<=\d ?(?:h|heures?) )\d\d\b/y;
/** The "one" of a rate: "for 1 hour", 1人分. */
const perOne = /(?<=\b(?:per|for|pour|par) )1 [a-z]|[1一][ァ-ー一-鿿つ]{1,3}(?:分|あたり|当たり|につき)/y;
const checkLabel =
  /(?<=[\n.。])[ *_#(]{0,6}(?:(?:verification|(?:double-|quick |sanity )?check|verifions|検算|確認|確かめ)[*_ ]{0,3}:|to (?:verify|check)[,:]|検算すると)/;
/** What shows that a check failed, or goes on to a result of its own. */
const afterthought = /\b(?:not|but|so|thus|therefore|instead|pas|mais|donc)\b|n't|ない|ません|よって|したがって/;

export interface NumberContext {
  /** The numbers of the question are seldom its answer. */
  readonly question?: string;
  /** A text that was cut short has no closing sentence. */
  readonly isCut?: boolean;
}

/** The value of the last number that a text announces as its answer, or else of that which its closing sentence gives. */
export function finalNumber(original: string, context: NumberContext = {}): string | undefined {
  const cased = ownPart(foldCharacters(original.replace(unitPower, "")).cased)
    .replace(annotation, "")
    .trimEnd();
  return beforeCheck(cased, context) ?? numberIn(cased, context);
}

/** The result that a closing "Verification: 30 × 2 = 60" only puts to the test. */
function beforeCheck(cased: string, context: NumberContext): string | undefined {
  const text = cased.toLowerCase();
  const at = text.search(checkLabel);
  if (at < 0) return undefined;
  const check = text.slice(at);
  if (correction.test(check) || afterthought.test(check) || check.search(announced) >= 0) return undefined;
  if (!text.slice(...closingSentence(text)).includes("=")) return undefined;
  const result = numberIn(cased.slice(0, at).trimEnd(), context);
  return [...new Numerals(check)].some(({ value }) => value === result) ? result : undefined;
}

function numberIn(cased: string, context: NumberContext): string | undefined {
  const text = cased.toLowerCase();
  const numbers = withFractions(
    text,
    [...new Numerals(text, cased)].filter((numeral) => isStated(text, numeral)),
  );
  const first = lastAnnounced(text, numbers);
  const closing = closingSentence(text);
  const concluding = resultsIn(text, numbers, ...closing);
  let chosen: Numeral | undefined;
  if (first && !(concluding.length > 0 && correction.test(text.slice(first.end, closing[1])))) {
    const end = first.end + text.slice(first.end).search(sentenceEnd);
    chosen = matchAt(unfinished, text, first.end) ? resultsIn(text, numbers, first.start, end)[0] : first;
  } else if (!context.isCut && declinedParts(cased.slice(...closing)).length === 0) {
    chosen = conclusion(text, concluding, context.question ?? "");
  }
  return chosen && isFinal(text, chosen, numbers) ? chosen.value : undefined;
}

function lastAnnounced(text: string, numbers: readonly Numeral[]): Numeral | undefined {
  const places = new Set(Array.from(text.matchAll(announced), ({ 0: words, index }) => index + words.length));
  return numbers.findLast(({ start, magnitude }) => places.has(start) || places.has(magnitude.start));
}

/** The numbers of a range. In a calculation, only those after the last equals sign can be its result. */
function resultsIn(text: string, numbers: readonly Numeral[], from: number, to: number): Numeral[] {
  const after = Math.max(from, ...["=", "≈", "\\approx"].map((sign) => text.lastIndexOf(sign, to)));
  return numbers.filter(({ start }) => start >= after && start < to);
}

function isStated(text: string, numeral: Numeral): boolean {
  const { start, end, magnitude } = numeral;
  if (magnitude.ordinal || isLetter(text[start - 1]) || matchAt(inExponent, text, start)) return false;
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

const stress = /(?<=(?:^|[^\w*])\*\*|\b(?:result|resultat|total)(?: is| est(?: de)?| ?:) )/y;

/** Among the numbers of a closing sentence: the one that it stresses, the only one that the question lacks, or the last. */
function conclusion(text: string, all: readonly Numeral[], question: string): Numeral | undefined {
  const numbers = all.filter(({ start }, index) => index === 0 || !matchAt(perOne, text, start));
  const asked = new Set(Array.from(new Numerals(foldCharacters(question).text), ({ value }) => value));
  const stressed = numbers.filter(({ start }) => matchAt(stress, text, start));
  const fresh = numbers.filter(({ value }) => !asked.has(value));
  return [stressed, fresh].find(({ length }) => length === 1)?.[0] ?? numbers.at(-1);
}

/** Whether a number is the whole answer: no bound, no end of a range, no guess among others, no part of a sum or a measure. */
function isFinal(text: string, chosen: Numeral, numbers: readonly Numeral[]): boolean {
  const index = numbers.indexOf(chosen);
  const isHedged = (left: number): boolean => {
    const [a, b] = [numbers[left], numbers[left + 1]];
    if (!a || !b) return false;
    const gap = text.slice(a.end, b.start);
    return orElse.test(gap) || (upTo.test(gap) && Number(a.value) < Number(b.value));
  };
  const mixedEnd = (numeral?: Numeral): number =>
    numeral && matchAt(mixedUnits, text, numeral.magnitude.end) ? mixedUnits.lastIndex : 0;
  const isMixed = (left: number): boolean => mixedEnd(numbers[left]) > (numbers[left + 1]?.start ?? Infinity);
  if (isMixed(index - 1) || isMixed(index) || matchAt(remainder, text, chosen.magnitude.end)) return false;
  if (matchAt(minutesOfHour, text, chosen.start)) return false;
  const opensList = text.startsWith(", ", chosen.end) && numbers[index + 1]?.start === chosen.end + 2;
  if (isHedged(index - 1) || isHedged(index) || (opensList && isHedged(index + 1))) return false;
  return (
    !matchAt(bound, text, chosen.start) &&
    !matchAt(operand, text, chosen.start) &&
    !matchAt(unfinished, text, chosen.end)
  );
}
