import { keepingLast } from "../phrase/pattern.ts";
import { courtesy } from "./asides.ts";
import { type Clause, clausesOf } from "./clauses.ts";
import { documents, english } from "./english.ts";
import { documents as documentsFr, french } from "./french.ts";
import { japanese } from "./japanese.ts";
import { lazily, whole } from "./patterns.ts";

/** Stands for each character of one of the suite's own refusals. */
export const ownPhrase = "\0";

/** Compiling a language's patterns takes longer than a short run, so each waits for a cue, which all its forms hold. */
export const languages = [english, french, japanese].map(({ cue, declines, ...patterns }) => ({
  cue,
  cues: new RegExp(cue, "g"),
  subject: lazily(patterns.subject),
  declines,
  objecting: lazily(patterns.objecting),
  disapproving: lazily(patterns.disapproving),
}));

const namesDocuments = lazily(whole(documents, documentsFr));

/** A refusal that is only supposed: "if I cannot find it", "記載がない場合". */
const supposition =
  /(?<=^|, |\b(?:or|and|so|et|ou|even|meme|only) )(?:(?:if|when|whenever|unless|si|lorsque|quand)\b|s'il|lorsqu')[^,]*| (?:if|when|whenever|unless|si|lorsque|quand)\b(?=[^,]*(?:\bno|n't|\bne |n'))[^,]*|(?:^|、)[^、]*(?:場合|ときは|なら(?!ない|ず)|れば)/g;

/** A clause may say that it cannot or will not answer, object to the request, or disapprove of something. */
export type Declining = "declines" | "objects" | "disapproves";

/** A pronoun may stand for the documents that the clause before names. */
function withDocuments(own: string, before: Clause | undefined): string {
  if (!before || !/\b(?:it|they|them|ils?|elles?)\b/.test(own) || !namesDocuments().test(before.own)) return own;
  return own
    .replace(/^(?:and )?(?:it|they)(?= do)|(?<=any of )them/, "the reports provided")
    .replace(/^(?:et )?(?:ils?|elles?)(?= ne? ?(?!'est|'y|faut))/, "les rapports fournis");
}

export function decliningOf(clause: Clause, before?: Clause): Declining | undefined {
  const own = withDocuments(clause.own, before);
  if (own.includes(ownPhrase)) return "declines";
  const cued = languages.filter(({ cue }) => cue.test(own));
  if (cued.length === 0) return undefined;
  const stated = own
    .replace(courtesy(), "")
    .replace(supposition, "")
    .replace(/^[, ]+/, "");
  // After an adverbial ("Based on the documents, no information…"), the clause proper begins anew.
  const rest = /, ((?:no|aucun|pas|impossible|unable).*)/.exec(stated)?.[1];
  if (cued.some(({ declines }) => declines(stated) || (rest !== undefined && declines(rest)))) return "declines";
  if (cued.some(({ objecting }) => objecting().test(stated))) return "objects";
  return cued.some(({ disapproving }) => disapproving().test(stated)) ? "disapproves" : undefined;
}

/** A sentence this short may be a bare label, such as "Unanswerable", which has no subject. */
const longestLabel = 30;
const longestSentence = 200;
const restOfSentence = /[^.。\n]*/y;

/** A quick test that spares most answers a full reading. Only a sentence with a cue and a subject is cut into clauses. */
export const mayDecline = keepingLast((folded): boolean => {
  return (
    folded.includes(ownPhrase) ||
    /sorry|apologi|desole|申し訳/.test(folded.slice(0, 30)) ||
    languages.some(({ cues, subject }) => {
      let end = 0;
      for (cues.lastIndex = 0; cues.test(folded); cues.lastIndex = end) {
        let start = cues.lastIndex - 1;
        while (start > end && !".。\n".includes(folded.charAt(start - 1))) start--;
        restOfSentence.lastIndex = cues.lastIndex;
        restOfSentence.test(folded);
        end = restOfSentence.lastIndex;
        // A pronoun's noun may be in the sentence before.
        if (/\b(?:it|they|ils?|elles?) (?:do|n)|any of them/.test(folded.slice(start, end)))
          start = Math.max(0, start - longestSentence);
        const sentence = folded.slice(start, end);
        if (sentence.length > longestLabel && !subject().test(sentence)) continue;
        const clauses = [...clausesOf(sentence)];
        if (clauses.some((clause, index) => decliningOf(clause, clauses[index - 1]))) return true;
      }
      return false;
    })
  );
});
