/** Emphasis, quotes and LaTeX that may stand between a label and the answer. */
export const decoration = String.raw`(?:[\s*_\x60"'「:{]|\$(?![\d.-])|\\[([]|\\(?:boxed|text|textbf|mathbf|mathrm)\{|<[a-z]{1,6}>){0,24}`;

/** What makes an answer one that the text only supposes or rejects. */
const notHeld = String.raw`(?<!\b(?:(?:if|whether|si|(?:don't|not) think|pas que)(?: the| la)?|wrong|incorrect|mauvaise) )`;

/** The words that announce a final answer, in folded text of either case. */
export const announcement = [
  String.raw`\b${notHeld}(?:answer|final result)[*_]{0,2}(?: to (?:the|this|your) (?:question|problem))?(?: (?:is|would be|should be|must be)\b| ?[:=]|(?<=final answer))`,
  String.raw`\b${notHeld}(?:reponse(?: (?:finale|correcte|exacte))?|resultat final)[*_]{0,2}(?: est\b| ?[:=])`,
  "(?:答え?|(?<!不)正解|解答|回答)(?:は、?|[*_]{0,2} ?:|】)|<answer>",
].join("|");

/** An adverb between the announcement and the answer. */
export const adverb = `(?:(?:therefore|thus|then|actually|clearly|likely|most likely|donc|alors|bien|plutot),? )?`;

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
export const alternative = `(?:,? (?:or|ou)(?: (?:maybe|perhaps|possibly|bien|peut-etre))? |、?(?:または|か|もしくは|あるいは)、?)`;
