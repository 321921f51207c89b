import type { Source } from "../core/answer.ts";
import { isObject, type Json, type JsonObject, jsonIn } from "../core/json.ts";
import { idKey, type PageRange, parseId, rangesIn, type SourceId, sameDocument } from "./source-id.ts";

/** The keys under which a source names its document, the least equivocal first. */
const nameKeys = [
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
/** The keys that say where the document is. */
const locationKeys = ["file_path", "file", "url", "uri", "link", "source_url", "document", "ref_doc_id"];
export const documentKeys: readonly string[] = [...nameKeys, ...locationKeys];

export const textKeys: readonly string[] = ["text", "content", "page_content", "chunk_text", "snippet", "passage"];
/** These hold the text in some stores, and a name or a number in others. */
const looseTextKeys = ["document", "chunk", "context", "excerpt", "body"];

/** LangChain counts `page` from 0, and gives the printed number beside it as `page_label`. */
const pageKeys = ["page_number", "page_num", "page_no", "page_label", "page"];

/**
 * Where libraries nest a result's fields: LangChain (`metadata`, `loc`, `kwargs`), Haystack (`meta`), Qdrant (`payload`),
 * LlamaIndex (`node`, `extra_info`, `text_resource`, and `_node_content` as JSON), Elasticsearch, Milvus and Weaviate.
 * Other objects, such as a node's `relationships`, may tell of other documents.
 */
const wrappers =
  /^(?:meta(?:data)?|loc|kwargs|payload|node(?:content)?|extrainfo|textresource|doc(?:ument)?|source|entity|properties)$/;

/** `fileName`, `file_name` and `File Name` are one key. */
const plainKey = (key: string): string => key.toLowerCase().replace(/[_ -]/g, "");

/** A text or a number within a source. */
export interface SourceField {
  /** As the target spelt it, such as `node.metadata.file_name`. */
  readonly path: string;
  readonly key: string;
  readonly value: string;
  /** False below an object that is no wrapper. */
  readonly isKnown: boolean;
}

/** Outermost first. */
function fieldsIn(object: Json | undefined, prefix = "", isKnown = true, depth = 5): SourceField[] {
  if (!isObject(object) || depth === 0) return [];
  const [own, nested]: [SourceField[], SourceField[]] = [[], []];
  for (const [name, stated] of Object.entries(object)) {
    const [key, path] = [plainKey(name), prefix + name];
    const value = key === "nodecontent" && typeof stated === "string" ? jsonIn(stated) : stated;
    if (typeof value === "string" || typeof value === "number") own.push({ path, key, value: String(value), isKnown });
    else nested.push(...fieldsIn(value, `${path}.`, isKnown && wrappers.test(key), depth - 1));
  }
  return [...own, ...nested];
}

/** Whether a bare text is a passage, as Ragas lists them, rather than a name: it has lines or sentences, or is long. */
export function isPassage(text: string): boolean {
  const trimmed = text.trim();
  const words = trimmed.split(/\s+/, 26).length;
  return /[\n。]/.test(trimmed) || words > 25 || (words > 3 && /(?<!\b(?:Inc|Ltd|Co|al|[A-Z]))[.!]$/.test(trimmed));
}

interface SourceParts {
  /** Every name of its document, as the target wrote it, the surest first. */
  readonly names: readonly string[];
  /** Whether its only name is an `id`, which may be the chunk's own. */
  readonly onlyId: boolean;
  /** Its title, when it also has the name of a file. */
  readonly mereTitle?: string;
  readonly text?: string;
  readonly pages: readonly PageRange[];
  /** The fields that were read as none of these. */
  readonly unread: readonly SourceField[];
}

const known = new WeakMap<object, SourceParts>();

export function partsOfSource(source: Source): SourceParts {
  if (typeof source === "string") {
    const text = isPassage(source) ? source : undefined;
    return { names: text || source.trim() === "" ? [] : [source], onlyId: false, text, pages: [], unread: [] };
  }
  const parts = known.get(source) ?? readFields(fieldsIn(source));
  known.set(source, parts);
  return parts;
}

function readFields(fields: readonly SourceField[]): SourceParts {
  const under = (keys: readonly string[]): SourceField[] =>
    keys.map(plainKey).flatMap((wanted) => fields.filter(({ key, isKnown }) => isKnown && key === wanted));
  const isFilled = ({ value }: SourceField): boolean => value.trim() !== "";
  const texts = [
    ...under(textKeys).filter(({ value }) => !/^\d+$/.test(value)),
    ...under(looseTextKeys).filter(({ value }) => isPassage(value)),
  ];
  const named = under(documentKeys).filter((field) => isFilled(field) && !texts.includes(field));
  // Beside a document's name, `id` is the chunk's own, and so is a vector store's number beside anything.
  const hasOwnName = named.some(({ path }) => nameKeys.includes(path.replace(/^metadata\./, "")));
  const ids = under(["id"]).filter(
    (id) => isFilled(id) && !hasOwnName && !(/^\d+$/.test(id.value) && named.some(({ path }) => path.includes("."))),
  );
  const [page] = under(pageKeys).filter(({ value }) => /^\d+(?:\.0)?(?: ?[-,] ?\d+)*$/.test(value.trim()));
  const names = [...named, ...ids].map(({ value }) => value);
  // A file's name or an address is surest: `source` may be "wiki" for them all.
  const surest = names.length > 1 ? names.find((name) => isLocation(parseId(name))) : undefined;
  const hasFile = surest !== undefined && named.some(({ value }) => isFile(parseId(value)));
  return {
    mereTitle: hasFile ? named.find(({ key, value }) => key === "title" && !isFile(parseId(value)))?.value : undefined,
    names: [...new Set(surest === undefined ? names : [surest, ...names])],
    onlyId: named.length === 0,
    text: (texts.find(isFilled) ?? texts[0])?.value,
    pages: rangesIn(page?.value.replace(".0", "") ?? ""),
    unread: fields.filter((field) => ![named, ids, texts].some((read) => read.includes(field))),
  };
}

export const isFile = ({ formats, isAddress }: SourceId): boolean => formats.length > 0 && !isAddress;
export const isLocation = ({ formats, isAddress }: SourceId): boolean => isAddress || formats.length > 0;

/** The name of a source's document, as the target wrote it. */
export function documentOf(source: Source): string | undefined {
  return partsOfSource(source).names[0];
}

/** The id of a source that a case gives as an object. A name comes before an address, since stored hashes hold it. */
export function expectedIdOf(source: JsonObject): string | undefined {
  const fields = fieldsIn(source);
  const named = fields.filter(({ path }) => [...nameKeys, "id"].includes(path.replace(/^metadata\./, "")));
  const { names, pages } = readFields(fields);
  const name = readFields(named).names[0] ?? names[0];
  if (name === undefined || pages.length === 0 || parseId(name).pages.length > 0) return name;
  return `${name} (page=${pages.map((range) => [...new Set(range)].join("-")).join(",")})`;
}

/** An id without the page that `expectedIdOf` adds, which version 0.1 left out. */
export const formerId = (id: string): string => id.replace(/ \(page=[\d,-]+\)$/, "");

export function textOfSource(source: Source): string | undefined {
  return partsOfSource(source).text;
}

/** Each name of a source, with the pages that any of its names or fields gives. */
export function idsOfSource(source: Source): SourceId[] {
  const { names, pages: stated } = partsOfSource(source);
  const ids = names.map(parseId);
  const pages = ids.find((id) => id.pages.length > 0)?.pages ?? stated;
  return ids.map((id) => (id.pages === pages ? id : { ...id, pages }));
}

/** What the chunks of one document share, if the source names one. */
export function documentKey(source: Source): string | undefined {
  const name = documentOf(source);
  return name === undefined ? undefined : idKey(name);
}

/** Whether the source's metadata says that it comes from the document `id`, at any page. Its text is never read. */
export function isDocument(source: Source, id: string): boolean {
  const wanted = parseId(id);
  const { names, mereTitle } = partsOfSource(source);
  // Two files may bear one title.
  const counts = (name: string): boolean => name !== mereTitle || !isFile(wanted);
  return (source === id && id !== "") || names.some((name) => counts(name) && sameDocument(parseId(name), wanted));
}
