import { eastAsianWidth } from "get-east-asian-width";

/** A text's width in pixels, a little over the true one. No font is loaded where charts are laid out. */
export function measure(text: string, size: number): number {
  let ems = 0;
  for (const character of text) ems += emsOf(character);
  return ems * size;
}

function emsOf(character: string): number {
  if (/\p{M}/u.test(character)) return 0;
  if (/[ ijlI.,:;'’!|]/.test(character)) return 0.29;
  if (/[ftr()[\]/-]/.test(character)) return 0.4;
  if (/[mwMW@%…—]/.test(character) || eastAsianWidth(character.codePointAt(0) as number) === 2) return 1;
  return /\p{Lu}/u.test(character) ? 0.73 : 0.62;
}

/** A text on at most `lines` lines of a given width, cut with a mark if it needs more, and without control characters. */
export function fit(text: string, width: number, size: number, lines = 1): string {
  const plain = text
    .slice(0, 1000)
    .normalize()
    .replace(/[\t\n\r ]+/g, " ")
    .replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu, "□")
    .trim();
  if (measure(plain, size) <= width) return plain;
  if (lines === 1) return `${opening(plain, width - size, size).trimEnd()}…`;
  const most = opening(plain, width, size);
  const words = /^.+[ ._/、。・-]/u.exec(most)?.[0] ?? "";
  const first = words.length > most.length / 3 ? words : most;
  return `${first.trimEnd()}\n${fit(plain.slice(first.length), width, size, lines - 1)}`;
}

/** The longest start of a text that fits a width. */
function opening(text: string, width: number, size: number): string {
  let [kept, room] = ["", width];
  for (const character of text) {
    room -= emsOf(character) * size;
    if (room < 0) break;
    kept += character;
  }
  return kept;
}

export function widest(texts: readonly string[], size: number): number {
  return Math.ceil(Math.max(0, ...texts.flatMap((text) => text.split("\n")).map((line) => measure(line, size))));
}
