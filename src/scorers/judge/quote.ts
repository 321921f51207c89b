import { foldCharacters } from "../../text/phrase/fold.ts";

/** A number with its decimals and sign, a word, or one character of a script that is written without spaces. */
const token =
  /(?<![\p{L}\p{N}])-?\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*|[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}](?<=\p{L})|[%€$£¥<>]|(?:(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}])\p{L})+/gu;

const wordsOf = (text: string): string => ` ${(foldCharacters(text).text.match(token) ?? []).join(" ")} `;

/**
 * A test of whether a quote stands in one of the texts, word for word. Case, accents, spacing, punctuation and
 * Markdown do not count, since models tidy them; `5 days` is not in `45 days`.
 */
export function quoteFinder(texts: readonly string[]): (quote: string) => boolean {
  const passages = texts.map(wordsOf);
  return (quote) => {
    const words = wordsOf(quote);
    return words.trim() !== "" && passages.some((passage) => passage.includes(words));
  };
}
