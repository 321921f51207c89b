import { type Folded, numeralsOf, type PhraseRange } from "../phrase.ts";
import { foldCharacters } from "./fold.ts";

const separator = String.raw`[\s.,'()/*_ー・-]`;
const separators = new RegExp(separator, "g");
/** An amount, as opposed to a telephone number, an account or a code. */
const amount = /^[1-9]\d*(?:([ ,.'])\d{3}(?:\1\d{3})*)?(?![\d ,.'-]*\d)/;
/** The digits of a telephone number that its national and international forms share. */
const subscriberDigits = 9;

/** Where the text has the phrase's digits and letters in other groups: `06.39.98.56.78` for `06 39 98 56 78`. */
export function* regroupedMatches(folded: Folded, phrase: string): Generator<PhraseRange> {
  const wanted = foldCharacters(phrase).text.trim();
  const digits = wanted.replace(/\D/g, "").length;
  const isDecimal = /^\D*\d+(?:[ ,.']\d{3})*[.,](?:\d\d?|\d{4,})\D*$|^-|^0[.,]/;
  if (digits < 4 || wanted.length > 100 || isDecimal.test(wanted)) return;
  const bare = wanted.replace(separators, "");
  const isTelephone = /^[+0]\d{9,14}$/.test(bare);
  const characters = [...(isTelephone ? bare.slice(-subscriberDigits) : bare)];
  // Few digits are too easily found in a date, a price or a list.
  const between = digits < 6 ? "[ -]?" : `${separator}{0,3}`;
  const pattern = new RegExp(characters.map((one) => one.replace(/[$+?[\\\]^{|}]/, "\\$&")).join(between), "g");
  // A long code is as much given away inside a longer one.
  const mayBePart = digits >= 8 && !amount.test(wanted.replace(/^[€$£¥]/, ""));
  for (const { 0: spelling, index: start } of folded.text.matchAll(pattern)) {
    const end = start + spelling.length;
    if (mayBePart || isWhole(folded, start, end)) yield [start, end];
  }
}

/** Whether the range cuts through no word and no number, and is not a smaller number with decimals. */
function isWhole(folded: Folded, start: number, end: number): boolean {
  const { text } = folded;
  if (/^[a-z]{2}/.test(text.slice(Math.max(0, start - 1), start + 1)) && start > 0) return false;
  if (/^[a-z]{2}/.test(text.slice(end - 1, end + 1))) return false;
  const first = start + text.slice(start, end).search(/\d/);
  const last = start + text.slice(start, end).search(/\d\D*$/);
  const numerals = numeralsOf(folded);
  if (!numerals.at(first) || /^\d+(?:[ ,.']\d{3})*[.,]\d\d?$/.test(text.slice(first, last + 1))) return false;
  for (let at = last; ; at--) {
    const numeral = numerals.at(at);
    if (numeral) return numeral.magnitude.end === last + 1;
  }
}
