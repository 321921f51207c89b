import { type FoldedCharacters, foldCharacters, unfolder } from "./phrase/fold.ts";
import { type Numeral, Numerals, sameNumber } from "./phrase/numbers.ts";
import { matchAt } from "./phrase/pattern.ts";

/** A text made ready to be searched for many phrases. */
export interface Folded extends FoldedCharacters {
  /** Made at the first phrase that holds a number. */
  numerals?: Numerals;
}

type Range = [start: number, end: number];

/** A number, a word, or a single other character of a phrase. */
interface Part {
  readonly text: string;
  readonly numeral?: Numeral;
  /** The forms of a word, the bare one last. */
  readonly forms?: readonly string[];
  /** What stands before it in the phrase. */
  readonly joint: "" | " " | "-";
}

export const foldText = (text: string): Folded => foldCharacters(text);

/** Whether the text says the phrase, as whole words and whole numbers, however either is typeset. */
export function containsPhrase(folded: Folded, phrase: string): boolean {
  return !matches(folded, partsOf(phrase)).next().done;
}

/** Every place where `text` says the phrase, in the offsets of `text` itself. */
export function findPhrase(text: string, phrase: string): Range[] {
  const folded = foldText(text);
  const unfold = unfolder(folded);
  return finderOf(phrase)(folded).map(([start, end]) => [unfold(start), unfold(end)]);
}

/** Gives every place where a text says one phrase, in the offsets of `folded.text`. */
export type Finder = (folded: Folded) => Range[];

export function finderOf(phrase: string): Finder {
  const parts = partsOf(phrase);
  return (folded) => [...matches(folded, parts)];
}

/** A letter of a script that puts spaces between its words. */
const letter = /[a-zß-öø-ʯͰ-ϿЀ-ԯא-תء-ي]/;
const token = new RegExp(`${letter.source}+|[^]`, "uy");
const isLetter = (character: string | undefined): boolean => character !== undefined && letter.test(character);

/** The dot of "L. 1234-5", which is as optional as its space. */
const articleDot = /(?<=(?:^|[^a-z])[a-z])\. ?\d/y;

const isArticleDot = (text: string, at: number): boolean => matchAt(articleDot, text, at) !== null;

function partsOf(phrase: string): Part[] {
  const text = foldCharacters(phrase).text.trim();
  const numerals = new Numerals(text);
  const parts: Part[] = [];
  let joint: Part["joint"] = "";
  for (let at = 0; at < text.length; ) {
    const numeral = numerals.at(at)[0];
    const piece = numeral ? text.slice(at, numeral.end) : (matchAt(token, text, at)?.[0] ?? text.slice(at));
    at += piece.length;
    if (piece.trim() === "" || (piece === "." && isArticleDot(text, at - 1))) joint ||= " ";
    else if (piece === "-" && joint !== "-" && /[a-z\d]$/.test(parts.at(-1)?.text ?? "") && at < text.length)
      joint = "-";
    else {
      const forms = !numeral && isLetter(piece) ? formsOf(piece, parts.at(-1)?.numeral !== undefined) : undefined;
      parts.push({ text: piece, numeral, forms, joint });
      joint = "";
    }
  }
  return parts;
}

/** A plural is taken for its singular only after a number ("30 days", "30-day"): "cours" is no plural of "cour". */
function formsOf(word: string, counted: boolean): string[] {
  if (word.length < (counted ? 2 : 3)) return [word];
  if (counted && word.length > 2 && word.endsWith("s")) return [word, word.slice(0, -1)];
  // These endings mark an adjective, whose adverb states the same fact: "annuelle", "annuellement".
  if (/...(?:elle|aire|oire|ienne)$/.test(word)) return [`${word}ment`, `${word}s`, word];
  if (/(?:ss|x|[cs]h)$/.test(word)) return [`${word}es`, word];
  if (/[aeo]u$/.test(word)) return [`${word}x`, `${word}s`, word];
  if (/..(?:al|ail)$/.test(word)) return [word.replace(/ai?l$/, "aux"), `${word}s`, word];
  if (/[^aeou]y$/.test(word)) return [`${word.slice(0, -1)}ies`, `${word}s`, word];
  return [`${word}s`, word];
}

function* matches(folded: Folded, parts: readonly Part[]): Generator<Range> {
  const [first] = parts;
  if (!first) return;
  let free = 0;
  for (const start of first.numeral ? numeralsOf(folded).starts() : occurrences(folded.text, stemOf(first))) {
    const end = start < free ? undefined : endOfParts(folded, parts, start);
    if (end === undefined || !standsAlone(folded.text, parts, start, end)) continue;
    yield [start, end];
    free = end;
  }
}

/** What a word shares with its plurals, which change its last two letters at most. */
const stemOf = ({ text }: Part): string => text.slice(0, Math.max(2, text.length - 2));

function* occurrences(text: string, piece: string): Generator<number> {
  for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) yield at;
}

function numeralsOf(folded: Folded): Numerals {
  folded.numerals ??= new Numerals(folded.text);
  return folded.numerals;
}

function endOfParts(folded: Folded, parts: readonly Part[], start: number): number | undefined {
  let at: number | undefined = start;
  for (const part of parts) {
    at = at === start ? endOfPart(folded, part, at) : endAfterGap(folded, part, at);
    if (at === undefined) break;
  }
  return at;
}

/** Bounded, so that a search stays linear in a text made of nothing but gaps. */
const widestGap = 240;
/** Space, and the Markdown or HTML that may stand between two words. */
const filler = /[\s*_`~\\[]|\]\([^()\s]{1,200}\)|<\/?[a-z]{1,6} ?\/?>|&nbsp;/y;

function endAfterGap(folded: Folded, part: Part, from: number): number | undefined {
  const { text } = folded;
  if (part.joint === " " && isLetter(text[from - 1]) && isLetter(text[from])) return undefined;
  for (let at = from; at < from + widestGap; ) {
    const end = endOfPart(folded, part, at);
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

function endOfPart(folded: Folded, part: Part, at: number): number | undefined {
  if (part.numeral) return sameNumber(part.numeral, numeralsOf(folded).at(at))?.end;
  const { text } = folded;
  const form = part.forms?.find((word) => text.startsWith(word, at) && !isLetter(text[at + word.length])) ?? part.text;
  return text.startsWith(form, at) ? at + form.length : undefined;
}

/** Spellings of numbers that are more often an article, a pronoun, an adjective or part of a compound. */
const doubtful = /^(?:une?|one|[一十百千])$/;
const countedThing =
  /^(?: (?:seule?|fois|an|annee|mois|semaine|jour|journee|heure|minute|year|month|week|day|hour|time)\b| ?(?:[.,;!)*\n]|$)|[つ日回年人名件個度週ヶかカ時円で。])/;

function standsAlone(text: string, parts: readonly Part[], start: number, end: number): boolean {
  const [first, last] = [parts[0], parts.at(-1)];
  if (/^[a-z\d]/.test(text.charAt(start)) || first?.forms) {
    if (isLetter(text[start - 1])) return false;
  }
  // A unit may touch its number, as in 25kg, but B2 is not in B2B.
  const inCode = last?.numeral && last.joint === "" && parts.at(-2)?.forms;
  if ((last?.forms || inCode) && isLetter(text[end])) return false;
  // "can't" is no "can".
  if (last?.forms && /^n't\b/.test(text.slice(end - 1, end + 3))) return false;
  const spelling = text.slice(start, end);
  if (parts.length > 1 || spelling === first?.text || !first?.numeral || !doubtful.test(spelling)) return true;
  return countedThing.test(text.slice(end, end + 12));
}
