import { readdir, realpath, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { invalid, type Problem, problemsOf } from "../core/errors.ts";
import { explainSystemError } from "./system-error.ts";
import { readText, type TextOptions } from "./text.ts";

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

type DocumentReader = (file: string, options: TextOptions) => Promise<string>;

const readers: readonly (readonly [extensions: RegExp, load: () => Promise<{ read: DocumentReader }>])[] = [
  [/^(html?|xhtml)$/, () => import("./documents/html.ts")],
  [/^pdf$/, () => import("./documents/pdf.ts")],
  // That reader asks to save a doc or an RTF file as docx.
  [/^(doc[xm]?|rtf)$/, () => import("./documents/docx.ts")],
];

/** Hidden files, the lock files of Office, and what Windows and macOS leave in folders. */
const clutter = /^(\.|~\$|(thumbs\.db|desktop\.ini|__MACOSX|node_modules)$)/i;
const media = /\.(png|jpe?g|gif|svg|webp|ico|css|js|woff2?|ttf)$/i;

/** The documents in a folder and those within it, in the order of their paths. */
export async function* readDocuments(folder: string, options: DocumentOptions): AsyncIterable<CorpusDocument> {
  const found = await stat(folder).catch(() => undefined);
  if (!found?.isDirectory()) {
    const message = found ? "is a file, but a corpus is a folder" : "this folder does not exist";
    throw invalid(message, { file: folder, fix: "set `corpus` to the folder of documents, relative to the suite" });
  }
  const warn = (error: unknown): undefined => {
    for (const problem of problemsOf(error)) options.onProblem({ ...problem, severity: "warning" });
  };
  for await (const names of walk(folder, [], new Set(), warn)) {
    const file = join(folder, ...names);
    const text = await readDocument(file, options).catch(warn);
    // macOS stores accents apart from their letters, and nobody types them so.
    yield { path: names.join("/").normalize("NFC"), file, text };
  }
}

/** Whatever has no reader of its own is tried as text, which refuses binary files. */
async function readDocument(file: string, { notify }: DocumentOptions): Promise<string> {
  const extension = extname(file).slice(1).toLowerCase();
  const load = readers.find(([extensions]) => extensions.test(extension))?.[1];
  return (load ? (await load()).read : readText)(file, { notify });
}

/** Follows links, and enters each real folder once, so that a loop of links ends. */
async function* walk(
  root: string,
  names: readonly string[],
  entered: Set<string>,
  warn: (error: unknown) => void,
): AsyncIterable<readonly string[]> {
  const path = join(root, ...names);
  try {
    const found = await stat(path);
    if (found.isFile() && !media.test(path)) yield names;
    if (!found.isDirectory()) return;
    const real = await realpath(path);
    if (entered.has(real)) return;
    entered.add(real);
    for (const name of (await readdir(path)).sort()) {
      if (!clutter.test(name)) yield* walk(root, [...names, name], entered, warn);
    }
  } catch (error) {
    warn(explainSystemError(error, "read", path));
  }
}
