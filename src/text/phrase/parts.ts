import { readClock } from "./clock.ts";
import { foldCharacters } from "./fold.ts";
import { type Numeral, Numerals } from "./numbers.ts";
import { matchAt } from "./pattern.ts";

/** A number, a word, or a single other character of a phrase. */
export interface PhrasePart {
  readonly text: string;
  readonly numeral?: Numeral;
  /** A number as it is written, without its sign and its unit. */
  readonly digits?: string;
  /** The forms of a word, the bare one last. */
  readonly forms?: readonly string[];
  /** Set on an option's letter or an acronym, which is another word in lower case. */
  readonly capitals?: string;
  /** On the hour of a time of day: its minutes since midnight. */
  readonly clock?: number;
  /** Set on the other parts of that time. */
  readonly inClock?: boolean;
  /** The characters that may stand for it. */
  readonly variants?: string;
  /** What stands before it in the phrase. */
  readonly joint: "" | " " | "-";
}

/** A letter of a script that puts spaces between its words. */
const letter = /[a-zß-öø-ʯͰ-ϿЀ-ԯא-תء-ي]/;
const token = new RegExp(`${letter.source}+|[^]`, "uy");
export const isLetter = (character: string | undefined): boolean => character !== undefined && letter.test(character);

/** The dot of "L. 1234-5", which is as optional as its space. */
const articleDot = /(?<=(?:^|[^a-z])[a-z])\. ?\d/y;

export const isArticleDot = (text: string, at: number): boolean => matchAt(articleDot, text, at) !== null;

/** A phrase of up to three capitals, or the letter that closes "plan B". */
const closingCapitals = /^[A-Z]{1,3}$|(?<=[a-z] )[A-Z]$/;

/** The ways to write the counter of 3か月 and 2ヶ所. */
const counterVariants = "かヶヵカケ箇";

export function partsOf(phrase: string): PhrasePart[] {
  const cased = foldCharacters(phrase).cased.trim();
  const text = cased.toLowerCase();
  const numerals = new Numerals(text, cased);
  const parts: PhrasePart[] = [];
  let joint: PhrasePart["joint"] = "";
  let clockEnd = 0;
  for (let at = 0; at < text.length; ) {
    const numeral = numerals.at(at);
    const inClock = at < clockEnd;
    const time = numeral && !inClock ? readClock(text, at) : undefined;
    clockEnd = time?.end ?? clockEnd;
    const piece = numeral ? text.slice(at, numeral.end) : (matchAt(token, text, at)?.[0] ?? text.slice(at));
    at += piece.length;
    if (piece.trim() === "" || (piece === "." && isArticleDot(text, at - 1))) joint ||= " ";
    else if (piece === "-" && joint !== "-" && /[a-z\d]$/.test(parts.at(-1)?.text ?? "") && at < text.length)
      joint = "-";
    else {
      const forms = !numeral && isLetter(piece) ? formsOf(piece, parts.at(-1)?.numeral !== undefined) : undefined;
      const capitals = forms && at === text.length ? closingCapitals.exec(cased)?.[0] : undefined;
      const digits = numeral && text.slice(numeral.magnitude.start, numeral.magnitude.end);
      const isCounter =
        parts.at(-1)?.numeral && counterVariants.includes(piece) && /[月所国年条]/.test(text.charAt(at));
      const variants = isCounter ? counterVariants : undefined;
      parts.push({ text: piece, numeral, digits, forms, capitals, clock: time?.minutes, inClock, variants, joint });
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
