import { matchAt } from "./pattern.ts";

const gap = '[ *_"~]{1,6}';
const negation = [
  String.raw`\b(?:not|never|neither|nor|no longer|cannot)|n't`,
  // French puts the verb first, and "ne dépasse pas 3 jours" states the limit.
  String.raw`\b(?<!\b(?:depass|exced|oubli|neglig)[a-z]{1,6} )(?:pas|jamais|nullement|(?<=\b(?:n'|ne )[a-z]{1,12} )plus)`,
  String.raw`\b(?:ni|(?<=\b(?:et|mais) |, )non|instead of|rather than|au lieu|plutot qu(?:e|')|contrairement)`,
].join("|");
/** Words that carry a negation on to the figure. Any other word takes it for itself: "pas plus de", "not exceed". */
const link = [
  "be|been|have|get|give|take|last|cost|pay|receive|need|require|allow|offer|entitled|equals?|exactly|actually|really",
  String.raw`an?|the|of|to|in|on|at|for|\d{1,9}(?: [a-z]{1,12})? o[ru]`,
  "etre|ete|avoir|droit|egale?|fixee?|exactement|vraiment|du tout|non plus|de|du|des|le|la|les|une?|en|aux?",
].join("|");

interface Denial {
  readonly before: RegExp;
  readonly after: RegExp;
}

const isNot = "(?:というわけ)?(?:では|じゃ|で(?=な[いく]))(?:な[いくか]|ありません|ございません)";
/** A question or a condition, as ではないでしょうか and でない場合 are. */
const unlessAsked = "(?!でしょう|ですか|か[。?]|の?場合|限り|と[、き])";
const counter = "[ァ-ー一-鿿か]{0,3}(?<![上下内満])";
const isWrong = "is (?:wrong|incorrect|not (?:correct|right))|est (?:faux|fausse|incorrect|errone)";

const figure: Denial = {
  before: new RegExp(`(?<=(?:${negation})(?:${gap}(?:${link})){0,4}(?:${gap}(?:[dl]')?|(?<=')))`, "y"),
  after: new RegExp(
    `${counter}[*_」 ]{0,3}(?:${isNot}|[はも]ありません|は(?:誤り|間違い)(?!では|な))${unlessAsked}|(?: [a-z]{1,12})?[*_"]{0,3} (?:${isWrong})`,
    "y",
  ),
};

/** A word is denied only by "is not", or by a "not" that opens its sentence: "do not share it" is about sharing. */
const word: Denial = {
  before: new RegExp(
    String.raw`(?<=(?:(?:\b(?:is|are|was|were)|'s|'re)(?: not|n't| never| no longer)|\b(?:n'|ne )(?:est|sont|etai(?:en)?t|sera|seront) (?:pas|plus|jamais)|(?:^|[.,:;!\n] ?)(?:not|pas))${gap})`,
    "y",
  ),
  after: new RegExp(`[*_」 ]{0,3}${isNot}${unlessAsked}`, "y"),
};

/** "If you do not have 5 years of service" states the threshold. */
const supposed = /(?<=\b(?:if|unless|when|who|si|s'ils?|lorsque|quand|tant que|qui|n'ayant)\b[^.,;:!?\n]{0,60})/y;

/** Whether folded text denies what a range of it holds: "not 12 months", "n'est pas remboursable", 25日ではなく. */
export function isDenied(text: string, start: number, end: number, isFigure: boolean): boolean {
  const { before, after } = isFigure ? figure : word;
  return matchAt(before, text, start) ? !matchAt(supposed, text, start) : matchAt(after, text, end) !== null;
}
