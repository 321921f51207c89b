/** A number read from folded text, and where its spelling ends. */
export interface SpeltNumber {
  readonly value: number;
  readonly end: number;
}

interface NumberLanguage {
  readonly values: ReadonlyMap<string, number>;
  /** The next word of a number, with what may join it to the one before. */
  readonly next: RegExp;
}

const counted = (words: string, first: number, step: number): [string, number][] =>
  words.split(" ").map((word, index) => [word, first + index * step]);

const french: NumberLanguage = {
  values: new Map([
    ...counted("zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize", 0, 1),
    ...counted("vingt trente quarante cinquante soixante septante huitante nonante", 20, 10),
    ...Object.entries({ une: 1, vingts: 20, cent: 100, cents: 100, mille: 1e3 }),
    ...Object.entries({ million: 1e6, millions: 1e6, milliard: 1e9, milliards: 1e9 }),
  ]),
  next: /[ -](?:(?<=(?:vingt|nte).)et[ -](?=une?\b|onze))?([a-z]+)/y,
};

const english: NumberLanguage = {
  values: new Map([
    ...counted("zero one two three four five six seven eight nine ten eleven twelve", 0, 1),
    ...counted("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13, 1),
    ...counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    ...Object.entries({ hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9 }),
  ]),
  // "One hundred and two hundred" is two numbers.
  next: /[ -](?:(?<=(?:hundred|thousand) )and (?![a-z]+ (?:hundred|thousand)))?([a-z]+)/y,
};

const languages = [french, english];

/** The words that can open a number. */
export const openingWords: readonly string[] = [
  ...new Set(languages.flatMap(({ values }) => [...values.keys()])),
].filter((word) => !/^(?:cents|vingts|[mb]illi.*)$/.test(word));

/** The number that `word`, which ends at `end`, opens in French or in English. */
export function readWords(text: string, word: string, end: number): SpeltNumber {
  const [inFrench, inEnglish] = [readIn(french, text, word, end), readIn(english, text, word, end)];
  return inFrench.end >= inEnglish.end ? inFrench : inEnglish;
}

function readIn({ values, next }: NumberLanguage, text: string, first: string, firstEnd: number): SpeltNumber {
  let [total, group, end] = [0, 0, -1];
  // What is added must be under `room`, and each scale under the last, or else another number has begun.
  let [room, scale] = [100, Infinity];
  next.lastIndex = firstEnd;
  for (let word = first; ; word = next.exec(text)?.[1] ?? "") {
    const value = values.get(word);
    if (value === undefined || (value === 0 && end >= 0)) break;
    if (value >= 1000 && value < scale) [total, group, room, scale] = [total + (group || 1) * value, 0, 100, value];
    else if (value === 100 && group < 20) [group, room] = [(group || 1) * 100, 100];
    else if (word.startsWith("vingt") && group % 100 === 4) [group, room] = [group + 76, 20];
    else if (value < room) [group, room] = [group + value, roomAfter(word, value)];
    else break;
    end = next.lastIndex;
  }
  return { value: total + group, end };
}

/** French counts on to nineteen after sixty, and makes seventeen to nineteen from ten. */
function roomAfter(word: string, value: number): number {
  if (word === "soixante") return 20;
  return value >= 20 || word === "dix" ? 10 : 0;
}

const kanjiDigits = "〇一二三四五六七八九";
const kanjiScales: Readonly<Record<string, number>> = { 十: 10, 百: 100, 千: 1e3, 万: 1e4, 億: 1e8, 兆: 1e12 };

/** The value of `二十五`, `二〇二六` or `3万5,000`. */
export function readKanji(spelling: string): number {
  let [total, group, digits] = [0, 0, ""];
  for (const character of spelling.replace(/[, ]/g, "")) {
    const scale = kanjiScales[character];
    if (scale === undefined) {
      digits += kanjiDigits.includes(character) ? kanjiDigits.indexOf(character) : character;
      continue;
    }
    if (scale < 1e4) group += Number(digits || 1) * scale;
    else [total, group] = [total + (group + Number(digits)) * scale, 0];
    digits = "";
  }
  return Math.round(total + group + Number(digits));
}
