import { openingWords, readKanji, readWords } from "./number-words.ts";
import { matchAt } from "./pattern.ts";

/** One way to read a number in folded text. */
export interface Numeral {
  readonly end: number;
  /** Digits with a decimal point and no thousands separator. Text, since version 3.10 is not 3.1. */
  readonly value: string;
  readonly unit?: string;
}

const kanji = "〇一二三四五六七八九十百千";
const opening = new RegExp(
  `[\\d${kanji}]|\\b(?:${openingWords.join("|")}|premiere?s?)\\b(?<!\\b(?:pour|per)[ -]cent)`,
  "g",
);

const withKanji = new RegExp(
  `(?:(?:\\d(?:[,.]?\\d){0,8}|[${kanji}]{1,8})[十百千万億兆]{1,2}){1,6}(?:\\d,\\d{3}|\\d{1,4}|[${kanji}]{1,8})?|[${kanji}]{1,16}`,
  "y",
);
const grouped = /[1-9]\d{0,2}([ ,.'])\d{3}(?:\1\d{3}){0,6}(?!\d)(?:(?!\1)[.,](\d+))?(?![.,]\d)/y;
/** A member of `1,2,3` or of `31.12.2026`, whose separators are no decimal marks. */
const listed = /(?=\d{1,9},\d{1,9},\d|\d\d?\.\d\d\.\d{4})\d+|(?<=\d[.,])\d+/y;
const plain = /(?<!\/)[1-3]\/[2-4](?![\d/])|\d+(?:,\d+|(?:\.\d+){0,8})/y;

/** The one ordinal that French dates use, as a unit of its own: the first of May is not one of anything. */
const firstOf = /(?:1(?:er|ere|re)|premiere?)s?\b/y;

const scaleWord = / (?:(mille|thousand)|(million)|milliard|billion)s?\b/y;
const unitAfter =
  /(?:[\s*_`~]|<\/?[a-z]{1,6}>|&nbsp;|-(?=[a-z])){0,8}(?:(%|p(?:our|er)[ -]?cents?\b|パーセント)|(€|(?:d')?euros?\b|eur\b)|(\$|dollars?\b|usd\b)|(円|yens?\b)|(h(?:eures?\b|ours?\b|\b(?! \d\d\b))))/y;
const units = ["%", "€", "$", "¥", "h"];

/** The numbers of a folded text, read only as far as they are asked for. */
export class Numerals {
  readonly #text: string;
  readonly #readings = new Map<number, readonly Numeral[]>();
  readonly #starts: number[] = [];
  #readTo = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** The readings of the number that starts here, longest first: `2 millions €`, `2 millions`, `2`. */
  at(start: number): readonly Numeral[] {
    // A currency sign stands just before its number.
    while (this.#readTo <= start + 1) this.#readNext();
    return this.#readings.get(start) ?? [];
  }

  *starts(): Generator<number> {
    for (let index = 0; ; index++) {
      if (index === this.#starts.length) this.#readNext();
      const start = this.#starts[index];
      if (start === undefined) return;
      yield start;
    }
  }

  #readNext(): void {
    const text = this.#text;
    const found = this.#readTo < text.length && matchAt(opening, text, this.#readTo);
    if (!found) {
      this.#readTo = Infinity;
      return;
    }
    const start = found.index;
    const readings = readingsAt(text, start, found[0]);
    const [whole] = readings;
    const sign = text[start - 1] ?? "";
    if (/[€$¥]/.test(sign)) this.#add(start - 1, [{ ...whole, unit: sign }]);
    const unit = matchAt(unitAfter, text, whole.end);
    if (unit) {
      const name = units.find((_, index) => unit[index + 1]);
      readings.unshift({ value: whole.value, end: whole.end + unit[0].length, unit: name });
    }
    this.#add(start, readings);
    this.#readTo = whole.end;
  }

  #add(start: number, readings: readonly Numeral[]): void {
    this.#starts.push(start);
    this.#readings.set(start, readings);
  }
}

function readingsAt(text: string, start: number, first: string): [Numeral, ...Numeral[]] {
  const ordinal = matchAt(firstOf, text, start)?.[0];
  if (ordinal) {
    const whole = { value: "1", end: start + ordinal.length, unit: "er" };
    return first === "1" ? [whole, { value: "1", end: start + 1 }] : [whole];
  }
  if (first.length > 1) {
    const { value, end } = readWords(text, first, start + first.length);
    return [{ value: String(value), end }];
  }
  const digits = kanji.includes(first) ? undefined : readDigits(text, start);
  const japanese = matchAt(withKanji, text, start)?.[0];
  if (!digits || japanese) {
    const spelling = japanese ?? first;
    const value = readKanji(spelling);
    return [{ value: Number.isNaN(value) ? spelling : String(value), end: start + spelling.length }];
  }
  const scale = matchAt(scaleWord, text, digits.end);
  const scaled = scale && Number(`${digits.value}e${scale[1] ? 3 : scale[2] ? 6 : 9}`);
  return scaled ? [{ value: String(scaled), end: digits.end + scale[0].length }, digits] : [digits];
}

function readDigits(text: string, start: number): Numeral {
  const thousands = matchAt(grouped, text, start);
  if (thousands) {
    const [spelling, separator = ""] = thousands;
    return { value: spelling.replaceAll(separator, "").replace(",", "."), end: start + spelling.length };
  }
  const spelling = (matchAt(listed, text, start) ?? matchAt(plain, text, start))?.[0] ?? "";
  // Days and hours are padded to two digits; the zeros of a longer code, such as 007, are part of it.
  return { value: spelling.replace(",", ".").replace(/^0(?=\d$)/, ""), end: start + spelling.length };
}

/** Closing zeros matter in a version and not in an amount, which `readings` shows by having a unit. */
export function sameNumber(wanted: Numeral, readings: readonly Numeral[]): Numeral | undefined {
  const amount = readings[0]?.unit !== undefined;
  const equals = (value: string): boolean =>
    value === wanted.value || (amount && Number(value) === Number(wanted.value));
  return readings.find(({ value, unit }) => unit === wanted.unit && equals(value));
}
