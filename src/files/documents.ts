import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Problem } from "../core/errors.ts";
import { readText } from "./text.ts";

export interface CorpusDocument {
  /** Relative to the corpus folder, with `/`. */
  readonly path: string;
  readonly file: string;
  /** Absent when the document cannot be read, which a warning explains. */
  readonly text: string | undefined;
}

export interface DocumentOptions {
  notify(message: string): void;
  onProblem(problem: Problem): void;
}

export async function* readDocuments(folder: string, options: DocumentOptions): AsyncIterable<CorpusDocument> {
  for (const path of await readdir(folder, { recursive: true })) {
    const file = join(folder, path);
    if (/\.(md|txt)$/.test(path)) yield { path, file, text: await readText(file, options) };
  }
}
