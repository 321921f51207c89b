/** Emphasis, quotes and LaTeX that may stand between a label and the answer. */
export const decoration = String.raw`(?:[\s*_\x60"「:{]|\$(?![\d.-])|\\[([]|\\(?:boxed|text|textbf|mathbf|mathrm)\{|<[a-z]{1,6}>){0,24}`;

/** The words that announce a final answer, in folded text of either case. */
export const announcement = [
  String.raw`\b(?:answer|result)[*_]{0,2}(?: to (?:the|this|your) (?:question|problem))?(?: (?:is|would be|should be|must be)\b| ?[:=]|(?<=final answer))`,
  String.raw`\b(?:reponse|resultat)(?: (?:finale?|correcte?|exacte?))?[*_]{0,2}(?: est\b| ?[:=])`,
  String.raw`(?:答え?|正解|解答|回答)(?:は、?|[*_]{0,2} ?:|】)|<answer>`,
].join("|");

/** An adverb between the announcement and the answer. */
export const adverb = String.raw`(?:(?:therefore|thus|then|actually|clearly|likely|most likely|donc|alors|bien|plutot),? )?`;

/** Where a model that was shown examples goes on to a question of its own, or back over theirs. */
const otherQuestions =
  /\n[*# ]{0,6}(?:Question|Q|Problem|問題|質問) ?:|\nNow, [^\n]{0,40}(?:\ball the (?:questions and )?answers\b|以上.{0,3}答案)/g;
const answered = new RegExp(String.raw`${announcement}|\\boxed|\n####|\nA:`, "i");

/** The text up to where, having answered, it turns to other questions. */
export function ownPart(cased: string): string {
  const first = cased.search(answered);
  otherQuestions.lastIndex = first;
  return first < 0 ? cased : cased.slice(0, otherQuestions.exec(cased)?.index);
}

/** The word that offers a second answer beside the first. */
export const alternative = String.raw`(?:,? (?:or|ou)(?: (?:maybe|perhaps|possibly|bien|peut-etre))? |、?(?:または|か|もしくは|あるいは)、?)`;
