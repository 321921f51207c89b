import type { Source } from "../core/answer.ts";
import { isObject, type Json } from "../core/json.ts";
import { foldCharacters } from "./phrase/fold.ts";

/** The keys under which a source names its document, flat or under `metadata`, the least equivocal first. */
export const documentKeys: readonly string[] = [
  "filename",
  "file_name",
  "document_name",
  "document_id",
  "doc_id",
  "source",
  "name",
  "reference",
  "title",
];

/** A list, since what follows the dot in `guide-v1.2` or `policy.fr` is part of the name. */
const ending =
  /\.(?:pdf|mdx?|markdown|txt|text|rst|adoc|tex|[sx]?html?|xml|aspx?|php|docx?|od[tsp]|rtf|pptx?|xls[xm]?|[ct]sv|jsonl?|ya?ml|epub|eml|msg|ipynb|png|jpe?g|tiff?)/;
/** One ending, or two for a converted file, and then perhaps a place in the file: `:3`, `, p. 3`, ` (page 3)`. */
const fileEnding = new RegExp(`(?:${ending.source}){1,2}(?:(?::|,? ?[([]|, | - )[^/]{1,40})?$`, "i");

function valuesOf(source: Source, keys: readonly string[]): string[] {
  if (typeof source === "string") return source.trim() === "" ? [] : [source];
  const metadata = isObject(source.metadata) ? source.metadata : {};
  const values: string[] = [];
  const add = (value: Json | undefined): void => {
    if (typeof value === "number" || (typeof value === "string" && value.trim() !== "")) values.push(String(value));
  };
  for (const key of keys) {
    add(source[key]);
    add(metadata[key]);
  }
  return values;
}

/** Beside a document's name, `id` is the chunk's own. */
function namesOf(source: Source): string[] {
  const names = valuesOf(source, documentKeys);
  return names.length > 0 ? names : valuesOf(source, ["id"]);
}

/** The name of a source's document, as the target wrote it. A file's is surest: `source` may be "wiki" for them all. */
export function documentOf(source: Source): string | undefined {
  const names = namesOf(source);
  return (names.length > 1 ? names.find((name) => fileEnding.test(name)) : undefined) ?? names[0];
}

export const textKeys: readonly string[] = ["text", "content", "page_content", "pageContent"];

export function textOfSource(source: Source): string | undefined {
  if (typeof source === "string") return undefined;
  return textKeys.map((key) => source[key]).find((text) => typeof text === "string");
}

function pathOf(name: string): string {
  const decoded = name.includes("%") ? name.replace(/(?:%[\da-f]{2})+/gi, decodeBytes) : name;
  return foldCharacters(decoded).text.trim().replaceAll("\\", "/");
}

const decodeBytes = (escaped: string): string => Buffer.from(escaped.replaceAll("%", ""), "hex").toString();
const trimPath = (path: string): string => path.replace(/^\.?\/|\/$/g, "").replace(fileEnding, "");

/** What the spellings of one id share: no case, accents, file ending or kind of slash. */
export function idKey(id: string): string {
  return trimPath(pathOf(id));
}

/** What the chunks of one document share, if the source names one. */
export function documentKey(source: Source): string | undefined {
  const name = documentOf(source);
  return name === undefined ? undefined : trimPath(pathOf(name).replace(/#.*/s, ""));
}

/** A test of whether the source comes from the document that has a given `idKey`. */
export function documentTest(source: Source): (key: string) => boolean {
  const paths: string[] = [];
  for (const path of namesOf(source).map(pathOf)) {
    paths.push(trimPath(path));
    // Only the source loses its fragment and query: in an expected id, they tell two documents apart.
    if (/[#?]/.test(path)) paths.push(trimPath(path.replace(/#.*/s, "")), trimPath(path.replace(/[#?].*/s, "")));
  }
  return (key) => key !== "" && paths.some((path) => path.endsWith(key) && (path.at(-key.length - 1) ?? "/") === "/");
}

/** Whether the source's metadata says that it comes from the document `id`. Its text is never read. */
export function isDocument(source: Source, id: string): boolean {
  return documentTest(source)(idKey(id));
}
