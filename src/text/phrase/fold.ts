import { keepingLast, matchAt } from "./pattern.ts";

/** A text without the differences that never change its meaning: case, accents, widths, kinds of space and quote. */
export interface FoldedCharacters {
  readonly text: string;
  /** The same text, with its Latin capitals. */
  readonly cased: string;
  /** Where the two texts fall out of step, in order: the end of a folded character, and that of its original. */
  readonly shifts: readonly (readonly [folded: number, original: number])[];
}

/** A kana with its voicing mark, or any character but ASCII, kana and kanji, which need no work. */
const foldable =
  /[ぁ-ヺｦ-ﾝ](?:\u3099|\u309a|\uff9e|\uff9f)|[\ud800-\udbff][\udc00-\udfff]|[^\t\n\r -~ぁ-ゖァ-ー一-鿿]/g;

const plainForms: readonly (readonly [RegExp, string])[] = [
  [/[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu, ""],
  [/\s/g, " "],
  [/[‘’‚‛ʼ′]/g, "'"],
  [/[“”„«»]/g, '"'],
  [/[\u2010-\u2015−]/g, "-"],
  [/⁄/g, "/"],
  [/œ/g, "oe"],
  [/æ/g, "ae"],
  [/ß/g, "ss"],
  [/ς/g, "σ"],
];

const known = new Map([["´", "'"]]);

function foldCharacter(character: string): string {
  let folded = known.get(character);
  if (folded !== undefined) return folded;
  folded = character.normalize("NFKD").toLowerCase();
  for (const [pattern, plain] of plainForms) folded = folded.replace(pattern, plain);
  if (character !== character.toLowerCase() && /^[a-z]+$/.test(folded)) folded = folded.toUpperCase();
  // A footnote's mark or a fraction is no further digit of the number before it.
  folded = (/\p{No}/u.test(character) ? " " : "") + folded.normalize("NFC");
  if (known.size < 10_000) known.set(character, folded);
  return folded;
}

const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
/** After ten or a single digit, a superscript is an exponent, and not a footnote's mark. */
const inExponent = /(?<=(?<![\d.,A-Z])(?:10|\d)([⁰¹²³⁴-⁹⁻]{0,3}))/y;

function foldSuperscript(original: string, at: number): string {
  const [folded, earlier] = [foldCharacter(original.charAt(at)), matchAt(inExponent, original, at)?.[1]];
  return earlier === undefined ? folded : (earlier ? "" : "^") + folded.trim();
}

export const foldCharacters = keepingLast((original): FoldedCharacters => {
  const shifts: [number, number][] = [];
  let growth = 0;
  const cased = original.replace(foldable, (character: string, at: number) => {
    const folded = superscripts.includes(character) ? foldSuperscript(original, at) : foldCharacter(character);
    if (folded.length !== character.length) {
      growth += folded.length - character.length;
      shifts.push([at + character.length + growth, at + character.length]);
    }
    return folded;
  });
  return { text: cased.toLowerCase(), cased, shifts };
});

/** Turns offsets in the folded text, asked for in rising order, into offsets in the original. */
export function unfolder({ shifts }: FoldedCharacters): (offset: number) => number {
  let next = 0;
  let lead = 0;
  return (offset) => {
    for (let shift = shifts[next]; shift && shift[0] <= offset; shift = shifts[++next]) lead = shift[1] - shift[0];
    return Math.min(offset + lead, shifts[next]?.[1] ?? Infinity);
  };
}
