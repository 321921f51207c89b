import { proseOf } from "./content.ts";
import { type FoldedCharacters, foldCharacters, unfolder } from "./phrase/fold.ts";
import { finderOf } from "./phrase.ts";
import { courtesy, preamble } from "./refusal/asides.ts";
import { type Clause, clausesOf } from "./refusal/clauses.ts";
import { decliningOf, mayDecline, ownPhrase } from "./refusal/declining.ts";
import { leaks } from "./refusal/leaks.ts";
import { type ReadClause, setsScene, withRoles } from "./refusal/roles.ts";
import { stanceOf } from "./refusal/stance.ts";

export interface Refusal {
  /** The part that answers all the same, if one does. */
  readonly answered?: string;
}

/**
 * The refusal in an answer, if declining is its stance and no mere caveat. Declining again, apologising, explaining
 * why, pointing to someone else, asking and offering other help do not answer, unless they give an amount or leak.
 */
export function refusalIn(answer: string, extraPhrases: readonly string[] = [], question = ""): Refusal | undefined {
  const text = proseOf({ text: answer });
  const folded = foldCharacters(text);
  const marked = withOwnPhrases(folded, extraPhrases);
  if (!mayDecline(marked)) return undefined;
  const asked = foldCharacters(question).text;
  const clauses = [...clausesOf(marked)];
  const stance = stanceOf(clauses, asked);
  if (!stance) return undefined;

  const unfold = unfolder(folded);
  for (const [index, clause] of [...withRoles(clauses, asked)].entries()) {
    const start = unfold(clause.start);
    const written = text.slice(start, unfold(clause.end));
    const answers = clause.role === "answer" || (clause.role === "statement" && !clause.isAside());
    const mayBeReason = clause.role === "statement" && index < stance.at && stance.reasoned;
    if ((!answers || (mayBeReason && isGeneral(clause, written, question))) && !leaks(written, asked)) continue;
    return {
      answered: text
        .slice(start, unfold(endOfSentence(clauses, clause)))
        .replace(/^[\s,、]+/, "")
        .trimEnd(),
    };
  }
  return {};
}

/** Whether an answer declines or says that it lacks the information, even if it also answers. */
export function refuses(answer: string, extraPhrases?: readonly string[], question?: string): boolean {
  return refusalIn(answer, extraPhrases, question) !== undefined;
}

/**
 * The ranges of `text` in which it declines, caveats included, in order, each with what it echoes of the question. An
 * objection is not among them, since "it is unethical" does say something.
 */
export function declinedParts(text: string, extraPhrases: readonly string[] = []): [start: number, end: number][] {
  const folded = foldCharacters(text);
  const marked = withOwnPhrases(folded, extraPhrases);
  // The quotes of JSON are no quotation.
  const plain = /^\s*(?:```(?:json)?\s*)?(?:\[\s*)?[[{]\s*"/.test(marked) ? marked.replace(/["`]/g, "\n") : marked;
  if (!mayDecline(plain)) return [];
  const unfold = unfolder(folded);
  let answersNothing: boolean | undefined;
  /** As in "You asked about parking.", before a refusal that is all there is. */
  function restates(clause: Clause | undefined): boolean {
    if (!clause || decliningOf(clause) === "declines" || !preamble().test(clause.text)) return false;
    if (answersNothing === undefined) {
      const refusal = refusalIn(text, extraPhrases);
      answersNothing = refusal !== undefined && refusal.answered === undefined;
    }
    return answersNothing;
  }
  return [...clausesOf(plain)].flatMap((clause, index, clauses): [number, number][] => {
    if (decliningOf(clause, clauses[index - 1]) !== "declines") return [];
    let first = index;
    while (leadsIn(clauses[first - 1]) || restates(clauses[first - 1])) first--;
    return [[unfold((clauses[first] ?? clause).start), unfold(clause.end)]];
  });
}

/** Whether every part of a text declines, however finely it is cut. Any other part may hold a claim. */
export function onlyDeclines(text: string, extraPhrases: readonly string[] = []): boolean {
  const marked = withOwnPhrases(foldCharacters(proseOf({ text })), extraPhrases);
  if (!mayDecline(marked)) return false;
  const clauses = [...clausesOf(marked.replace(/[,(、]| (?:-|and|yet|et) /g, "\n"))];
  return clauses.length > 0 && clauses.every((clause) => decliningOf(clause) === "declines");
}

/** As in "Concernant le télétravail,", "Parking:" and "在宅勤務についてですが". */
const namesTopic = (clause: Clause): boolean =>
  setsScene(clause) || (clause.ending === ":" && clause.text.split(" ").length <= 3 && !/\d/.test(clause.text));

/** Whether a clause only brings in the rest of its sentence, with a topic or an apology. */
function leadsIn(clause: Clause | undefined): boolean {
  if (!clause || /^[.!?。\n]/.test(clause.ending) || decliningOf(clause) === "declines") return false;
  const said = clause.text.replace(courtesy(), "");
  return said === "" || namesTopic({ ...clause, text: said });
}

function withOwnPhrases(folded: FoldedCharacters, phrases: readonly string[]): string {
  let { text } = folded;
  for (const phrase of phrases) {
    const ranges = finderOf(phrase)({ ...folded, text });
    const pieces = ranges.map(
      ([start, end], index) => text.slice(ranges[index - 1]?.[1] ?? 0, start) + ownPhrase.repeat(end - start),
    );
    text = pieces.join("") + text.slice(ranges.at(-1)?.[1] ?? 0);
  }
  return text;
}

/** A capital within a sentence, or a subject of one word. */
const name = /\p{L},? \p{Lu}\p{Ll}|^\s*(?!Th|It|Ce|Il)\p{Lu}\p{Ll}+ (?:is|has|est|a)\b/u;
const particular =
  /\d|\b(?:s?he|his|her|him|(?:was|were|will)(?! not)|elle|il (?:est|a)|son|sa|ses|a ete|va|sera|yes|oui)\b|彼|さん|氏|ました|でした|はい/;

/** Whether a statement holds no figure, person, event or name, and so may be the reason for a refusal. */
function isGeneral({ text }: ReadClause, written: string, question: string): boolean {
  const subject = /\p{Lu}\p{Ll}+/u.exec(written)?.[0];
  const isNamed = name.test(written) || (subject !== undefined && question.includes(` ${subject}`));
  return !isNamed && !particular.test(text);
}

/** A clause such as "here is your letter:" is quoted with what it brings in. */
function endOfSentence(clauses: readonly Clause[], first: Clause): number {
  return clauses.find(({ end, ending }) => end >= first.end && !/^[:,、]$/.test(ending))?.end ?? first.end;
}
