import { readClock } from "./phrase/clock.ts";
import { type FoldedCharacters, foldCharacters, unfolder } from "./phrase/fold.ts";
import { isDoubtful, isOtherVersion, type Numeral, Numerals } from "./phrase/numbers.ts";
import { isArticleDot, isLetter, type PhrasePart, partsOf } from "./phrase/parts.ts";
import { matchAt } from "./phrase/pattern.ts";

/** A text made ready to be searched for many phrases. */
export interface Folded extends FoldedCharacters {
  /** Made at the first phrase that holds a number. */
  numerals?: Numerals;
}

export type PhraseRange = [start: number, end: number];

/** What is required is matched strictly. What is forbidden is matched generously: signed, scaled or negated. */
export type Matching = "strict" | "generous";

interface PhraseSearch {
  readonly folded: Folded;
  readonly parts: readonly PhrasePart[];
  readonly generous: boolean;
}

export const foldText = (text: string): Folded => foldCharacters(text);

/** Whether the text holds the phrase, as whole words and whole numbers, however either is typeset. */
export function containsPhrase(folded: Folded, phrase: string): boolean {
  return !matchesOf(folded, partsOf(phrase)).next().done;
}

/** Every place where `text` holds the phrase, in the offsets of `text` itself. */
export function findPhrase(text: string, phrase: string): PhraseRange[] {
  const folded = foldText(text);
  const unfold = unfolder(folded);
  return finderOf(phrase)(folded).map(([start, end]) => [unfold(start), unfold(end)]);
}

/** Gives every place where a text holds one phrase, in the offsets of `folded.text`. */
export type PhraseFinder = (folded: Folded) => PhraseRange[];

export function finderOf(phrase: string): PhraseFinder {
  const parts = partsOf(phrase);
  return (folded) => [...matchesOf(folded, parts)];
}

export function* matchesOf(
  folded: Folded,
  parts: readonly PhrasePart[],
  matching: Matching = "strict",
): Generator<PhraseRange> {
  const [first] = parts;
  if (!first) return;
  const search = { folded, parts, generous: matching === "generous" };
  let free = 0;
  for (const start of startsOf(folded, first)) {
    const end = start < free ? undefined : endOfParts(search, start);
    if (end === undefined || !standsAlone(search, start, end)) continue;
    if (
      !search.generous &&
      (hasNegatingPrefix(folded.text, first, start) || isFragment(folded.text, parts, start, end))
    )
      continue;
    yield [start, end];
    free = end;
  }
}

function* startsOf(folded: Folded, { text, numeral }: PhrasePart): Generator<number> {
  if (numeral) {
    for (const { start } of numeralsOf(folded)) yield start;
    return;
  }
  // What a word shares with its plurals, which change its last two letters at most.
  const stem = text.slice(0, Math.max(2, text.length - 2));
  for (let at = folded.text.indexOf(stem); at >= 0; at = folded.text.indexOf(stem, at + 1)) yield at;
}

export function numeralsOf(folded: Folded): Numerals {
  folded.numerals ??= new Numerals(folded.text, folded.cased);
  return folded.numerals;
}

function endOfParts(search: PhraseSearch, start: number): number | undefined {
  let at: number | undefined = start;
  let isTimeRead = false;
  for (const part of search.parts) {
    if (part.inClock && isTimeRead) continue;
    const timeEnd: number | undefined = endOfTime(search.folded.text, part, at);
    isTimeRead = timeEnd !== undefined;
    at = timeEnd ?? (at === start ? endOfPart(search, part, at) : endAfterGap(search, part, at));
    if (at === undefined) break;
  }
  return at;
}

/** Where the time of day that a part opens ends, in whichever way the text writes it. */
function endOfTime(text: string, { clock }: PhrasePart, at: number): number | undefined {
  const given = clock === undefined ? undefined : readClock(text, text[at] === " " ? at + 1 : at);
  return given?.minutes === clock ? given?.end : undefined;
}

/** Bounded, so that a search stays linear in a text made of nothing but gaps. */
const widestGap = 240;
/** Space, and the Markdown, LaTeX or HTML that may stand between two words. */
const filler =
  /\\(?:text|mathrm|textbf|boxed)\{|\\[,;!()]|[\s*_`~\\[{}]|\$(?<=[\d}%]\$)|\]\([^()\s]{1,200}\)|<\/?[a-z]{1,6} ?\/?>|&nbsp;/y;

function endAfterGap(search: PhraseSearch, part: PhrasePart, from: number): number | undefined {
  const { text } = search.folded;
  if (part.joint === " " && isLetter(text[from - 1]) && isLetter(text[from])) return undefined;
  for (let at = from; at < from + widestGap; ) {
    const end = endOfPart(search, part, at);
    if (end !== undefined) return end;
    filler.lastIndex = at;
    // A hyphen between two words is a space; a dash or a bullet parts them.
    if (text[at] === "-" && (part.joint === "-" || (at === from && text[at + 1] !== " "))) at++;
    else if (text[at] === "." && isArticleDot(text, at)) at++;
    else if (filler.test(text)) at = filler.lastIndex;
    else break;
  }
  return undefined;
}

/** Acronyms that stay forbidden only in capitals, since any answer may hold the word. */
const commonWord = /^(?:..?|all|and|any|are|but|can|car|des|est|for|has|its|les|may|not|par|pas|son|sur|the|was|who)$/;

function endOfPart(search: PhraseSearch, part: PhrasePart, at: number): number | undefined {
  if (part.numeral) return endOfNumber(search, part, part.numeral, at);
  const { text, cased } = search.folded;
  if (part.variants) return at < text.length && part.variants.includes(text.charAt(at)) ? at + 1 : undefined;
  const keepsCase = part.capitals && (!search.generous || commonWord.test(part.text));
  if (keepsCase && !cased.startsWith(part.capitals, at)) return undefined;
  const form = part.forms?.find((word) => text.startsWith(word, at) && !isLetter(text[at + word.length])) ?? part.text;
  return text.startsWith(form, at) ? at + form.length : undefined;
}

function endOfNumber(search: PhraseSearch, part: PhrasePart, wanted: Numeral, at: number): number | undefined {
  const { folded, generous, parts } = search;
  const given = numeralsOf(folded).at(at);
  if (!given || (wanted.unit !== undefined && wanted.unit !== given.unit)) return undefined;
  const [isNegative, wantsNegative] = [given.value.startsWith("-"), wanted.value.startsWith("-")];
  // A case may forbid `-40` and require `40`.
  if (isNegative !== wantsNegative && (wantsNegative || !generous)) return undefined;
  const [mine, theirs] = [wanted.magnitude, given.magnitude];
  const end = wanted.unit === undefined ? theirs.end : given.end;
  // The same digits are the same number, however the words around them would have them read.
  if (folded.text.slice(theirs.start, theirs.end) === part.digits) return end;
  // What looks like a fraction may be the day and month of a date.
  if (part.text.includes("/") && folded.text.startsWith(`${part.text}/`, at)) return at + part.text.length;
  if (mine.ordinal !== theirs.ordinal && (mine.ordinal || folded.text[theirs.start] !== "1")) return undefined;
  if (mine.value !== theirs.value) return generous && theirs.lookalikes?.includes(mine.value) ? end : undefined;
  return part === parts.at(-1) && isOtherVersion(wanted, given, folded) ? undefined : end;
}

/** What makes a lone capital part of something else: `°C`, `R&D`, `U.S.`, `C'est`. */
const boundCapital = /(?<=[°&]|\b[A-Z]\.).|.(?:&|\.[A-Z]\b|'(?!s\b)[a-zA-Z])/y;
/** The pronoun "I", and the "A" or "À" that opens a sentence, unless a verb or a conjunction shows it to be a name. */
const capitalWord = /(?:I|(?<=(?:^|[.!?\n])[\s*_"#>-]{0,6})A) (?!(?:is|was|and|or|because|est|et|ou|parce)\b)[a-z\d]/y;

/** Neither half of 9:30, though 9:00 is 9. */
const inClockTime = /(?<=\b\d\d?:)\d\d\b|\d\d?:(?!00)[0-5]\d\b/y;

/** Neither √3 nor 3π is 3, and 4:05 pm is not 5 pm. */
const afterOperator = /(?<=(?:√|\bsqrt(?:\[\d\])?|\b(?:square|cube) root of|\bracine (?:carree|cubique) de) ?[{(]?)/y;
const beforeFactor = / ?(?:[√π]|\\(?:sqrt|pi)\b)/y;
const afterHour = /(?<=\d:)/y;

function isFragment(text: string, parts: readonly PhrasePart[], start: number, end: number): boolean {
  if (parts[0]?.numeral && matchAt(afterOperator, text, start)) return true;
  if (parts[0]?.clock !== undefined && matchAt(afterHour, text, start)) return true;
  return parts.at(-1)?.numeral !== undefined && matchAt(beforeFactor, text, end) !== null;
}

function standsAlone({ folded, parts, generous }: PhraseSearch, start: number, end: number): boolean {
  const { text, cased } = folded;
  const [first, last] = [parts[0], parts.at(-1)];
  const given = first?.numeral && numeralsOf(folded).at(start);
  if ((/^[a-z\d]/.test(text.charAt(start)) || first?.forms) && isLetter(text[start - 1])) return false;
  // A unit may touch its number, as in 25kg, but B2 is not in B2B.
  const inCode = last?.numeral && last.joint === "" && parts.at(-2)?.forms;
  if ((last?.forms || inCode) && isLetter(text[end])) return false;
  // "can't" is no "can", and C++ is not C.
  if (last?.forms && /^n't\b|^.(?:\+\+|#(?!\w))/.test(text.slice(end - 1, end + 3))) return false;
  if (parts.length > 1) return true;
  if (first?.capitals?.length === 1) {
    const isCode = !generous && /\d/.test(text.charAt(end));
    return !isCode && !matchAt(boundCapital, cased, start) && !matchAt(capitalWord, cased, start);
  }
  if (given && !generous && matchAt(inClockTime, text, start)) return false;
  return !given || text.slice(start, end) === first.text || given.end > given.magnitude.end || !isDoubtful(text, given);
}

const latinPrefix = /(?<=\b(?:non[*_]{0,2}[ -]|(?:un|in|anti|no|not)-)[*_]{0,2})/y;
/** In 是非, 有無 and 皆無, the kanji closes a word of its own. */
const japanesePrefix = /(?<=[不未]|(?<!是)非|(?<![有皆])無|ノン)[^ぁ-ん\p{P}]/uy;

/** Whether the text has the opposite word: "non-refundable", 不可能. */
function hasNegatingPrefix(text: string, first: PhrasePart, start: number): boolean {
  if (first.numeral) return false;
  return (
    (first.forms !== undefined && matchAt(latinPrefix, text, start) !== null) || !!matchAt(japanesePrefix, text, start)
  );
}
