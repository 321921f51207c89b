export interface StatedNumber {
  readonly value: number;
  /** The top of the scale, where the text names one. */
  readonly outOf?: number;
}

// A comma before three digits could be either separator, so it is not read.
const number = String.raw`\d+(?:\.\d+|,\d{1,2}(?!\d))?`;
const unit = String.raw`(?: ?(?:点|(?:points?|pts?|stars?|étoiles?)\b))?`;
const outOf = `/|out of|sur|of|on a scale (?:of|from) ${number} ?(?:to|-)|on an?`;
const stated = new RegExp(
  [
    `^[[("'「【 ]{0,4}(?:(?<top>${number})(?:点満点(?:中|で)?|点中|段階中) ?)?`,
    `(?<value>[-−+]?${number})(?<percent> ?%)?${unit}`,
    String.raw`(?:,? ?\(?(?:${outOf}) ?(?<of>${number})(?:点満点|[ -]point scale|${unit})| ?\((?<full>${number})点満点中?)?`,
    String.raw`[\])"'」】]{0,2}(?:です|とします|と評価します)?`,
  ].join(""),
  "i",
);
const remark =
  /^(?:$|\.(?!\d)|[。!}<]| ?[-–—,、;:(|]| (?:because|since|car|parce)\b| (?:reason|explanation|justification|raison|理由) ?:)/i;
const secondNumber = /^[ (,、;:|–—-]*(?:(?:or|ou|to|à|and|et|maybe|perhaps|possibly|voire|peut-être|または) ?){0,2}\d/i;

const alternative = /^\. (?:or|ou|maybe|perhaps) \d/i;

const numberOf = (spelling: string): number => Number(spelling.replace(",", ".").replace("−", "-"));

/** The one number that a text opens with, as in `4`, `3,5/5`, `4点` or `4 (good)`, but not `3 or 4` or `2 errors`. */
export function readNumber(text: string): StatedNumber | undefined {
  const match = stated.exec(text);
  if (!match?.groups) return undefined;
  const rest = text.slice(match[0].length);
  if (!remark.test(rest) || secondNumber.test(rest) || alternative.test(rest)) return undefined;
  const { value = "", percent, top, of, full } = match.groups;
  const limit = percent ? "100" : (top ?? of ?? full);
  return { value: numberOf(value), outOf: limit === undefined ? undefined : numberOf(limit) };
}
