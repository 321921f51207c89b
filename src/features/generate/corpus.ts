import MiniSearch from "minisearch";
import { invalid } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import { type DocumentOptions, readDocuments } from "../../io/documents.ts";
import { quoteFinder } from "../../scorers/judge/quote.ts";
import { languageOf } from "../../text/language.ts";
import { foldCharacters } from "../../text/phrase/fold.ts";
import { containsPhrase, type Folded, foldText } from "../../text/phrase.ts";
import { namesFile } from "../../text/source-id.ts";

export interface CorpusFile {
  /** What a case calls it among its sources. */
  readonly id: string;
  readonly text: string;
  readonly language: string | undefined;
  readonly passages: readonly CorpusPassage[];
  /** Whether it has these words in this order, whatever their case and punctuation. */
  quotes(quote: string): boolean;
  /** Whether it has a phrase, as `verify` looks for it. */
  holds(phrase: string): boolean;
}

export interface CorpusPassage {
  /** Its document's id. */
  readonly source: string;
  readonly text: string;
}

/** In characters: two passages and a prompt fit the context of a small local model. */
const longestPassage = 2400;
/** A line, or a piece of a long one that ends with a sentence, else with a word, else anywhere. */
const piece = /.{0,800}(?:\n|$)|.{1,800}(?:[.!?] |[。！？])|.{1,800} |[\s\S]{1,800}/gu;

/** A corpus, cut into passages that can be searched. */
export class SearchableCorpus {
  readonly documents: readonly CorpusFile[];
  readonly hash: string;
  readonly #byId: ReadonlyMap<string, CorpusFile>;
  readonly #passages: readonly CorpusPassage[];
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

  static async read(folder: string, options: DocumentOptions): Promise<SearchableCorpus> {
    const files: { path: string; text: string }[] = [];
    for await (const { path, text } of readDocuments(folder, options)) {
      if (text && /[\p{L}\p{N}]/u.test(text)) files.push({ path, text: text.replace(/\r\n?/g, "\n") });
    }
    if (files.length > 0) return new SearchableCorpus(files);
    const fix = "give the folder that has the Markdown, text, HTML, PDF or docx files";
    throw invalid("the corpus holds no text to draft from", { file: folder, fix });
  }

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  document(id: string): CorpusFile {
    const found = this.#byId.get(id);
    if (!found) throw new Error(`the corpus has no document "${id}"`);
    return found;
  }

  /** The documents that none of these sources names. */
  unused(sources: readonly string[]): string[] {
    const cited = [...new Set(sources)];
    return this.documents.map(({ id }) => id).filter((id) => !cited.some((source) => namesFile(source, id)));
  }

  /** The passages that share words with a query, best first. */
  search(query: string): CorpusPassage[] {
    if (!this.#index) {
      this.#index = new MiniSearch({ fields: ["source", "text"], tokenize: termsOf });
      this.#index.addAll(this.#passages.map((passage, id) => ({ id, ...passage })));
    }
    return this.#index.search([...new Set(termsOf(query))].join(" ")).flatMap(({ id }) => this.#passages[id] ?? []);
  }
}

function documentOf(id: string, text: string): CorpusFile {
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
  return namesFile(stem, path) ? stem : path;
}

/** Passages of about equal length, so that the last is not a fragment. */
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

const unspaced = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}`;
const wordPattern = new RegExp(String.raw`((?:(?=\p{L})[${unspaced}])+)|(?:(?![${unspaced}])[\p{L}\p{M}\p{N}])+`, "gu");

/** A text's words, without case or accents. Where a script has no spaces, each pair of characters stands for a word. */
export function termsOf(text: string): string[] {
  return [...foldCharacters(text).text.matchAll(wordPattern)].flatMap(([word, joined]) => {
    const characters = [...(joined ?? "")];
    return characters.length > 1 ? characters.slice(1).map((second, at) => characters[at] + second) : word;
  });
}
