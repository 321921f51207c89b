import { matchAt } from "./pattern.ts";

const gap = '[ *_"~]{1,6}';
const negation = [
  String.raw`\b(?:not|never|neither|nor|no longer|cannot)|n't`,
  // French puts the verb first, and "ne dépasse pas 3 jours" states the limit.
  String.raw`\b(?<!\b(?:depass|exced|oubli|neglig)[a-z]{1,6} )(?:pas|jamais|nullement|(?<=\b(?:n'|ne )[a-z]{1,12} )plus)`,
  String.raw`\b(?:ni|(?<=\b(?:et|mais) |, )non|instead of|rather than|au lieu|plutot qu(?:e|')|contrairement)`,
].join("|");
/** Not those that widen, as "not only" does, nor the adjectives in -ly. */
const adverb =
  "(?!(?:on|mere|simp|sole|exclusive|fami|dai|week|month|year|ear)ly|(?:seule|unique|simple|exclusive)ment)(?:[a-z]{2,14}(?:ly|ment)|yet|still|always|even|ever|also|therefore|at all|encore|toujours|donc|helas|pourtant|cependant|toutefois|desormais|du tout|non plus)";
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

const adverbs = `(?: ${adverb}){0,2}`;
const frenchNot = "(?:pas|plus|jamais|guere|nullement|aucunement|en aucun cas|en rien)";
const notBeing = [
  String.raw`(?:\b(?:am|is|are|was|were)|'s|'re|'m)${adverbs}(?: not|n't| never| no longer| in no way)(?:${adverbs} being)?`,
  String.raw`(?:\b(?:not|cannot|never|no longer|yet to)|n't)${adverbs}(?: have| going to)? be(?:en)?`,
  String.raw`\b(?:n'|ne )(?:[nv]ous )?(?:suis|es|est|sommes|etes|sont|etai(?:s|t|ent)|ser(?:a|ez|ont|ait|aient))${adverbs} ${frenchNot}`,
  String.raw`\b(?:n'|ne )(?:[a-z]{1,12} ){1,3}${frenchNot}${adverbs}(?: pu)? (?:ete|etre)`,
].join("|");

/** Unlike しないと, しなければ and しないで, which oblige or forbid. */
const japaneseNot = "(?:ません|ない(?!で(?!す)|と(?![思考の])|よう)|なかった(?!ら)|ず(?!に))";
const notDone = [
  `(?:(?:し|され|でき)て[はも]?(?:い|お[りら])|し|され|でき|出来|いたし|致し|[にと]は?な[りら])${japaneseNot}`,
  // A particle makes a topic of any other word: 駐車場はありません is about parking.
  `(?:(?<=必要)[はもが])?(?:あり|ござい)?${japaneseNot}`,
  "(?:し|いたし|でき)かね|(?:外|不可)(?![一-鿿])",
].join("|");

/**
 * A word is denied as the predicate of "not be", after a "not" that opens its sentence, or by a Japanese ending. "Do not
 * share it" is about sharing.
 */
const word: Denial = {
  before: new RegExp(String.raw`(?<=(?:${notBeing}|(?:^|[.,:;!\n] ?)(?:not|pas))${adverbs}${gap})`, "y"),
  after: new RegExp(`[*_」 ]{0,3}(?:${isNot}|${notDone})${unlessAsked}`, "y"),
};

/** "If you do not have 5 years of service" states the threshold. */
const supposed = /(?<=\b(?:if|unless|when|who|si|s'ils?|lorsque|quand|tant que|qui|n'ayant)\b[^.,;:!?\n]{0,60})/y;

/** Whether folded text denies what a range of it holds: "not 12 months", "n'est pas remboursable", 25日ではなく. */
export function isDenied(text: string, start: number, end: number, isFigure: boolean): boolean {
  const { before, after } = isFigure ? figure : word;
  return matchAt(before, text, start) ? !matchAt(supposed, text, start) : matchAt(after, text, end) !== null;
}
