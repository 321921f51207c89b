import type { Problem } from "../core/errors.ts";
import { nearest } from "../core/names.ts";
import { type DocumentOptions, readDocuments } from "../io/documents.ts";
import { containsPhrase, type Folded, foldText } from "../text/phrase.ts";
import { namesFile, needsFormat, parseId, sharesFormat } from "../text/source-id.ts";
import { abridged } from "./problem-list.ts";

export interface Document {
  readonly path: string;
  /** Whether it has the phrase, matched as in an answer. Undefined when its text could not be read. */
  holds(phrase: string): boolean | undefined;
}

/** A hint searches the whole corpus, and a suite that names the wrong folder would ask for thousands. */
const mostHints = 100;

/** The documents that cases name as their sources, and which of them are in use. */
export class Corpus {
  readonly folder: string;
  readonly documents: readonly Document[];
  readonly #named = new Map<string, readonly Document[]>();
  readonly #likely = new Map<string, string | undefined>();
  readonly #unused: Set<Document>;
  #hints = 0;

  constructor(folder: string, documents: readonly Document[]) {
    this.folder = folder;
    this.documents = documents;
    this.#unused = new Set(documents);
  }

  static async read(folder: string, options: DocumentOptions): Promise<Corpus> {
    const documents: Document[] = [];
    for await (const { path, text } of readDocuments(folder, options)) {
      let folded: Folded | undefined;
      const holds = (phrase: string): boolean | undefined => {
        if (text === undefined) return undefined;
        folded ??= foldText(text);
        return containsPhrase(folded, phrase);
      };
      documents.push({ path, holds });
    }
    return new Corpus(folder, documents);
  }

  /** The documents that one of a case's ids names, which then count as used. */
  use(id: string, among: readonly string[] = []): readonly Document[] {
    const named = this.#named.get(id) ?? this.documents.filter(({ path }) => namesFile(id, path));
    this.#named.set(id, named);
    const [wanted, files] = [parseId(id), named.map(({ path }) => parseId(path))];
    const found = needsFormat(wanted, among.map(parseId), files)
      ? named.filter(({ path }) => sharesFormat(parseId(path), wanted))
      : named;
    for (const document of found) this.#unused.delete(document);
    return found;
  }

  /** The id that a missing source most likely meant. Its document counts as used, so that one slip is one problem. */
  likely(id: string): string | undefined {
    if (!this.#likely.has(id) && this.#hints++ < mostHints) {
      const paths = this.documents.map(({ path }) => path);
      const names = paths.map((path) => path.replace(/^.*\//, "").replace(/\.\w+$/, ""));
      // Another format of the same name is no correction: it would name the file that the case already has.
      const isTwin = this.#named.get(id)?.length;
      this.#likely.set(id, isTwin ? undefined : (nearest(id, names) ?? nearest(id, paths)));
    }
    const likely = this.#likely.get(id);
    if (likely !== undefined) this.use(likely);
    return likely;
  }

  /** A document that has the phrase. */
  holderOf(phrase: string): Document | undefined {
    return this.#hints++ < mostHints ? this.documents.find((document) => document.holds(phrase)) : undefined;
  }

  /** The documents that are the source of no case. */
  get unusedPaths(): string[] {
    return [...this.#unused].map(({ path }) => path);
  }

  unused(): Problem[] {
    const paths = this.unusedPaths;
    if (paths.length === 0) return [];
    const count = paths.length === 1 ? "1 document is" : `${paths.length} documents are`;
    const message = `${count} the source of no case: ${abridged(paths, paths.length, 10)}`;
    return [{ severity: "warning", file: this.folder, message, fix: "add a case for each, or nothing tests them" }];
  }
}
