import { quotient } from "../phrase/decimal.ts";
import { foldCharacters } from "../phrase/fold.ts";
import { Numerals } from "../phrase/numbers.ts";

/** A short answer, folded but for its case, without the quotes, emphasis, brackets and full stop around it. */
export function bareAnswer(text: string): string {
  return foldCharacters(text)
    .cased.trim()
    .replace(/^["'*_`「 ]{1,8}|["'*_`」.。! ]{1,8}$/g, "")
    .replace(/^[([]?([A-Za-z])[)\]]$/, "$1");
}

/** The value of a text that is one number or one fraction and nothing else, with its unit if it has one. */
export function soleNumber(cased: string): string | undefined {
  const [, sign, above, below] = /^(-?)(\d{1,12})\/([1-9]\d{0,11})$/.exec(cased) ?? [];
  if (above) return sign + quotient(Number(above), Number(below));
  const numeral = new Numerals(cased.toLowerCase(), cased).at(0);
  return numeral?.end === cased.length && !numeral.magnitude.ordinal ? numeral.value + (numeral.unit ?? "") : undefined;
}
