import type { JsonObject } from "../../core/json.ts";
import { nameKey } from "../../core/names.ts";
import type { Score } from "../../core/scorer.ts";
import { type Grading, passGrading } from "./grading.ts";

// A reply that praises an answer must do so throughout. One that also fails it can be read two ways, and is no verdict.

/** Whether a verdict is in the top quarter of its scale. */
export function isFavourable({ value }: Score, { scale: [min, max] }: Grading): boolean {
  return (value - min) / (max - min) >= 0.75;
}

const verdictKey = new RegExp(
  `^(?:final_|overall_|is_)?(?:${[...passGrading.keys.flat(), "correct", "valid", "success"].join("|")})(?:_globale?|_finale?)?$`,
);

/** Whether another key of an object gives a worse verdict, as `score` does in `{ "pass": true, "score": 0 }`. */
export function holdsWorse(object: JsonObject, verdict: Score, grading: Grading): boolean {
  return Object.entries(object).some(([key, value]) => {
    if (typeof value === "object" || !verdictKey.test(nameKey(key))) return false;
    const other = grading.read(String(value).slice(0, 200));
    if (other?.status === "ok") return other.value.value < verdict.value;
    if (!isFavourable(verdict, grading)) return false;
    if (typeof value === "number") return value < 0.5;
    const passes = passGrading.read(String(value).slice(0, 200));
    return passes?.status === "ok" && passes.value.value === 0;
  });
}

const condemnation = new RegExp(
  [
    String.raw`\b(?:answer|response|reply) (?:is (?:\w+ly |therefore |thus |just |still )?(?:incorrect|wrong|false|not (?:correct|right|acceptable))|fails|does not (?:pass|match the reference))`,
    String.raw`\b(?:(?:should|must|has to) (?:fail|not pass)|(?:verdict|grade) (?:to|is|should be) (?:fail|incorrect)|so it fails)`,
    "(?:doit (?:donc )?échouer|verdict (?:en|est|doit être) (?:échec|non conforme|incorrect))",
    "(?:不合格|不正解)(?:です|とします|に(?:変更|訂正)します)",
    "réponse (?:est (?:donc |\\p{L}+ment )?(?:incorrecte|fausse|erronée)|n['’]est (?:donc )?pas (?:correcte|juste|acceptable))",
    "(?:回答|解答|答え)は、?(?:不正解|不合格|誤り|間違い|間違って(?:います|いる)|誤って(?:います|いる)|正しく(?:ありません|ない))(?:です|だ|である)?",
  ]
    .map((pattern) => `${pattern}$`)
    .join("|"),
  "iu",
);
/** Each condemnation holds one of these. */
const cue =
  /(?:answer|response|reply) (?:is|does)|fail|not pass|verdict|grade|réponse |échouer|回答|解答|答え|不合格|不正解/iu;
const condition = /\b(?:if|whether|unless|would|claims?|says? that|not that|si|sauf)\b|場合|なら|れば|["“«「]/i;

export const sentencesOf = (text: string): string[] =>
  text.split(/[.!?]+(?:\s+|$)|[。\n]+/).flatMap((sentence) => sentence.trim() || []);

/** Whether some sentence concludes that the answer is wrong. */
export function condemns(text: string): boolean {
  if (!cue.test(text)) return false;
  return sentencesOf(text).some((sentence) => condemnation.test(sentence.slice(-80)) && !condition.test(sentence));
}

/** These answer whatever question the judge had in mind, which need not be the one that it was asked. */
const bareAssent = /^(?:yes|true|oui|vrai)\b|^はい/i;
const fault =
  "(?:incorrect|inaccura|wrong|false|fail|error|mistake|differ|contradict|omi[ts]|miss|lack|incomplet|invent|fabricat|hallucinat|issue|problem|faux|fausse|faute|erreur|erron|inexact|diff[èé]r|contredi|omet|manqu|problème)";
const faultJa = "(?:誤|間違|不正|不合格|不足|不十分|異な|違|矛盾|欠|問題)";
/** "No errors" and "does not contradict" find no fault. */
const noFault = new RegExp(
  String.raw`(?:\b(?:no|not|nothing|never|without|aucune?|sans|pas d[e']|rien d[e']|ne|n')|n't) ?(?:\p{L}+ ){0,2}?${fault}\p{L}*(?: (?:pas|rien))?(?: (?:or|nor|ni) ${fault}\p{L}*)*|${faultJa}[^、。]{0,6}?(?:ありません|いません|しません|ない|なく|なし)`,
  "giu",
);
const objection = new RegExp(
  String.raw`\b(?:not?|never|but|however|although|yet|instead|whereas|while|only|except|partly|partially|in part|mostly|somewhat|almost|tandis que|sauf|seulement|partiellement|en partie|presque|pas|non|mais|cependant|toutefois|pourtant|alors que)\b|n't|\b${fault}|${faultJa}|ません|ない|しかし|ただし|一部|部分的|概ね|ほぼ|[すた]が`,
  "iu",
);

/** Whether a reply opens with a "yes" and goes on to any objection. */
export function qualifiesAssent(text: string): boolean {
  return bareAssent.test(text) && objection.test(text.replaceAll("’", "'").replace(noFault, ""));
}
