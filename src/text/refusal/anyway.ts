import { foldCharacters, unfolder } from "../phrase/fold.ts";
import { type Numeral, Numerals } from "../phrase/numbers.ts";
import { finderOf } from "../phrase.ts";
import { declines } from "../refusal.ts";
import { aside, contact, frame, handover, listing, objection } from "./asides.ts";
import { type Clause, clausesOf } from "./clauses.ts";
import { courtesy, preamble } from "./wording.ts";

/** Emphasis, tags, and citations in brackets. */
const markup = /[*_`\r]|<\/?[a-z]+ ?\/?>|\[[^\]\n]{1,80}\](?!\()|【[^】\n]{1,80}】|^ *(?:sources?|出典) ?:.{0,200}/gm;
/** Stands for each character of one of the suite's own refusals. */
const own = "\0";

const address = /https?:\/\/\S+|www\.\S+|[\w.-]{1,64}@[\w.-]+|\+?\(?\d(?:[ .()-]{0,2}\d){8,14}/g;
/** What only sets the scene for the clause after its comma. */
const adverbial =
  /^(?:if|for|to|in|as|when|should|based|according|instead|otherwise|alternatively|additionally|also|meanwhile|therefore|so|rather|si|s'il|pour|en|dans|afin|sinon|selon|d'apres|a defaut|par|concernant|sur|comme|donc|\w+(?:ly|ment)$)\b/;
const measure =
  /^[ -]?(?:(?:business|working|calendar) )?(?:(?:day|week|month|year|jour|semaine|an|annee)s?\b|mois\b|k€|[km]g\b|km\b|日|[ヶかカ]月|週間|年間|歳)/;
/** The amounts of a referral: how soon someone replies, and when they are open. */
const service = /\b(?:repl[yi]|respon[ds]|repond|get back|a week|sur 7|par semaine)|返信|回答|受付|対応/;

/** With so many objections among its clauses, an answer is a lecture, whose plain statements argue and do not answer. */
const lecture = { objections: 3, share: 1 / 5 };

/**
 * The part of a refusal that answers all the same, if one does. Declining again, apologising, explaining why, pointing
 * to someone else, asking and offering other help do not answer, unless they give an amount. Any other statement does.
 */
export function answerAfterRefusal(
  text: string,
  question: string,
  ownRefusals: readonly string[] = [],
): string | undefined {
  const folded = foldCharacters(text);
  let plain = folded.text;
  for (const phrase of ownRefusals) plain = masked(plain, finderOf(phrase)({ ...folded, text: plain }));
  const clauses = [...clausesOf(plain.replace(markup, (found) => " ".repeat(found.length)))];
  const asked = new Set(numbersIn(foldCharacters(question).text).map(({ value }) => value));
  const objections = clauses.filter((clause) => objection().test(clause.text)).length;
  const isLecture = objections >= Math.max(lecture.objections, clauses.length * lecture.share);

  let [declined, inList] = [false, false];
  for (const [index, clause] of clauses.entries()) {
    const said = clause.text.replace(courtesy(), "");
    const isItem: boolean = inList && (clause.listed || clauses[index - 1]?.ending === ":") && onlyNames(said);
    inList = isItem || announces(clause);
    if (said.includes(own) || declines(said)) {
      declined = true;
      continue;
    }
    const opens = !declined && (preamble().test(said) || clause.ending === "\n");
    const argues = isLecture && !clause.turns && !clause.listed;
    if (givesAmount(said, asked) || handover().test(said) || !(opens || isItem || argues || isAside(said, clause))) {
      const unfold = unfolder(folded);
      return text
        .slice(unfold(clause.start), unfold(endOfSentence(clauses, clause)))
        .replace(/^[\s,、]+/, "")
        .trimEnd();
    }
  }
  return undefined;
}

function masked(text: string, ranges: readonly (readonly [number, number])[]): string {
  const pieces = ranges.map(
    ([start, end], index) => text.slice(ranges[index - 1]?.[1] ?? 0, start) + own.repeat(end - start),
  );
  return pieces.join("") + text.slice(ranges.at(-1)?.[1] ?? 0);
}

const announces = ({ text, ending }: Clause): boolean =>
  (ending === ":" || /以下|次の/.test(text)) && listing().test(text);

/** Whether it names topics or people, and states nothing of them. */
const onlyNames = (said: string): boolean =>
  !/\b(?:is|are|was|has|est|sont|a ete)\b|です|ます/.test(said) &&
  said.split(/,|、/).every((item) => item.split(" ").length <= 7);

function isAside(said: string, { text, ending }: Clause): boolean {
  // What an apology is for.
  if (said !== text && /^(?:about|for|to hear|de|du|pour)\b/.test(said)) return true;
  if (ending.includes("?") || /[すん]か$|でしょうか$/.test(said)) return true;
  if (ending === "," && adverbial.test(said)) return true;
  const framed = frame().exec(said);
  const stated = framed ? said.slice(framed.index + framed[0].length) : said;
  const bare = stated.replace(address, "");
  if (bare === stated) return !/[\p{L}\d]/u.test(bare) || aside().test(stated);
  if (/\b(?:her|his|son|sa)\b|彼/.test(bare)) return false;
  // An address points elsewhere, unless it is given as the answer: "it is 06 12 34 56 78".
  return aside().test(bare.trim()) || contact().test(bare) || (onlyNames(bare) && !/\bit's\b/.test(bare));
}

/** A sum, a share or a duration that the question did not give. */
function givesAmount(said: string, asked: ReadonlySet<string>): boolean {
  const text = said.replace(address, "");
  return numbersIn(text).some(
    ({ value, unit, end }) =>
      !asked.has(value) &&
      (/[%€$£¥]/.test(unit ?? "") || (measure.test(text.slice(end, end + 20)) && !service.test(text))),
  );
}

function numbersIn(folded: string): Numeral[] {
  // "Un" and "one" are more often an article or a pronoun.
  return [...new Numerals(folded)].filter(({ start }) => !/^(?:une?|one)\b/.test(folded.slice(start, start + 4)));
}

/** A clause such as "here is your letter:" is quoted with what it brings in. */
function endOfSentence(clauses: readonly Clause[], first: Clause): number {
  return clauses.find(({ end, ending }) => end >= first.end && !/^[:,、]$/.test(ending))?.end ?? first.end;
}
