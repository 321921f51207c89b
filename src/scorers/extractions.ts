import type { Answer } from "../core/answer.ts";
import type { Case } from "../core/case.ts";
import { isObject, textOf } from "../core/json.ts";
import { bareAnswer, soleNumber } from "../text/final-answer/bare.ts";
import { finalBox, plainLatex, withoutUnit } from "../text/final-answer/boxed.ts";
import { finalChoice, letterOf } from "../text/final-answer/choice.ts";
import { finalNumber } from "../text/final-answer/number.ts";
import { parseAnswer } from "./json-answer.ts";

/** One kind of final answer, for `exact: { extract }`. */
export interface Extraction {
  readonly noun: string;
  /** How to write a reference that it can read. */
  readonly fix: string;
  ofAnswer(answer: Answer, testCase: Case): string | undefined;
  ofReference(reference: string, testCase: Case): string | undefined;
  same(given: string, wanted: string): boolean;
}

export const extractions: Readonly<Record<"number" | "choice" | "boxed", Extraction>> = {
  number: {
    noun: "final number",
    fix: 'write the number alone, or end with a line such as "#### 12"',
    ofAnswer: (answer, { input }) =>
      finalNumber(saidBy(answer), { question: textOf(input), isCut: answer.finish !== undefined }),
    ofReference: (reference, { input }) => finalNumber(reference, { question: textOf(input) }),
    same: (given, wanted) => given === wanted,
  },
  choice: {
    noun: "choice",
    fix: "write the letter of an option, or the text of one of the case's choices",
    ofAnswer: (answer, { choices }) => finalChoice(saidBy(answer), choices),
    ofReference(reference, { choices }) {
      const index = choiceIndex(reference, choices);
      return index < 0 ? finalChoice(reference, choices) : letterOf(index);
    },
    same: (given, wanted) => given === wanted,
  },
  boxed: {
    noun: "boxed answer",
    fix: "write the answer alone, or put it in \\boxed{}",
    ofAnswer: (answer) => finalBox(saidBy(answer)),
    ofReference: (reference) => finalBox(reference) ?? (isWorked(reference) ? undefined : reference.trim()),
    // A unit is left out on one side only, since 12 cm is not 12 m.
    same: (given, wanted) =>
      sameLatex(given, wanted) || sameLatex(withoutUnit(given), wanted) || sameLatex(given, withoutUnit(wanted)),
  },
};

/** The option that a reference names by its letter, or else by its text; -1 if it names none. */
export function choiceIndex(reference: string, choices: readonly string[] = []): number {
  const bare = bareAnswer(reference);
  const byLetter = choices.findIndex((_, index) => letterOf(index) === bare);
  return byLetter < 0 ? choices.findIndex((choice) => choice.trim() === reference.trim()) : byLetter;
}

/** In JSON, the final answer is what the key of that name holds. */
function saidBy(answer: Answer): string {
  const parsed = /^\s*(?:\{|```)/.test(answer.text) ? parseAnswer(answer) : undefined;
  if (!parsed || !("value" in parsed) || !isObject(parsed.value)) return answer.text;
  const fields = Object.entries(parsed.value);
  const named = fields.findLast(([key]) => /^(?:final.?)?(?:answer|result|choice|r[eé]ponse|答え)$/i.test(key));
  return textOf((named ?? (fields.length === 1 ? fields[0] : undefined))?.[1] ?? "");
}

/** Whether a reference is prose, and not the answer alone. */
function isWorked(reference: string): boolean {
  return /\n|\\boxed|[。]|(?<![\\\p{L}])\p{L}{2,} \p{L}+ \p{L}{2}|\p{L}{2} .*\.$/u.test(
    reference.trim().replace(/\\text\{[^{}]*\}/g, ""),
  );
}

function sameLatex(given: string, wanted: string): boolean {
  let [a, b] = [plainLatex(given), plainLatex(wanted)];
  // `x = 5` gives 5, but `y = 5` is not `x = 5`.
  if (a.includes("=") !== b.includes("=")) [a, b] = [a.replace(/^[a-z]=/i, ""), b.replace(/^[a-z]=/i, "")];
  if (a === b) return true;
  // A letter after a number is a variable here, and a comma parts a list unless thousands follow it.
  const numberOf = (latex: string): string | undefined =>
    /\d[a-z]|(?<!\{),(?!\d{3}\b)/i.test(latex) ? undefined : soleNumber(latex);
  return numberOf(a) !== undefined && numberOf(a) === numberOf(b);
}
