import { foldCharacters } from "../../../text/phrase/fold.ts";

const unspaced = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}`;
const stretch = new RegExp(String.raw`((?:(?=\p{L})[${unspaced}])+)|(?:(?![${unspaced}])[\p{L}\p{M}\p{N}])+`, "gu");

/** A text's words, without case or accents. Where a script has no spaces, each pair of characters stands for a word. */
export function termsOf(text: string): string[] {
  return [...foldCharacters(text).text.matchAll(stretch)].flatMap(([word, joined]) => {
    const characters = [...(joined ?? "")];
    return characters.length > 1 ? characters.slice(1).map((second, at) => characters[at] + second) : word;
  });
}
