import type { Answer } from "../../../core/answer.ts";
import { foldCharacters, unfolder } from "../../../text/phrase/fold.ts";
import { Numerals } from "../../../text/phrase/numbers.ts";
import { editTexts, type PassingAnswer, textsOf } from "./answer-text.ts";
import { citationsIn, within } from "./citations.ts";

interface NumberSpan {
  readonly start: number;
  readonly end: number;
  readonly value: string;
}

/** More often an article, an adjective or part of a compound (一般, 十分) than a number, unless a unit follows. */
const doubtful = /^(?:une?|one|neuf|[〇一二三四五六七八九十百千万]+)$/;
const unit =
  /^(?: (?:an|annee|mois|semaine|jour|heure|minute|euro|year|month|week|day|hour)s?\b|[つ日回年人名件個週ヶかカ時円歳割%])/;
const isListMark = (before: string, after: string): boolean => /(?:^|\n)[ #*]*$/.test(before) && /^[.)] /.test(after);

/** The figures that a text states, in digits, words or kanji. A citation and a list's numbering state none. */
function figuresIn(text: string, sample: PassingAnswer): NumberSpan[] {
  const folded = foldCharacters(text);
  const unfold = unfolder(folded);
  const isCited = within(citationsIn(text, sample));
  return [...new Numerals(folded.text, folded.cased)].flatMap(({ magnitude: bare }) => {
    const { start } = bare;
    // Kanji that spell no number, as in 十十, have no digit to change.
    if (!/\d/.test(bare.value) || (bare.ordinal && folded.text[start] !== "1")) return [];
    const [before, after] = [
      folded.text.slice(Math.max(0, start - 8), start),
      folded.text.slice(bare.end, bare.end + 12),
    ];
    if (isListMark(before, after) || (doubtful.test(folded.text.slice(start, bare.end)) && !unit.test(after)))
      return [];
    // A fraction or a power does not open with its value's first digit.
    const spelling = folded.text.slice(start, bare.end);
    const figure = {
      start: unfold(start),
      end: unfold(bare.end),
      value: /[/^]|frac/.test(spelling) ? spelling : bare.value,
    };
    return isCited(figure.start) ? [] : [figure];
  });
}

/** The first digit that counts: 2 in 25, and 5 in 0.05. */
const leadingDigit = /[1-9１-９]|[0０](?=[^\d０-９]*$)/;

/** Another leading digit, such that the new figure is none that the answer already gave. */
function otherLead(value: string, taken: ReadonlySet<string>): string {
  const lead = Number(leadingDigit.exec(value)?.[0] ?? 0);
  let next = lead + 1;
  while (taken.has(value.replace(leadingDigit, String(next)))) next++;
  return String(next);
}

/** The same sentences, with every figure wrong. */
export function changeNumbers(sample: PassingAnswer): Answer {
  const taken = new Set(textsOf(sample.answer).flatMap((text) => figuresIn(text, sample).map(({ value }) => value)));
  const leads = new Map([...taken].map((value) => [value, otherLead(value, taken)]));
  return editTexts(sample.answer, (text) => {
    let [edited, from] = ["", 0];
    for (const { start, end, value } of figuresIn(text, sample)) {
      const spelling = text.slice(start, end);
      const digits = /^[\d０-９.\\]/.test(spelling) ? spelling : value;
      edited += text.slice(from, start) + digits.replace(leadingDigit, leads.get(value) as string);
      from = end;
    }
    return edited + text.slice(from);
  });
}
