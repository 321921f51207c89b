import { compounded } from "./compound.ts";
import { type CasedText, type Magnitude, numberOpening, readMagnitude } from "./magnitude.ts";
import { matchAt } from "./pattern.ts";

/** A number in folded text, read once and whole: `-$1.5 million`. Its range holds its sign and its unit. */
export interface Numeral {
  readonly start: number;
  readonly end: number;
  /** The magnitude's, with its sign. */
  readonly value: string;
  readonly unit?: string;
  readonly magnitude: Magnitude;
}

const unitAfter =
  /(?:[\s*_`~}]|\\[,; !]?(?:text\{)?|<\/?[a-z]{1,6}>|&nbsp;|-(?=[a-z])){0,8}(?:(%|p(?:our|er)[ -]?cents?\b|パーセント)|(€(?!(?<!\d€)\d)|(?:d')?euros?\b|eur\b|ユーロ)|(\$(?!\d)|(?:de )?dollars?\b|usd\b|ドル)|(£(?!\d)|gbp\b)|(円|yens?\b)|(h(?:eures?\b|ours?\b|\b(?! \d\d\b))))/y;
const units = ["%", "€", "$", "£", "¥", "h"];
const symbols: Readonly<Record<string, string>> = { eur: "€", usd: "$", gbp: "£" };

/** "Minus" is a sign where it cannot subtract: after a verb or a preposition, or before a temperature. */
const signPlace = String.raw`(?<=(?:^|[:=(]|\b(?:is|was|be|equals|of|to|at|est|etait|sera|fait|faisait|fera|vaut|de|a)) ?)|(?<!(?:\b(?:au|du|ou|or|degre+s?)|°[cf]?|\d) )(?=\w+ [\w.,-]{1,16} ?(?:°|degre))`;
const minus = String.raw`-|[▲△] ?|マイナス ?|氷点下|零下|\bnegative |(?:${signPlace})(?:minus|moins) `;
/** What stands before the digits: a sign and a currency, in either order. */
const prefix = new RegExp(String.raw`(?<=(${minus})?(?:(\\?[€$£¥](?:(?<![\w}].) )?|\b(?:eur|usd|gbp) ?)(-)?)?)`, "y");
/** A dash joins what it touches: a word, as in `COVID-19`, another dash, or `+/-`. */
const joined = /(?<=[a-z\d)\]}/-][*_"]{0,3})-/y;
/** What may stand between the first number of a range and its dash: `10 %-20 %`, `3日-5日`. */
const rangeUnit = /^ ?(?:°[cf]?|[^ -~\sぁ-ん、。]{1,2})? ?$/;

/** The numbers of a folded text, read only as far as they are asked for. */
export class Numerals {
  readonly #source: CasedText;
  readonly #read: Numeral[] = [];
  readonly #byStart = new Map<number, Numeral>();
  #readTo = 0;

  constructor(text: string, cased = text) {
    this.#source = { text, cased };
  }

  /** The number that starts here, or whose digits do. */
  at(offset: number): Numeral | undefined {
    while (this.#readTo <= offset) this.#readNext();
    return this.#byStart.get(offset);
  }

  *[Symbol.iterator](): Generator<Numeral> {
    for (let index = 0; ; index++) {
      if (index === this.#read.length) this.#readNext();
      const numeral = this.#read[index];
      if (numeral === undefined) return;
      yield numeral;
    }
  }

  #readNext(): void {
    const { text } = this.#source;
    const found = this.#readTo < text.length && matchAt(numberOpening, text, this.#readTo);
    if (!found) {
      this.#readTo = Infinity;
      return;
    }
    const magnitude = compounded(this.#source, readMagnitude(this.#source, found.index, found[0]));
    const numeral = complete(text, magnitude, this.#read.at(-1));
    this.#read.push(numeral);
    this.#byStart.set(numeral.start, numeral).set(numeral.magnitude.start, numeral);
    this.#readTo = numeral.magnitude.end;
  }
}

/** A magnitude with the sign and the unit around it. */
function complete(text: string, magnitude: Magnitude, previous: Numeral | undefined): Numeral {
  const free = previous?.end ?? 0;
  const [, outerSign = "", symbol = "", innerSign = ""] = matchAt(prefix, text, magnitude.start) ?? [];
  const signAt = magnitude.start - (outerSign + symbol + innerSign).length;
  const currency = signAt + outerSign.length >= free ? symbol : "";
  const isDash =
    outerSign === "-" &&
    (matchAt(joined, text, signAt) !== null ||
      (previous !== undefined && signAt - free < 5 && rangeUnit.test(text.slice(free, signAt))));
  const lead = currency === symbol ? (isDash ? "" : outerSign) + currency + innerSign : "";
  const value = lead !== currency && magnitude.value !== "0" ? `-${magnitude.value}` : magnitude.value;
  const start = magnitude.start - lead.length;

  const after = matchAt(unitAfter, text, magnitude.end);
  const named = after ? units[after.slice(1).findIndex(Boolean)] : magnitude.unit;
  // In `$28\%$`, the dollar only opens LaTeX.
  const unit = currency && named !== "%" ? (symbols[currency.trim()] ?? currency.trim().slice(-1)) : named;
  return { start, end: magnitude.end + (after && unit === named ? after[0].length : 0), value, unit, magnitude };
}

/** What makes the number after it a label, whose closing zeros count. */
const versionWord = /(?<=\b(?:v|version|release|article|section) ?|バージョン ?)/y;
const name = /(?<=\b[A-Z][A-Za-z]{1,20} )/y;

/** Whether two spellings of one value are still two versions, as `3.1` and `Python 3.10` are. */
export function isOtherVersion(wanted: Numeral, given: Numeral, { text, cased }: CasedText): boolean {
  const [{ padded }, { start }] = [wanted.magnitude, given.magnitude];
  if (padded === given.magnitude.padded || given.unit !== undefined) return false;
  if (matchAt(versionWord, text, start)) return true;
  return /^[1-9]\d*\./.test(given.value) && matchAt(name, cased, start) !== null;
}

/** Spellings of numbers that are more often an article, a pronoun, an adjective or part of a compound. */
const doubtful = /^(?:une?|one|[一十百千])$/;
const countedThing =
  /^(?: (?:seule?|fois|an|annee|mois|semaine|jour|journee|heure|minute|year|month|week|day|hour|time)\b| ?(?:[.,;!)*\n]|$)|[つ日回年人名件個度週ヶかカ時円で。])/;

/** Whether it is likely no number at all, as in "un salarié" and 一般. */
export function isDoubtful(text: string, { magnitude: { start, end } }: Numeral): boolean {
  return doubtful.test(text.slice(start, end)) && !countedThing.test(text.slice(end, end + 12));
}
