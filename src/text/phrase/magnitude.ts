import { decimal, quotient } from "./decimal.ts";
import type { FoldedCharacters } from "./fold.ts";
import { openingWords, readKanji, readWords } from "./number-words.ts";
import { matchAt } from "./pattern.ts";

/** A number without its sign and its unit. */
export interface Magnitude {
  readonly start: number;
  readonly end: number;
  /** As `decimal` spells it. A code such as `007` or `1.2.3` stays as it is. */
  readonly value: string;
  /** The value with its closing zeros, where it has some after a point: version 3.10 is not 3.1. */
  readonly padded?: string;
  /** What else a reader could take it for: 5 in `5 million`, and 1234 in `1.234`. */
  readonly lookalikes?: readonly string[];
  /** Set on `1er`: the first of May is not one of anything. */
  readonly ordinal?: boolean;
  /** The unit that stands among its digits, as in `12€50`. */
  readonly unit?: string;
}

export type CasedText = Pick<FoldedCharacters, "text" | "cased">;

const kanji = "〇一二三四五六七八九十百千";
/** The first digit, kanji or word of a number. */
export const numberOpening = new RegExp(
  `[\\d${kanji}]|\\b(?:${openingWords.join("|")}|premiere?s?)\\b(?<!\\b(?:pour|per)[ -]cent)`,
  "g",
);

const withKanji = new RegExp(
  `(?:(?:\\d(?:[,.]?\\d){0,8}(?: (?=[万億兆]))?|[${kanji}]{1,8})[十百千万億兆]{1,2}){1,6}(?:\\d,\\d{3}|\\d{1,4}|[${kanji}]{1,8})?|[${kanji}]{1,16}`,
  "y",
);
/** The one ordinal that French dates use. */
const firstOf = /(?:1(?:er|ere|re)|premiere?)s?\b/y;

/** Most numbers are a few digits before a word or a stop, and need none of the other patterns. */
const simple =
  /(?<![\d.,{])[1-9]\d{0,8}(?= (?!hundred|thousand|mi[lo]|[bt]r?illion|bn|mr?d|[km]eur|mn)[a-z]{2}|[.,] |\.?$)/y;

/** The number whose `opening` stands at `start`. */
export function readMagnitude(source: CasedText, start: number, opening: string): Magnitude {
  const { text } = source;
  const integer = matchAt(simple, text, start)?.[0];
  if (integer) return { start, end: start + integer.length, value: integer };
  const ordinal = matchAt(firstOf, text, start)?.[0];
  if (ordinal) return { start, end: start + ordinal.length, value: "1", ordinal: true };
  if (opening.length > 1) {
    const { value, end } = readWords(text, opening, start + opening.length);
    return { start, end, value: String(value) };
  }
  const japanese = matchAt(withKanji, text, start)?.[0];
  if (japanese) {
    const value = readKanji(japanese);
    return { start, end: start + japanese.length, value: Number.isNaN(value) ? japanese : String(value) };
  }
  return scaled(source, readFraction(text, start) ?? readGrouped(text, start) ?? readPlain(text, start));
}

/** `3/4`, `2 1/2` and LaTeX's `\frac{7}{2}`, but not the dates `3/4/2026` and `05/12`, nor `24/7`. */
const fraction =
  /(?<![\d/.,])(?:(\d{1,3}) {1,2})?([1-9]\d?)\/([1-9]\d{0,2})(?![\d/]|[.,]\d)|(?<=(\\[dt]?frac\{))(\d{1,12})\}\{([1-9]\d{0,11})\}/y;

function readFraction(text: string, start: number): Magnitude | undefined {
  const found = matchAt(fraction, text, start);
  if (!found) return undefined;
  const [spelling, whole = "0", , , command = ""] = found;
  const [above, below] = [Number(found[2] ?? found[5]), Number(found[3] ?? found[6])];
  if (!command && above >= below) return undefined;
  const value = quotient(Number(whole) * below + above, below);
  return { start: start - command.length, end: start + spelling.length, value, lookalikes: [found[1] ?? `${above}`] };
}

/** LaTeX writes a separator as `{,}`, `,\!` or `\,`. */
const grouped =
  /(?<![^\w.]\.|^\.)([1-9]\d{0,2})(\{,\}|,\\!|\\[,; ]|[ ,.'])(\d{3}(?:\2\d{3}){0,6})(?!\d)(?:(?!\2)(?:[.,]|\{,\})(\d+))?(?![.,]\d)/y;
const euros = / ?(?:€|eur(?:os?)?\b)/y;
const money = / ?(?:[€$£円]|(?:eur|euros?|dollars?|usd)\b)/y;
const french = /\b(?:le|les|une|du|des|est|sont|vaut|soit|vous|environ)\b/;

function readGrouped(text: string, start: number): Magnitude | undefined {
  const found = matchAt(grouped, text, start);
  if (!found) return undefined;
  const [spelling, head = "", separator = "", groups = "", decimals] = found;
  const end = start + spelling.length;
  const value = decimal(`${head}${groups.replaceAll(separator, "")}.${decimals ?? ""}`);
  if (groups.length > 3 || decimals || !/[.,]/.test(separator.replace("\\,", ""))) return { start, end, value };
  // One mark before three digits can be read both ways. Sums of money do not have three decimals.
  const small = decimal(`${head}.${groups}`);
  const isDecimal =
    separator === "."
      ? !matchAt(euros, text, end)
      : !matchAt(money, text, end) && french.test(text.slice(Math.max(0, start - 60), end + 60));
  return { start, end, value: isDecimal ? small : value, lookalikes: [isDecimal ? value : small] };
}

/** A member of `1,2,3` or of `31.12.2026`, whose separators are no decimal marks. */
const listed = /(?=\d{1,9},\d{1,9},\d|\d\d?\.\d\d\.\d{4})\d+|(?<=\d[.,])\d+/y;
const plain = /\d+(?:(?:,|\{,\})\d+|(?:\.\d+){0,8})/y;
const afterBarePoint = /(?<=(?:^|[\s([{=$€£~<>*:"+-])\.)\d+(?![.,]?\d)/y;

function readPlain(text: string, start: number): Magnitude {
  const decimals = matchAt(afterBarePoint, text, start)?.[0];
  if (decimals) return { start: start - 1, end: start + decimals.length, value: decimal(`.${decimals}`) };
  const spelling = (matchAt(listed, text, start) ?? matchAt(plain, text, start))?.[0] ?? "";
  const [end, digits] = [start + spelling.length, spelling.replace(/\{,\}|,/, ".")];
  // Days and hours are padded to two digits; the zeros of a longer code, such as 007, are part of it.
  if (/^0\d\d|\..*\./.test(digits)) return { start, end, value: digits };
  const isPadded = spelling.includes(".") && spelling.endsWith("0");
  return { start, end, value: decimal(digits), padded: isPadded ? digits : undefined };
}

const power = String.raw`\^ ?[{(]?([+-]?\d{1,4})(?:(?<=[{(][^{(]{1,5})[})])?`;
const exponent = new RegExp(String.raw`e([+-]?\d{1,3})(?![a-z\d])| ?(?:[x×*·⋅]|\\times|\\cdot) ?10${power}`, "y");
const raised = new RegExp(power, "y");
const scaleWord =
  /(?:[ *_~-]|\\[, ]|\\text\{){0,8}(?:(hundred)|(mille|thousand)|(million|mio)|(milliard|billion|bn|mds?|mrds?)|trillion)s?\b/y;
/** Read with its case: `5M` is millions and `5m` metres. */
const scaleLetter =
  /(?<![A-Za-z]\d{1,9})[kKM]\b| ?[kKmM](?= ?[€$£]|EUR\b)|(?<=[€$£][\d.,]{1,12})(?: ?(?:[kKMB]|mn)|[mb])\b/y;
const letterScales: Readonly<Record<string, number>> = { k: 3, m: 6, b: 9 };

/** A number with the exponent or the multiplier that follows it. */
function scaled({ text, cased }: CasedText, digits: Magnitude): Magnitude {
  const { start, end, value } = digits;
  if (/^0\d|\..*\./.test(value)) return digits;
  const whole = ([spelling]: RegExpExecArray, product: string): Magnitude => ({
    start,
    end: end + spelling.length,
    value: product,
    lookalikes: [value],
  });
  let found = matchAt(exponent, text, end);
  if (found) return whole(found, decimal(value, Number(found[1] ?? found[2])));
  found = matchAt(raised, text, end);
  if (found) return whole(found, raise(value, Number(found[1])));
  found = matchAt(scaleWord, text, end);
  if (found) return whole(found, decimal(value, [2, 3, 6, 9][found.slice(1).findIndex(Boolean)] ?? 12));
  found = matchAt(scaleLetter, cased, end);
  return found ? whole(found, decimal(value, letterScales[found[0].trim().charAt(0).toLowerCase()])) : digits;
}

function raise(base: string, to: number): string {
  if (base === "10") return decimal("1", to);
  const result = Number(base) ** to;
  return Number.isSafeInteger(result) && result > 0 ? String(result) : `${base}^${to}`;
}
