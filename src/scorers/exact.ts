import * as z from "zod";
import type { Answer } from "../core/answer.ts";
import type { Case } from "../core/case.ts";
import { fieldOf, knownField } from "../core/case-field.ts";
import { isList, textOf } from "../core/json.ts";
import { ok, skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Scorer } from "../core/scorer.ts";
import { bareAnswer, soleNumber } from "../text/final-answer/bare.ts";
import { letterOf } from "../text/final-answer/choice.ts";
import { finderOf, foldText } from "../text/phrase.ts";
import { choiceIndex, type Extraction, extractions } from "./extractions.ts";
import { sameJson } from "./json-answer.ts";
import { metricName } from "./metric-name.ts";
import { checkMetric, quote, verdict } from "./verdict.ts";

type Accepted = (testCase: Case) => string[];

export const exact = scorerKind({
  options: z.strictObject({
    name: metricName.describe('The metric\'s name. Default: "exact".'),
    field: z
      .string()
      .min(1)
      .optional()
      .describe('The field that holds the right answer, or a list of right answers. Default: "reference".'),
    loose: z
      .boolean()
      .optional()
      .describe("Compare as phrases are compared, and ignore quotes, emphasis and a closing full stop."),
    extract: z
      .enum(["number", "choice", "boxed"])
      .optional()
      .describe("Compare only the final answer: a number, an option's letter, or what \\boxed{} holds."),
  }),
  async build({ name = "exact", field = "reference", loose = false, extract }): Promise<Scorer> {
    const isReference = knownField(field) === "reference";
    const accepted: Accepted = (testCase) => {
      const value = (isReference ? testCase.references : undefined) ?? fieldOf(testCase, field) ?? [];
      return (isList(value) ? value : [value]).map(textOf).filter((text) => text.trim() !== "");
    };
    const whole: Scorer = {
      name,
      kind: "exact",
      identity: { field, loose, ...(extract && { extract }) },
      metrics: [checkMetric(name)],
      reads: [field, ...(isReference ? ["references"] : []), "choices"],
      applies: (testCase) => (accepted(testCase).length > 0 ? [name] : []),
      score(testCase, answer) {
        const texts = accepted(testCase);
        if (texts.length === 0) return { [name]: skipped(`the case has no ${field}`) };
        const right = texts
          .flatMap((text) => spellingsOf(text, testCase.choices))
          .some((text) => same(answer, text) || (loose && looselySame(answer.text, text)));
        return { [name]: verdict(right ? undefined : `is not ${texts.map(quote).join(" or ")}`) };
      },
    };
    return extract ? extracting(whole, extractions[extract], field, accepted, loose) : whole;
  },
});

/** The scorer that compares final answers, and counts the answers that have none. */
function extracting(whole: Scorer, extraction: Extraction, field: string, accepted: Accepted, loose: boolean): Scorer {
  const { name } = whole;
  const unanswered = `${name}.unanswered`;
  const faultsOf = (testCase: Case): string[] =>
    accepted(testCase)
      .filter((text) => extraction.ofReference(text, testCase) === undefined)
      .map((text) => `${name} finds no ${extraction.noun} in the ${field} ${quote(text)}: ${extraction.fix}`);
  return {
    ...whole,
    metrics: [checkMetric(name), { name: unanswered, scale: [0, 1], kind: "rate", neutral: true }],
    applies: (testCase) => (accepted(testCase).length > 0 ? [name, unanswered] : []),
    verify: faultsOf,
    score(testCase, answer) {
      const texts = accepted(testCase);
      const idle = skipped(`the case has no ${field}`);
      if (texts.length === 0) return { [name]: idle, [unanswered]: idle };
      const wanted = texts.flatMap((text) => extraction.ofReference(text, testCase) ?? []);
      if (wanted.length < texts.length) throw new Error(faultsOf(testCase).join("; "));
      const given = extraction.ofAnswer(answer, testCase);
      if (given === undefined) {
        return { [name]: verdict(`gives no ${extraction.noun}`), [unanswered]: ok({ value: 1 }) };
      }
      const right = wanted.some((one) => extraction.same(given, one) || (loose && looselySame(given, one)));
      const fault = `answers ${quote(given)}, not ${wanted.map(quote).join(" or ")}`;
      return { [name]: verdict(right ? undefined : fault), [unanswered]: ok({ value: 0 }) };
    },
  };
}

/** The right option may be given by its letter, its text or both. A text that is a letter would name another option. */
function spellingsOf(reference: string, choices: readonly string[] = []): string[] {
  const index = choiceIndex(reference, choices);
  const choice = choices[index];
  if (choice === undefined) return [reference];
  const letter = letterOf(index);
  const labelled = [letter, `${letter}. ${choice}`, `${letter}) ${choice}`, `(${letter}) ${choice}`];
  return choiceIndex(choice, choices) === index ? [...labelled, choice] : labelled;
}

/** Marks are composed a few at a time, since normalising a long run of them takes quadratic time. */
const plain = (text: string): string =>
  text
    .trim()
    .replaceAll("\r\n", "\n")
    .replace(/\P{M}\p{M}{1,8}/gu, (marked) => marked.normalize("NFC"));

function same({ text }: Answer, expected: string): boolean {
  return plain(text) === plain(expected) || (/^\s*[[{]/.test(expected) && sameJson(text, expected));
}

function looselySame(text: string, expected: string): boolean {
  const [given, wanted] = [bareAnswer(text), bareAnswer(expected)];
  const number = soleNumber(wanted);
  if (number !== undefined && number === soleNumber(given)) return true;
  // Both ways, or else a plural would pass for its singular.
  const covers = (whole: string, phrase: string): boolean =>
    finderOf(/\d/.test(phrase) ? phrase : phrase.toLowerCase())(foldText(whole)).some(
      ([start, end]) => start === 0 && end === whole.length,
    );
  return covers(given, wanted) && covers(wanted, given);
}
