import type { Source } from "../core/answer.ts";
import { isObject } from "../core/json.ts";
import { clip, some } from "../core/wording.ts";
import { containsPhrase, foldText } from "./phrase.ts";
import { documentKeys, idsOfSource, isDocument, isFile, isLocation, partsOfSource, textOfSource } from "./source.ts";
import { needsFormat, parseId, type SourceId, sameDocument, sharesFormat } from "./source-id.ts";

/** A document that a case expects, or a place in one. */
export interface ExpectedSource {
  /** As the case spells it. */
  readonly name: string;
  readonly id: SourceId;
  readonly needsFormat: boolean;
}

/** The ids of a case, each once, to be looked for among these sources. */
export function expectedSources(names: readonly string[], sources: readonly Source[]): ExpectedSource[] {
  const [ids, given] = [names.map(parseId), sources.flatMap(idsOfSource)];
  const distinct = new Map(names.map((name) => [JSON.stringify(parseId(name)), name]));
  return [...distinct.values()].map((name) => {
    const id = parseId(name);
    return { name, id, needsFormat: needsFormat(id, ids, given) };
  });
}

/** Whether a source is the document, in the format and at the place that are expected. */
export function meets(source: Source, { name, id, needsFormat }: ExpectedSource): boolean {
  if (!isDocument(source, name)) return false;
  const ids = idsOfSource(source);
  const isAtPlace = ({ pages, section }: SourceId): boolean =>
    (section === "" || id.section === "" || section === id.section) &&
    (id.pages.length === 0 ||
      id.pages.some(([from, to]) => pages.some(([first, last]) => first <= to && from <= last)));
  return (
    source === name ||
    ids.some((given) => sameDocument(given, id) && isAtPlace(given) && (!needsFormat || sharesFormat(given, id)))
  );
}

/** The expected ids that none of the sources meets. */
export function unmetSources(names: readonly string[], sources: readonly Source[]): string[] {
  const unmet = expectedSources(names, sources).filter((one) => !sources.some((source) => meets(source, one)));
  return unmet.map(({ name }) => name);
}

/** The phrases that are in none of the sources' texts. Undefined when text that could hold them was not returned. */
export function unretrievedFacts(
  phrases: readonly string[],
  expected: readonly string[],
  sources: readonly Source[],
): string[] | undefined {
  const texts = [...new Set(sources.flatMap((source) => textOfSource(source) ?? []))].map(foldText);
  if (sources.length > 0 && texts.length === 0) return undefined;
  const missing = phrases.filter((phrase) => !texts.some((text) => containsPhrase(text, phrase)));
  const isUnread = (id: string): boolean => {
    const chunks = sources.filter((source) => isDocument(source, id));
    return chunks.length > 0 && chunks.every((chunk) => textOfSource(chunk) === undefined);
  };
  return missing.length > 0 && expected.some(isUnread) ? undefined : missing;
}

/** Why the sources cannot be compared with the expected ids, if so. A score of zero would pass that off as a miss. */
export function wiringFault(names: readonly string[], sources: readonly Source[], what: string): string | undefined {
  if (sources.length === 0) return undefined;
  const expected = expectedSources(names, sources);
  const unmet = expected.filter((one) => !sources.some((source) => meets(source, one)));
  const faults = [
    unmet.length === expected.length && namelessFault(names, sources, what),
    ...expected.map((one) => pageZeroFault(one, sources)),
    ...unmet.map((one) => detailFault(one, sources) ?? unreadKeyFault(one, sources)),
  ];
  return faults.find((fault) => typeof fault === "string");
}

const isHash = (name: string): boolean => /^[\da-f]{8}(?:-?[\da-f]{4}){3,}/i.test(name);
const isNumber = (name: string): boolean => /^\d+$/.test(name);

/** A hash, or a number under `id`, is a chunk's own unless the case's ids are of that kind too. */
function namelessFault(expected: readonly string[], sources: readonly Source[], what: string): string | undefined {
  const isNamed = (source: Source): boolean => {
    const { names, onlyId } = partsOfSource(source);
    const kinds = onlyId ? [isHash, isNumber] : [isHash];
    if (names.length === 0) return typeof source === "string" && expected.some((id) => textOfSource(id) !== undefined);
    return names.some((name) => isLocation(parseId(name)) || kinds.every((is) => !is(name) || expected.some(is)));
  };
  const [first] = sources;
  if (first === undefined || sources.some(isNamed)) return undefined;
  const seen =
    typeof first === "string" ? `is "${clip(first, 60)}"` : `has the keys ${keysOfSource(first, (key) => `"${key}"`)}`;
  return `none of the target's ${what} names a document; the first ${seen}. Give each one of ${documentKeys.join(", ")}, flat or under metadata`;
}

export function keysOfSource(source: Source, show: (key: string) => string = String): string {
  const keys = Object.entries(source).flatMap(([key, value]) =>
    isObject(value) && Object.keys(value).length > 0 ? Object.keys(value).map((inner) => `${key}.${inner}`) : key,
  );
  return some(keys.map(show), keys.length, 20) || "none";
}

function pageZeroFault({ name, id }: ExpectedSource, sources: readonly Source[]): string | undefined {
  const startsAtZero = ({ pages }: SourceId): boolean => pages[0]?.[0] === 0;
  if (id.pages.length === 0 || startsAtZero(id) || !sources.flatMap(idsOfSource).some(startsAtZero)) return undefined;
  return `the case expects "${name}", and the target counts pages from 0: give each source a page_number, from 1`;
}

/** The document is there, and nothing says whether it is the page or the format that the case asks for. */
function detailFault({ name, id, needsFormat }: ExpectedSource, sources: readonly Source[]): string | undefined {
  const given = sources.flatMap(idsOfSource).filter((one) => sameDocument(one, id));
  if (given.length === 0) return undefined;
  if (id.pages.length > 0 && given.every(({ pages }) => pages.length === 0)) {
    return `the case expects "${name}", and the target gives that document without a page: give each source its page, or expect the whole document`;
  }
  return needsFormat && given.every(({ formats }) => formats.length === 0)
    ? `the case expects "${name}" beside another format, and the target gives that name without its file ending`
    : undefined;
}

/** The expected id stands under a key that is not read. Beside a file's name, most keys tell of something else. */
function unreadKeyFault({ name, id }: ExpectedSource, sources: readonly Source[]): string | undefined {
  for (const source of sources.filter((one) => !isDocument(one, name))) {
    const hasFile = idsOfSource(source).some(isFile);
    const field = partsOfSource(source).unread.find(({ key, value }) => {
      if (value.length > 500 || !sameDocument(parseId(value), id)) return false;
      if (isNumber(value)) return !hasFile && /(?<!chunk|split)id$/.test(key);
      return !hasFile || /.(?:id|name|key)$|path|slug/.test(key);
    });
    if (field) return `a source has "${name}" under ${field.path}, which does not name its document: give it as doc_id`;
  }
  return undefined;
}
