import { matchAt } from "./pattern.ts";

const gap = String.raw`[ *_"~]{1,6}`;
const negation = String.raw`\b(?:not|never|neither|nor|no longer|cannot|pas|jamais|ni|(?<=\b(?:et|mais) |, )non|nullement)|n't|\b(?:n'|ne )[a-z]{1,12} plus`;
const replacement = String.raw`\b(?:instead of|rather than|au lieu|plutot qu(?:e|'))`;
/** Words that carry a negation on to the figure. Any other word takes it for itself: "pas plus de", "not exceed". */
const link = [
  "be|been|have|get|take|last|cost|receive|need|entitled|equal|equals|exactly|actually|really|a|an|the|of|to|in|on|at",
  "etre|ete|avoir|droit|egale?|fixee?|exactement|vraiment|du tout|non plus|de|du|des|le|la|les|une?|en|au",
].join("|");
const deniedFigure = new RegExp(
  String.raw`(?<=(?:${negation}|${replacement})(?:${gap}(?:${link})){0,4}(?:${gap}(?:[dl]')?|(?<=')))`,
  "y",
);
/** A word is denied only by "is not": "do not share it" is still about sharing. */
const deniedWord = new RegExp(
  String.raw`(?<=(?:(?:\b(?:is|are|was|were)|'s|'re)(?: not|n't| never| no longer)|\b(?:n'|ne )(?:est|sont|etait|etaient|sera|seront) (?:pas|plus|jamais))${gap})(?!only\b|seulement\b)`,
  "y",
);
const deniedAfter =
  /(?:[ァ-ー一-鿿ヶか]{0,3}(?<![上下内満]))[*_」 ]{0,3}(?:では|じゃ|で(?=な[いく]))(?:な[いくか]|ありません|ございません)(?!でしょう|ですか|か[。?]|の?場合|限り|と[、き])|(?: [a-z]{1,12})?[*_"]{0,3} (?:is (?:wrong|incorrect|not (?:correct|right))|est (?:faux|fausse|incorrecte?|errone))/y;
/** "If you do not have 5 years of service" states the threshold. */
const supposed = /(?<=\b(?:if|unless|when|who|si|s'ils?|lorsque|quand|tant que|qui|n'ayant)\b[^.,;:!?\n]{0,60})/y;

/** Whether the folded text denies what stands in a range of it: "not 12 months", "n'est pas remboursable", 25日ではなく. */
export function isDenied(text: string, start: number, end: number, isFigure: boolean): boolean {
  if (matchAt(isFigure ? deniedFigure : deniedWord, text, start)) return !matchAt(supposed, text, start);
  return matchAt(deniedAfter, text, end)?.[0].search(isFigure ? /./ : /^[*_」 ]*[でじ]/) === 0;
}
