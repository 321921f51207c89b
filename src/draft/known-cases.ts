import type { Case } from "../core/case.ts";
import { textOf } from "../core/json.ts";
import { idKey } from "../core/source.ts";
import { clip } from "../core/wording.ts";
import { type Drop, drop } from "./method.ts";
import { termsOf } from "./terms.ts";

type Unnamed = Omit<Case, "id">;

interface Print {
  readonly question: string;
  readonly words: ReadonlySet<string>;
  /** Its sources and required phrases; empty when it requires none. */
  readonly fact: string;
}

/** The share of their words from which two questions are one: lower when they require the same of the same sources. */
const alike = { question: 0.85, sameFact: 0.5 };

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
  const fact = phrases.length > 0 ? JSON.stringify([sources.map(idKey).sort(), phrases.sort()]) : "";
  return { question: textOf(input), words: new Set(termsOf(textOf(input))), fact };
}

function repeats(a: Print, b: Print): boolean {
  let shared = 0;
  for (const word of a.words) if (b.words.has(word)) shared++;
  const overlap = shared / (a.words.size + b.words.size - shared);
  if (a.fact === "" || b.fact === "") return overlap >= alike.question;
  // "A major finding" and "a minor finding" differ by one word, and by their answers.
  return overlap >= (a.fact === b.fact ? alike.sameFact : 1);
}
