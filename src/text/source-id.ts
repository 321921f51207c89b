import { foldCharacters } from "./phrase/fold.ts";

export type PageRange = readonly [first: number, last: number];

/** A document's name or address, taken apart and without case, accents, escapes or kind of slash. */
export interface SourceId {
  /** Without its file ending. An address has lost its scheme, its `www.` and its `index.html` too. */
  readonly path: string;
  /** The file's ending, or two for a converted file. */
  readonly formats: readonly string[];
  readonly isAddress: boolean;
  /** The parameters that choose a document, sorted, after a `?`; or empty. */
  readonly query: string;
  /** With its `#`; or empty. */
  readonly fragment: string;
  readonly pages: readonly PageRange[];
  /** Any other place in the file, as in `guide.pdf, section 2`; or empty. */
  readonly section: string;
}

/** A list, since what follows the dot in `guide-v1.2` or `policy.fr` is part of the name. */
export const fileEnding =
  /(?:\.(?:pdf|mdx?|markdown|txt|text|rst|adoc|tex|[sx]?html?|xml|aspx?|php|docx?|od[tsp]|rtf|pptx?|xls[xm]?|[ct]sv|jsonl?|ya?ml|epub|eml|msg|ipynb|png|jpe?g|tiff?)(?![a-z\d])){1,2}/;
const endingAndSection = new RegExp(`(${fileEnding.source})(?:(?::|,? ?[([]|, | - )([^/]{1,40}))?$`);
const sameFormat: Readonly<Record<string, string>> = { htm: "html", jpeg: "jpg", markdown: "md", yml: "yaml" };

const rangeMark = "(?:-|~|〜|to|a)";
const pageList = String.raw`\d{1,5}(?: ?(?:${rangeMark}|,|、|and|et) ?\d{1,5}){0,20}`;
/** `p. 3`, `pages 3-5`, `page=3`, `3ページ`, in folded text. */
export const pageMention = new RegExp(
  `(?:pp?|pg|pages?|slides?|diapos?|ページ)[.:=]? ?${pageList}|第?${pageList} ?(?:ページ|頁)目?`,
);
/** After a mere space, `P2` is part of a title. */
const closingPages = new RegExp(
  String.raw`(?:(?<=\.(?:pdf|docx?|pptx?)) ?|(?! p\d)(?:[ ,、:;#([の]|- ){1,4})(${pageMention.source})[)\]]?$`,
);

/** Parameters that say how a reader came to a page or wants it served, and not which page it is. */
const incidental =
  /^(?:utm_\w+|\w*clid|mc_\w+|_g[al]|_hs\w+|ref|ref_src|referrer|usp|spm|download|dl|\w*sess(?:ion)?_?id)(?:=|$)/;

export function decodeEscapes(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escaped) => Buffer.from(escaped.replaceAll("%", ""), "hex").toString());
}

/** Every number or range of a list such as `1, 3-5`. */
export function rangesIn(list: string): PageRange[] {
  const ranges = list.matchAll(new RegExp(String.raw`(\d+)(?: ?${rangeMark} ?(\d+))?`, "g"));
  return Array.from(ranges, ([, first, last = first]) => [Number(first), Number(last)]);
}

/** The same few names come back in every answer, and are compared with every document of a corpus. */
const parsed = new Map<string, SourceId>();

export function parseId(name: string): SourceId {
  let id = parsed.get(name);
  if (id === undefined) {
    if (parsed.size >= 50_000) parsed.clear();
    id = takeApart(name);
    parsed.set(name, id);
  }
  return id;
}

function takeApart(name: string): SourceId {
  const folded = foldCharacters(decodeEscapes(name)).text.trim().replaceAll("\\", "/");
  const isAddress = /^(?:https?:\/\/|www\.)/.test(folded);
  const paged = closingPages.exec(folded.replace(/(#page=\d+)&.*/, "$1"));
  const [located, fragment] = cut(paged?.index ? folded.slice(0, paged.index) : folded, "#", isAddress);
  const [file, parameters] = cut(located, "?", isAddress);
  const trimmed = (isAddress ? plainAddress(file) : file).replace(/^\.?\/|\/+$/g, "");
  const [tail = "", endings = "", place = ""] = endingAndSection.exec(trimmed) ?? [];
  const section = place.replace(/[)\]]$/, "").trim();
  const isPage = /^\d+(?:-\d+)?$/.test(section);
  const query = parameters
    .slice(1)
    .split("&")
    .filter((parameter) => parameter !== "" && !incidental.test(parameter))
    .sort()
    .join("&")
    .replaceAll("+", " ");
  return {
    path: trimmed.slice(0, trimmed.length - tail.length),
    formats: (endings.match(/\w+/g) ?? []).map((format) => sameFormat[format] ?? format),
    isAddress,
    query: query && `?${query}`,
    fragment,
    pages: rangesIn((paged?.index && paged[1]) || (isPage ? section : "")),
    section: isPage ? "" : section,
  };
}

/** Parts a name at a mark, unless the mark is within a file's own name, as in `C#-guide.md`. */
function cut(name: string, mark: string, isAddress: boolean): [string, string] {
  const at = name.indexOf(mark);
  const [before, after] = [name.slice(0, at), name.slice(at)];
  const isInName = !isAddress && endingAndSection.test(after) && !fileEnding.test(before);
  return at <= 0 || isInName ? [name, ""] : [before, after];
}

function plainAddress(address: string): string {
  return address
    .replace(/^(?:https?:\/\/)?(?:www\.)?([^/:]*)(?::(?:80|443)\b)?/, "$1")
    .replace(/\/index\.(?:html?|php)$/, "")
    .replace(/\/{2,}/g, "/");
}

/** What the spellings of one document share, whatever its format and the place in it. */
export function idKey(id: string): string {
  const { path, query } = parseId(id);
  return path + query;
}

const endsWithPath = (path: string, end: string): boolean =>
  end !== "" && path.endsWith(end) && (path.at(-end.length - 1) ?? "/") === "/";

/** Whether `given` names the document of `wanted`, in any format and at any page. It may have more folders. */
export function sameDocument(given: SourceId, wanted: SourceId): boolean {
  if (wanted.isAddress) {
    // A file is the same under any signature or version, while `kb?id=2` is another page than `kb`.
    const isFile = wanted.formats.some((format) => !/html|php|asp/.test(format));
    const sameQuery = given.query === wanted.query || (isFile && wanted.query === "");
    return given.path === wanted.path && sameQuery && [given.fragment, ""].includes(wanted.fragment);
  }
  const whole = wanted.path + wanted.query + wanted.fragment;
  const { path, query, fragment } = given;
  return [path, path + query, path + query + fragment, path + fragment].some((name) => endsWithPath(name, whole));
}

/** Whether an id names this file of a corpus, or a place in it. */
export function namesFile(id: string, path: string): boolean {
  const [wanted, file] = [parseId(id), parseId(path)];
  return sameDocument(file, wanted) || (wanted.fragment !== "" && sameDocument(file, { ...wanted, fragment: "" }));
}

export const sharesFormat = (one: SourceId, other: SourceId): boolean =>
  one.formats.some((format) => other.formats.includes(format));

/**
 * Whether an id's file ending counts. A file may be indexed as a conversion of itself, so it counts only where the
 * names at hand show that there are two files.
 */
export function needsFormat(id: SourceId, expected: readonly SourceId[], given: readonly SourceId[]): boolean {
  if (id.formats.length === 0) return false;
  const isTwin = (other: SourceId): boolean => other.formats.length > 0 && sameDocument(other, { ...id, fragment: "" });
  return (
    expected.some((other) => isTwin(other) && !sharesFormat(other, id)) ||
    given.some((other) => isTwin(other) && sharesFormat(other, id))
  );
}
