import { nameKey } from "../../core/names.ts";
import { isQuoted } from "./reply.ts";

/** A line, or the end of one, that gives a value under a name, such as `Final score: 4`. */
export interface Statement {
  /** As `nameKey` gives it. */
  readonly key: string;
  readonly value: string;
  /**
   * `final` opens its line with a word such as "final" or "overall", `partial` with any other, as in "Clarity score",
   * and `aside` follows more words than that.
   */
  readonly stance: "final" | "plain" | "partial" | "aside";
}

const longestValue = 200;
const longestLead = 400;
const final = "final|finale|revised|corrected|overall|total|totale|global|globale|最終的な|最終|総合|合計";
const opensLine = new RegExp(`^[ #>|-]*(?:(?:${final}) ?)?$`, "i");
const opensReason = /^[ #>-]*(?:reason(?:ing)?|explanation|justification|rationale|raison|explication|理由)/i;
const opensPart =
  /^[ #>|-]*(?:\d\. )?(?!(?:my|ma|actual(?:ly)?|adjusted|updated|new|so|hence|therefore|donc) )\p{L}+ $/iu;
/** The sentence so far speaks of the grade that some other answer would get, or of a figure that is no grade. */
const supposes =
  /(?:\b(?:an? (?:\S+ ){1,3}(?:answer|response|reply) [wc]ould|une réponse (?:\S+ ){1,3}\S+rait) [^.!?;,]*|\b(?:max|maximum|minimum|confidence|possible|passing) )$/i;
const isFinal = new RegExp(final, "i");
const announcements = [
  /\b(?:score|grade|rating|verdict|note)(?: finale?)? (?:is|est(?: de)?) /,
  /^(?:final )?(?:score|grade|rating|verdict|note)(?: [-–—→]| [-=]>)? /,
  /\bI(?:'d| would)? (?:give|rate) (?:it|this|(?:this|the) (?:answer|response))(?: an?)?(?: (?:score|rating) of)? /,
  /\b(?:je (?:lui )?donne|j'attribue)(?: (?:la|une) note de)? /,
  // Only a verdict's own words may follow: a number or a "yes" here may be the answer to the question.
  /^(?:the answer|la réponse)(?: is| est)? (?=(?:in)?correct|parti|pass|fail)/,
  /(?:(?:評価|点数|得点|スコア|判定)は|よって|したがって)、?|この(?:回答|解答)は、?(?=\d点)/,
  /^(?:final answer|total|overall|mark) ?:|<answer>|(?=\[\[\w)|\\boxed\{/,
];
const announcement = new RegExp(announcements.map(({ source }) => source).join("|"), "gim");

/** Any character but a line end and printable ASCII, a mark of emphasis, or two spaces. */
const needsCleaning = /[^\n -~]|[*`_]| {2}/;

/** Prose without Markdown emphasis, emoji, footnote marks, full-width forms or runs of spaces. */
export function plain(text: string): string {
  if (!needsCleaning.test(text)) return text.trim();
  return text
    .replace(/[¹²³⁰⁴-⁹]+|\p{Emoji_Presentation}|[✓✔✗✘]\ufe0f?/gu, " ")
    .normalize("NFKC")
    .replace(/```\w*|[*`]|(?<![\p{L}\p{N}])_+|_(?![\p{L}\p{N}])/gu, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[^\S\n]+/g, " ")
    .trim();
}

/** Each value that plain prose gives under one of `keys`, as `key: value`, `<key>value` or `[KEY] value`. */
export function statementsIn(text: string, keys: readonly string[]): Statement[] {
  const statements: Statement[] = [];
  const lastBrace = text.lastIndexOf("}");
  let hasOwnLine = false;
  for (const { 0: head, index, groups = {} } of text.matchAll(patternFor(keys))) {
    const before = text.slice(Math.max(0, index - longestLead), index);
    const lead = before.slice(before.lastIndexOf("\n") + 1);
    if (supposes.test(lead.slice(-80)) || isQuoted(before, "")) continue;
    const stance = stanceOf(lead, head);
    // A judge may quote the grade that an answer claims, or name another while it explains its own.
    const isQuotation = groups.quote !== undefined && groups.unquote === undefined;
    const isExplanation = hasOwnLine && opensReason.test(lead) && !isFinal.test(lead);
    if (!opensLine.test(lead) && (isQuotation || isExplanation)) continue;
    hasOwnLine ||= opensLine.test(lead);
    const isCutOff = (groups.unquote !== undefined || /\{ ?$/.test(lead)) && index > lastBrace;
    const value = isCutOff ? "" : withTop(lineAt(text, index + head.length), groups.range);
    statements.push({ key: nameKey(groups.key ?? groups.tag ?? ""), value, stance });
  }
  return statements;
}

function stanceOf(lead: string, head: string): Statement["stance"] {
  if (opensLine.test(lead)) return isFinal.test(lead + head) ? "final" : "plain";
  return opensPart.test(lead) ? "partial" : "aside";
}

/** `Score (out of 10): 4` names its scale before its value, and means `4/10`. */
function withTop(value: string, range = ""): string {
  const top = /(\d+)\D*$/.exec(range)?.[1];
  return top ? value.replace(/^[\d.,]*\d(?=$|[ .](?![/\d]))/, `$&/${top}`) : value;
}

/** What follows phrases such as "I give it" or "the score is". */
export function announcementsIn(text: string): string[] {
  return [...text.matchAll(announcement)].map(({ 0: head, index }) => lineAt(text, index + head.length));
}

function lineAt(text: string, start: number): string {
  const [line = ""] = text
    .slice(start, start + longestValue)
    .trimStart()
    .split("\n", 1);
  return line.trimEnd();
}

const patterns = new WeakMap<readonly string[], RegExp>();

function patternFor(keys: readonly string[]): RegExp {
  const known = patterns.get(keys);
  if (known) return known;
  const names = keys.map(loosely).join("|");
  const opening = `(?:(?<quote>["'“「]|« ?)|【)?(?<![a-zà-ÿ])`;
  const qualifiers = String.raw`(?:[ _](?:${final}))?(?: ?\((?<range>[^()\n]{1,30})\))?`;
  const closing = `(?:(?<unquote>["'”])? ?[:=|]|】:?)`;
  const tag = String.raw`[<[](?<tag>${names})[>\]]:?`;
  const pattern = new RegExp(`${opening}(?<key>${names})${qualifiers}${closing}|${tag}`, "giu");
  patterns.set(keys, pattern);
  return pattern;
}

/** A pattern for a name with or without its accents, and with spaces, hyphens and underscores alike. */
function loosely(name: string): string {
  const variants: Record<string, string> = { a: "[aàâ]", c: "[cç]", e: "[eéèêë]", i: "[iîï]", o: "[oô]", u: "[uùû]" };
  return [...nameKey(name)]
    .map((letter) => (letter === "_" ? "[ _-]" : (variants[letter] ?? letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&"))))
    .join("");
}
