import type { Case } from "../../../core/case.ts";
import { documentTest, idKey } from "../../../text/source.ts";
import { type Category, seeker } from "./categories.ts";
import { termsOf } from "./content-words.ts";
import type { Document, Library, Passage } from "./library.ts";
import { inTurn, pick, shuffled } from "./seeded.ts";

/** Where in the corpus a slot's first draft starts. */
export type Start = {
  readonly document: string;
  /** How many cases were drafted from that document before. */
  readonly turn: number;
};

/** The passages that a draft is shown, and the line of the first that it starts from. */
export interface Excerpt {
  readonly passages: readonly [Passage, ...Passage[]];
  readonly focus: string;
}

/** A document may hold nothing to ask, so a slot gives it up after this many drafts. */
const drawsOnOneDocument = 3;
const fewestWords = 6;

/** Shares the corpus out, so that every document is used before any is used twice, and its lines likewise. */
export class Spread {
  readonly #library: Library;
  readonly #seed: number;
  readonly #fitting = new Map<Category, readonly Document[]>();

  constructor(library: Library, seed: number) {
    this.#library = library;
    this.#seed = seed;
  }

  /** The documents that have what a category seeks. */
  fitting(category: Category): readonly Document[] {
    const isSought = seeker(category);
    const found =
      this.#fitting.get(category) ??
      shuffled(this.#library.documents, this.#seed).filter(({ text }) => text.split("\n").some(isSought));
    this.#fitting.set(category, found);
    return found;
  }

  /** A start for each category listed. Refusals come last, since they make no document a source. */
  starts(categories: readonly Category[], existing: readonly Case[]): Start[] {
    const cited = existing.flatMap(({ sources }) => sources.map(idKey));
    const uses = new Map(this.#library.documents.map(({ id }) => [id, cited.filter(documentTest(id)).length]));
    const usesOf = ({ id }: Document): number => uses.get(id) ?? 0;
    const rank = (category: Category): number =>
      category.expects === "answer" ? this.#choices(category).length : Number.MAX_SAFE_INTEGER;
    const starts: Start[] = [];
    for (const [index, category] of [...categories.entries()].sort(([, a], [, b]) => rank(a) - rank(b))) {
      const document = this.#choices(category).reduce((least, other) =>
        usesOf(other) < usesOf(least) ? other : least,
      );
      starts[index] = { document: document.id, turn: usesOf(document) };
      uses.set(document.id, usesOf(document) + 1);
    }
    return starts;
  }

  excerpt(start: Start, category: Category, draw: number): Excerpt {
    const seed = [this.#seed, start.document, start.turn, draw];
    const document =
      draw <= drawsOnOneDocument ? this.#library.document(start.document) : pick(this.#choices(category), seed);
    const lines = document.passages.flatMap((passage) =>
      passage.text.split(/\n+|(?<=[.!?]) (?=\p{Lu})|(?<=。)/u).map((focus) => ({ passage, focus: focus.trim() })),
    );
    const isSought = seeker(category);
    const preferences = [
      isSought,
      (line: string): boolean => !line.startsWith("#") && termsOf(line).length >= fewestWords,
      // A sentence that refers to another document is a bridge to it.
      (line: string): boolean => category.documents === 1 || this.#refersAway(line, document),
    ];
    const leads = preferences.reduce((left, prefers) => narrowed(left, ({ focus }) => prefers(focus)), lines);
    const { passage, focus } = draw === 1 ? inTurn(shuffled(leads, this.#seed), start.turn) : pick(leads, seed);
    return { passages: [passage, ...this.#partners(passage, focus, category.documents - 1)], focus };
  }

  #choices(category: Category): readonly Document[] {
    const fitting = this.fitting(category);
    return fitting.length > 0 ? fitting : this.#library.documents;
  }

  #refersAway(line: string, own: Document): boolean {
    return /[.。]$/.test(line) && this.#library.documents.some(({ id }) => id !== own.id && names(line, id));
  }

  /** The nearest passages of as many other documents, first those that the line names. */
  #partners(passage: Passage, focus: string, count: number): Passage[] {
    if (count === 0) return [];
    const related = this.#library.search(focus);
    const candidates = [
      ...related.filter(({ source }) => names(focus, source)),
      ...related,
      ...this.#library.documents.flatMap(({ passages }) => passages.slice(0, 1)),
    ];
    const best = new Map([[passage.source, passage]]);
    for (const candidate of candidates) if (!best.has(candidate.source)) best.set(candidate.source, candidate);
    return [...best.values()].slice(1, count + 1);
  }
}

const names = (line: string, id: string): boolean => line.includes(id.slice(id.lastIndexOf("/") + 1));

/** The items that pass a test, or all of them if none does. */
function narrowed<T>(items: T[], test: (item: T) => boolean): T[] {
  return items.some(test) ? items.filter(test) : items;
}
