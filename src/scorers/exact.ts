import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Answer } from "../core/answer.ts";
import type { Case } from "../core/case.ts";
import { fieldOf } from "../core/case-field.ts";
import { isList, textOf } from "../core/json.ts";
import { skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Scorer } from "../core/scorer.ts";
import { finderOf, foldText } from "../text/phrase.ts";
import { parseAnswer } from "./json-answer.ts";
import { metricName } from "./metric-name.ts";
import { checkMetric, quote, verdict } from "./verdict.ts";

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
  }),
  async build({ name = "exact", field = "reference", loose = false }): Promise<Scorer> {
    const accepted = (testCase: Case): string[] => {
      const value = fieldOf(testCase, field) ?? [];
      return (isList(value) ? value : [value]).map(textOf).filter((text) => text.trim() !== "");
    };
    return {
      name,
      kind: "exact",
      identity: { field, loose },
      metrics: [checkMetric(name)],
      reads: [field],
      applies: (testCase) => (accepted(testCase).length > 0 ? [name] : []),
      score(testCase, answer) {
        const texts = accepted(testCase);
        if (texts.length === 0) return { [name]: skipped(`the case has no ${field}`) };
        const right = texts.some((text) => same(answer, text) || (loose && looselySame(answer.text, text)));
        return { [name]: verdict(right ? undefined : `is not ${texts.map(quote).join(" or ")}`) };
      },
    };
  },
});

/** Marks are composed a few at a time, since normalising a long run of them takes quadratic time. */
const plain = (text: string): string =>
  text
    .trim()
    .replaceAll("\r\n", "\n")
    .replace(/\P{M}\p{M}{1,8}/gu, (marked) => marked.normalize("NFC"));

/** Objects and lists are the same whatever their layout and order of keys. */
function same(answer: Answer, expected: string): boolean {
  if (plain(answer.text) === plain(expected)) return true;
  if (!/^\s*[[{]/.test(expected)) return false;
  const wanted = parseAnswer({ text: expected });
  return "value" in wanted && isDeepStrictEqual(parseAnswer(answer), wanted);
}

const bare = (text: string): string =>
  foldText(text)
    .text.trim()
    .replace(/^["'*_`「 ]{1,8}|["'*_`」.。! ]{1,8}$/g, "");

function looselySame(text: string, expected: string): boolean {
  const [given, wanted] = [bare(text), bare(expected)];
  // Both ways, or else a plural would pass for its singular.
  const covers = (whole: string, phrase: string): boolean =>
    finderOf(phrase)(foldText(whole)).some(([start, end]) => start === 0 && end === whole.length);
  return covers(given, wanted) && covers(wanted, given);
}
