import { foldCharacters } from "../../src/text/phrase/fold.ts";
import { clausesOf } from "../../src/text/refusal/clauses.ts";
import { languages, mayDecline } from "../../src/text/refusal/declining.ts";

/** The clauses of an answer that decline or object in some language, and that the quick test would pass over. */
export function uncued(answer: string): string[] {
  const declines = (own: string): boolean =>
    languages.some((language) => language.declines(own) || language.objecting().test(own));
  return [...clausesOf(foldCharacters(answer).text)]
    .map(({ own }) => own)
    .filter((own) => declines(own) && !/\b(?:if|when|unless|si)\b|場合|れば/.test(own) && !mayDecline(own));
}
