import { foldCharacters } from "../../src/text/phrase/fold.ts";
import { languages } from "../../src/text/refusal/wording.ts";

/** The words of an answer that decline in some language and hold none of its cues. */
export function uncued(answer: string): string[] {
  const clauses = foldCharacters(answer).text.split(/[.;。\n] ?/);
  return languages.flatMap(({ cue, declining }) =>
    clauses.flatMap((clause) => declining().exec(clause)?.[0] ?? []).filter((words) => !cue.test(words)),
  );
}
