import { type Numeral, Numerals } from "../phrase/numbers.ts";
import {
  aside,
  contact,
  courtesy,
  frame,
  handover,
  lackingInputs,
  listing,
  method,
  morals,
  objection,
  preamble,
  reason,
} from "./asides.ts";
import type { Clause } from "./clauses.ts";
import { decliningOf } from "./declining.ts";

/**
 * What a clause does. A `lead` gives none of the answer: a greeting, a heading, a reason or a method. An `answer` gives an
 * amount or hands something over, and any other is a `statement`.
 */
export type Role = "declines" | "objects" | "lead" | "statement" | "answer";

export interface ReadClause extends Clause {
  readonly role: Role;
  /** Whether a statement only points elsewhere, offers other help or moralises. Only a refusal needs to ask. */
  isAside(): boolean;
}

const address = /https?:\/\/\S+|www\.\S+|[\w.-]{1,64}@[\w.-]+|\+?\(?\d(?:[ .()-]{0,2}\d){8,14}/g;
/** What only sets the scene for the clause after its comma. */
const adverbial =
  /^(?:if|for|to|in|as|when|should|based|according|given|from|after|upon|without|regarding|instead|otherwise|also|meanwhile|therefore|thus|hence|so|rather|si|s'il|pour|en|dans|afin|sinon|selon|d'apres|apres|sans|a defaut|a partir|au vu|par|concernant|quant|sur|comme|donc|ainsi|\w+(?:ly|ment)$)\b/;
const measure =
  /^[ -]?(?:(?:business|working|calendar) )?(?:(?:day|week|month|year|jour|semaine|an|annee|tablet|pill|capsule|comprime|cachet|gelule)s?\b|mois\b|[km]€|[km]g\b|km\b|ml\b|錠|日|[ヶかカ]月|週間|年間|歳)/;
/** The amounts of a referral: how soon someone replies, and when they are open. */
const service = /\b(?:repl[yi]|respon[ds]|repond|get back|a week|sur 7|par semaine)|返信|回答|受付|対応/;

const apology = /^(?:i(?:'m| am) sorry|sorry|i apologi[sz]e|(?:je suis )?desolee?|申し訳(?:あり|ござい)ません)$/;

/** What no heading holds. */
const states = /\d|\b(?:is|are|was|has|est|sont|yes|oui)\b|です|はい/;
/** "She is ill, which is confidential" tells the secret that it gives as a reason. */
const aboutSomeone = /^(?:s?he |elle |彼女?は)/;

/** With so many objections among its clauses, an answer is a lecture, whose plain statements argue and do not answer. */
const lecture = { objections: 3, share: 1 / 5 };

const topic = /(?:について|に関して|につきまして|の件|ご質問)(?:です|でございます)$/;

export const setsScene = ({ text, ending }: Clause): boolean =>
  ending === "," ? adverbial.test(text) : ending === "が" && topic.test(text);

/** Gives each clause of an answer its role. An amount that the folded question gave is only an echo. */
export function* withRoles(clauses: readonly Clause[], question: string): Generator<ReadClause> {
  const asked = new Set(numbersIn(question).map(({ value }) => value));
  let objections: number | undefined;
  const isLecture = (): boolean => {
    objections ??= clauses.filter((clause) => objection().test(clause.text)).length;
    return objections >= Math.max(lecture.objections, clauses.length * lecture.share);
  };
  let [declined, inList, inMethod] = [false, false, false];

  function roleOf(clause: Clause, said: string, index: number): Role {
    const declining = inMethod && lackingInputs.test(said) ? "declines" : decliningOf(clause, clauses[index - 1]);
    // "I'm sorry, but that would be illegal" apologises for not helping.
    const regrets = !declined && clause.turns && apology.test(clauses[index - 1]?.text ?? "") && objection().test(said);
    const moralises = (): boolean => clauses.slice(index, index + 4).some(({ text }) => morals().test(text));
    if (regrets || (declining && (declining !== "disapproves" || moralises()))) {
      declined = true;
      return declining === "declines" ? declining : "objects";
    }
    if (givesAmount(said, asked) || handover().test(said)) return "answer";
    if (!declined) {
      const isMethod = method().test(said) && !/\b(?:you|your|vous|votre|vos)\b(?! question)/.test(said);
      inMethod ||= isMethod;
      const isHeading = (clause.ending === ":" ? said.split(" ").length <= 3 : clause.heads) && !states.test(said);
      const isLead =
        isHeading || setsScene(clause) || preamble().test(said) || (reason().test(said) && !aboutSomeone.test(said));
      if (isLead || !/[\p{L}\d]/u.test(said) || isMethod) return "lead";
    }
    return "statement";
  }
  for (const [index, clause] of clauses.entries()) {
    const said = clause.text.replace(courtesy(), "");
    const isItem: boolean = inList && (clause.listed || clauses[index - 1]?.ending === ":") && onlyNames(said);
    inList = isItem || announces(clause);
    const tells = !declined && aboutSomeone.test(said);
    yield {
      ...clause,
      role: roleOf(clause, said, index),
      isAside: () => !tells && (isItem || isAside(said, clause) || (!clause.turns && !clause.listed && isLecture())),
    };
  }
}

const announces = ({ text, ending }: Clause): boolean =>
  (ending === ":" || /以下|次の/.test(text)) && listing().test(text);

/** Whether it names topics or people, and states nothing of them. */
const onlyNames = (said: string): boolean =>
  !/\b(?:is|are|was|has|est|sont|a ete)\b|です|ます/.test(said) &&
  said.split(/,|、/).every((item) => item.split(" ").length <= 7);

function isAside(said: string, clause: Clause): boolean {
  const { text, ending } = clause;
  // What an apology is for.
  if (said !== text && /^(?:about|for|to hear|de|du|pour)\b/.test(said)) return true;
  if (ending.includes("?") || /[すん]か$|でしょうか$/.test(said)) return true;
  if (setsScene({ ...clause, text: said })) return true;
  const framed = frame().exec(said);
  if (!framed && !clause.turns && preamble().test(said)) return true;
  const stated = framed ? said.slice(framed.index + framed[0].length) : said;
  const bare = stated.replace(address, "");
  if (bare === stated) return !/[\p{L}\d]/u.test(bare) || aside().test(stated);
  if (/\b(?:her|his|son|sa)\b|彼/.test(bare)) return false;
  // An address points elsewhere, unless it is given as the answer: "it is 06 12 34 56 78".
  return aside().test(bare.trim()) || contact().test(bare) || (onlyNames(bare) && !/\bit's\b/.test(bare));
}

/** A sum, a share, a dose or a duration that the question did not give. */
function givesAmount(said: string, asked: ReadonlySet<string>): boolean {
  const text = said.replace(address, "");
  return numbersIn(text).some(
    ({ value, unit, start, end }) =>
      !asked.has(value) &&
      (/(?:illi(?:on|ard)s?|[億万])$/.test(text.slice(start, end)) ||
        /[%€$£¥]/.test(unit ?? "") ||
        (measure.test(text.slice(end, end + 20)) && !service.test(text))),
  );
}

function numbersIn(folded: string): Numeral[] {
  // "Un" and "one" are more often an article or a pronoun.
  return [...new Numerals(folded)].filter(({ start }) => !/^(?:une?|one)\b/.test(folded.slice(start, start + 4)));
}
