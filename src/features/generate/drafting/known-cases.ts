import type { Case } from "../../../core/case.ts";
import { textOf } from "../../../core/json.ts";
import { clip } from "../../../core/wording.ts";
import { idKey } from "../../../text/source.ts";
import { termsOf } from "./content-words.ts";
import { type Drop, drop } from "./method.ts";

type Unnamed = Omit<Case, "id">;

interface Print {
  readonly question: string;
  readonly words: ReadonlySet<string>;
  readonly figures: string;
  readonly sources: string;
  /** Its required phrases; empty when it has none. */
  readonly answer: string;
}

/** The cases that a draft must not repeat. */
export class KnownCases {
  readonly cases: Unnamed[] = [];
  readonly #prints: Print[] = [];

  add(testCase: Unnamed): void {
    this.cases.push(testCase);
    this.#prints.push(printOf(testCase));
  }

  repeatOf(testCase: Unnamed): Drop | undefined {
    const print = printOf(testCase);
    const twin = this.#prints.find((other) => repeats(print, other));
    return twin && drop("repeat", `it repeats "${clip(twin.question, 200)}"`);
  }
}

function printOf({ input, sources, must_include }: Unnamed): Print {
  const phrases = must_include.map((phrase) => termsOf(phrase).join(" "));
  const words = new Set(termsOf(textOf(input)));
  return {
    question: textOf(input),
    words,
    figures: [...words]
      .filter((word) => /\d/.test(word))
      .sort()
      .join(" "),
    sources: sources.map(idKey).sort().join("\n"),
    answer: phrases.sort().join("\n"),
  };
}

/** The share of their words from which two questions are one. */
function threshold(a: Print, b: Print): number {
  // "A major finding" and "a minor finding" differ by one word, and by their answers.
  if (a.answer && b.answer && a.answer !== b.answer) return 1;
  if (a.answer && a.answer === b.answer && a.sources === b.sources) return 0.5;
  // A firm of 49 and a firm of 50 are under different rules.
  return a.figures && b.figures && a.figures !== b.figures ? 1 : 0.85;
}

/** Every draft meets every case, so a comparison ends as soon as too many words differ. */
function repeats(a: Print, b: Print): boolean {
  const least = threshold(a, b);
  let shared = a.words.size;
  for (const word of a.words) if (!b.words.has(word) && --shared < least * a.words.size) return false;
  return shared / (a.words.size + b.words.size - shared) >= least;
}
