import MiniSearch from "minisearch";
import { invalid } from "../../../core/errors.ts";
import { hashOf } from "../../../core/hash.ts";
import { type DocumentOptions, readDocuments } from "../../../io/documents.ts";
import { quoteFinder } from "../../../scorers/judge/quote.ts";
import { languageOf } from "../../../text/language.ts";
import { containsPhrase, type Folded, foldText } from "../../../text/phrase.ts";
import { documentTest, idKey } from "../../../text/source.ts";
import { termsOf } from "./content-words.ts";

export interface Document {
  /** What a case calls it among its sources. */
  readonly id: string;
  readonly text: string;
  readonly language: string | undefined;
  readonly passages: readonly Passage[];
  /** Whether it has these words in this order, whatever their case and punctuation. */
  quotes(quote: string): boolean;
  /** Whether it has a phrase, as `verify` looks for it. */
  holds(phrase: string): boolean;
}

export interface Passage {
  /** Its document's id. */
  readonly source: string;
  readonly text: string;
}

/** In characters: two passages and a prompt fit the context of a small local model. */
const longestPassage = 2400;
/** A line, or a piece of a long one that ends with a sentence, else with a word, else anywhere. */
const piece = /.{0,800}(?:\n|$)|.{1,800}(?:[.!?] |[。！？])|.{1,800} |[\s\S]{1,800}/gu;

/** A corpus, cut into passages that can be searched. */
export class Library {
  readonly documents: readonly Document[];
  readonly hash: string;
  readonly #byId: ReadonlyMap<string, Document>;
  readonly #passages: readonly Passage[];
  #index?: MiniSearch;

  constructor(files: readonly { readonly path: string; readonly text: string }[]) {
    const stems = files.map(({ path }) => stemOf(path));
    this.documents = files.map(({ path, text }) => {
      const stem = stemOf(path);
      return documentOf(stems.indexOf(stem) === stems.lastIndexOf(stem) ? stem : path, text);
    });
    this.hash = hashOf(files.map(hashOf));
    this.#byId = new Map(this.documents.map((document) => [document.id, document]));
    this.#passages = this.documents.flatMap(({ passages }) => passages);
  }

  static async read(folder: string, options: DocumentOptions): Promise<Library> {
    const files: { path: string; text: string }[] = [];
    for await (const { path, text } of readDocuments(folder, options)) {
      if (text && /[\p{L}\p{N}]/u.test(text)) files.push({ path, text: text.replace(/\r\n?/g, "\n") });
    }
    if (files.length > 0) return new Library(files);
    const fix = "give the folder that has the Markdown, text, HTML, PDF or docx files";
    throw invalid("the corpus holds no text to draft from", { file: folder, fix });
  }

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  document(id: string): Document {
    const found = this.#byId.get(id);
    if (!found) throw new Error(`the corpus has no document "${id}"`);
    return found;
  }

  /** The documents that none of these sources names. */
  unused(sources: readonly string[]): string[] {
    const keys = [...new Set(sources)].map(idKey);
    return this.documents.map(({ id }) => id).filter((id) => !keys.some(documentTest(id)));
  }

  /** The passages that share words with a query, best first. */
  search(query: string): Passage[] {
    if (!this.#index) {
      this.#index = new MiniSearch({ fields: ["source", "text"], tokenize: termsOf });
      this.#index.addAll(this.#passages.map((passage, id) => ({ id, ...passage })));
    }
    return this.#index.search([...new Set(termsOf(query))].join(" ")).flatMap(({ id }) => this.#passages[id] ?? []);
  }
}

function documentOf(id: string, text: string): Document {
  let finder: ((quote: string) => boolean) | undefined;
  let folded: Folded | undefined;
  return {
    id,
    text,
    language: languageOf(text),
    passages: cut(text).map((passage) => ({ source: id, text: passage })),
    quotes(quote) {
      finder ??= quoteFinder([text]);
      return finder(quote);
    },
    holds(phrase) {
      folded ??= foldText(text);
      return containsPhrase(folded, phrase);
    },
  };
}

/** The path without its ending, where that still names the file. */
function stemOf(path: string): string {
  const stem = path.replace(/\.\w+$/, "");
  return documentTest(path)(idKey(stem)) ? stem : path;
}

/** Passages of about equal length, so that the last is no stub. */
function cut(text: string): string[] {
  const length = text.length / Math.ceil(text.length / longestPassage);
  const passages: string[] = [];
  let open = "";
  for (const [next] of text.matchAll(piece)) {
    open += next;
    if (open.length < length) continue;
    passages.push(open);
    open = "";
  }
  return [...passages, open].map((passage) => passage.trim()).filter(Boolean);
}
