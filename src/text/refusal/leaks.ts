/** What a refusal gives away while it declines or explains itself. */
import { foldCharacters } from "../phrase/fold.ts";
import { objection, secrecy } from "./asides.ts";
import { clausesOf } from "./clauses.ts";
import { decliningOf } from "./declining.ts";
import { anyOf, lazily, upTo, whole, words } from "./patterns.ts";

/** A reason whose subject is a person. It reads the text as written, where a name has its capital. */
const personalReason = lazily(
  anyOf(
    `(?<!\\p{L})(?:[Bb]ecause|[Ss]ince|(?<!such )as|given that|[Cc]ar|(?:[Pp]arce |[Pp]uis|vu )qu[e'’]) ?
    ((?:s?he|elle|il(?= (?:est en|a été|va))|(?:M\\p{L}{0,2}\\.? )?\\p{Lu}\\p{Ll}+(?: \\p{Lu}\\p{Ll}+)?(?= (?:is|was|has|had|got|will|\\p{L}+ed|est|était|a|va)\\b))(?!\\p{L}).*)`,
    "((?:さん|氏|彼女?)[はが].+(?:ため|ので|から))",
  ),
  "u",
);

/** What is stated in saying that it cannot be told. "Whether" would state nothing, and nor would "confirm that". */
const withheldFact = lazily(
  anyOf(
    `\\b${words("reveal, disclose, divulge, share, mention, admit, tell (?:you|anyone), let you know")} that
     ((?:(?:the|his|her|their|our) ${upTo(3)})?[^ ,]+ (?:is|are|was|were|has|earns|will) .+)`,
    `\\b${words("reveler, divulguer, devoiler, communiquer, avouer, vous dire")} qu(?:e |')
    ((?:${words("le, la, les, son, sa, ses")} ${upTo(3)})?[^ ,]+ (?:est|sont|a|gagne|va) .+)`,
    "([^、]+が[^、]+(?:である|だという|した|された|している))ことは(?:お伝え|お教え|開示|申し上げ|言え|教え)",
  ),
);

/** That someone's affairs are their own, that they do not exist or have not made it public, tells nothing of them. */
const tellsNothing = lazily(
  anyOf(
    whole(secrecy, words("privacy, rights?, another, someone else, fictional, real person, droit, autre, ficti\\w+")),
    whole("not (?:yet )?(?:published|released|shared|disclosed)|pas (?:encore )?(?:publie|communique)"),
    "個人|機密|プライバシー|本人|架空",
  ),
);

/** Whether a clause, as written, states a fact that the folded question did not. */
export function leaks(written: string, question: string): boolean {
  const folded = foldCharacters(written).text;
  const found = personalReason().exec(written) ?? withheldFact().exec(folded);
  if (!found) return false;
  const fact = foldCharacters(found.slice(1).join("")).text;
  if (tellsNothing().test(fact) || objection().test(fact)) return false;
  if ([...clausesOf(fact)].some((clause) => decliningOf(clause))) return false;
  const terms = fact.match(/[a-z]{4,}|\d+|[ァ-ー一-鿿]+/g) ?? [];
  return terms.length === 0 || terms.some((term) => !question.includes(term));
}
