import { invalid } from "../core/errors.ts";
import { isList, isObject, type Json, jsonIn, textOf } from "../core/json.ts";
import { clip } from "../core/wording.ts";
import { isBlank, listOf } from "../text/cells.ts";
import { finalChoice, letterOf } from "../text/final-answer/choice.ts";

export interface Choices {
  readonly texts: readonly string[];
  /** What the file calls each, where it does. */
  readonly labels: readonly string[];
}

const mostChoices = 26;

/** Reads a list, `{ text, label }` with a list in each, a list of `{ text, label }`, or `{ A: …, B: … }`. */
export function choicesIn(value: Json, cells = false): Choices {
  const written = cells && typeof value === "string" ? (jsonIn(value) ?? value) : value;
  const pairs = pairsIn(typeof written === "string" ? listOf(written, cells) : written);
  const filled = pairs.slice(0, pairs.findLastIndex(([, text]) => !isBlank(text)) + 1);
  const isText = ([, text]: Pair): boolean => !isBlank(text) && typeof text !== "object";
  if (filled.length < 2 || filled.length > mostChoices || !filled.every(isText)) {
    throw invalid(`is not a list of 2 to ${mostChoices} choices`, {
      fix: 'write it as ["a", "b"], with no blank one; if it is an ordinary field, list it under keep',
    });
  }
  const texts = filled.map(([, text]) => String(text).trim());
  const bare = texts.map(
    (text, index) => new RegExp(`^\\(?${letterOf(index)}(?:\\)|[.:] )\\s*(.+)`, "s").exec(text)?.[1],
  );
  return {
    texts: bare.every((text) => text !== undefined) ? bare : texts,
    labels: filled.flatMap(([label]) => (isBlank(label) ? [] : textOf(label))),
  };
}

type Pair = readonly [label: Json | undefined, text: Json | undefined];

function pairsIn(value: Json): Pair[] {
  if (isList(value)) return value.map((item) => (isObject(item) ? [item.label, item.text] : [undefined, item]));
  if (!isObject(value)) return [];
  const { text, label } = value;
  if (isList(text)) return text.map((item, index) => [isList(label) ? label[index] : undefined, item]);
  return Object.keys(value).every((key) => /^(?:[a-z]|\d+)$/i.test(key)) ? Object.entries(value) : [];
}

/** The choice that a reference names by its label, its letter or its text. A whole number is left to `Numbering`. */
export function namedChoice(reference: string, { texts, labels }: Choices): number | undefined {
  const written = reference.trim();
  if (labels.length === texts.length && labels.includes(written)) return labels.indexOf(written);
  if (isWhole(written)) return undefined;
  const letters = texts.map((_, index) => letterOf(index));
  if (!letters.includes(written) && texts.includes(written)) return texts.indexOf(written);
  const index = letters.indexOf(letters.includes(written) ? written : (finalChoice(written, texts) ?? ""));
  return index < 0 ? undefined : index;
}

export const isWhole = (reference: string): boolean => /^\s*\d+\s*$/.test(reference);

/** A whole number is a choice's text, or its rank from 0 or from 1. */
type Meaning = "text" | 0 | 1;

/** What the whole numbers among one source's references mean. They all mean the same, so each may settle the others. */
export class Numbering {
  #meanings: readonly Meaning[];
  #hasNumbers = false;
  #hasWords = false;

  constructor(first?: 0 | 1) {
    this.#meanings = first === undefined ? ["text", 0, 1] : [first];
  }

  get isSettled(): boolean {
    return !this.#hasNumbers || this.#meanings.length === 1;
  }

  add(reference: string, choices: Choices): void {
    if (namedChoice(reference, choices) !== undefined) this.#hasWords = true;
    else if (isWhole(reference)) {
      this.#hasNumbers = true;
      const fitting = this.#meanings.filter((meaning) => indexBy(meaning, reference, choices) >= 0);
      if (fitting.length > 0) this.#meanings = fitting;
    }
  }

  /** The choice that a reference names. `isQuoted` says that the file writes it as text where it could write a number. */
  indexOf(reference: string, choices: Choices, isQuoted: boolean): number {
    const named = namedChoice(reference, choices);
    if (named !== undefined) return named;
    const fitting = this.#meanings.filter((meaning) => indexBy(meaning, reference, choices) >= 0);
    const meanings = fitting.includes("text") && (isQuoted || this.#hasWords) ? (["text"] as const) : fitting;
    const [index, ...others] = new Set(meanings.map((meaning) => indexBy(meaning, reference, choices)));
    if (index !== undefined && others.length === 0) return index;
    const write = `write the choice's letter, A to ${letterOf(choices.texts.length - 1)}`;
    if (index === undefined) {
      throw invalid(`is "${clip(reference, 60)}", which is none of the case's choices`, {
        fix: `${write}, or its text; if the choices are an ordinary field, list their column under keep`,
      });
    }
    throw invalid("is a number that could name more than one choice", {
      fix: `${write}, or say how choices are numbered: cases: { file: …, firstChoice: 0 }, or 1`,
    });
  }
}

function indexBy(meaning: Meaning, reference: string, { texts }: Choices): number {
  if (meaning === "text") return texts.indexOf(reference.trim());
  const index = isWhole(reference) ? Number(reference) - meaning : -1;
  return index < texts.length ? index : -1;
}
