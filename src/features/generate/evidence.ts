import { isObject, type JsonObject } from "../../core/json.ts";
import { objectSchema } from "../../scorers/judge/form.ts";
import { entryOf } from "../../scorers/judge/reply.ts";
import { listOf } from "../../text/cells.ts";
import { isDocument } from "../../text/source.ts";
import { type CorpusPassage, type SearchableCorpus, termsOf } from "./corpus.ts";
import { type Drop, drop, type Quote } from "./drafter.ts";
import { listSchema, textAt, textSchema } from "./prompt.ts";

/** A word or two are in any document, and prove nothing. */
const fewestWords = 3;

export const evidenceRule =
  "evidence: the sentences that the case rests on. Copy each word for word, as one unbroken stretch, and name its source. They are checked against the documents.";

export const sourcesOf = (items: readonly (CorpusPassage | Quote)[]): string[] => [
  ...new Set(items.map(({ source }) => source)),
];

export function evidenceSchema(shown: readonly CorpusPassage[], fewest = 1): JsonObject {
  const quote = objectSchema({ source: { type: "string", enum: sourcesOf(shown) }, quote: textSchema(600) });
  return listSchema(quote, fewest);
}

/** A reply's quotes. A source that was shown gets its own spelling back, should the model have added `.md`. */
export function evidenceIn(reply: JsonObject, shown: readonly CorpusPassage[]): Quote[] {
  const ids = sourcesOf(shown);
  return listOf(entryOf(reply, ["evidence"])).map((item) => {
    const entry = isObject(item) ? item : { quote: item };
    const named = textAt(entry, "source");
    const source = ids.includes(named) ? named : (ids.find((id) => isDocument(id, named)) ?? named);
    return { source, quote: textAt(entry, "quote") };
  });
}

export function evidenceFault(evidence: readonly Quote[], corpus: SearchableCorpus): Drop | undefined {
  const invented = evidence.find(({ source, quote }) => !corpus.has(source) || !corpus.document(source).quotes(quote));
  if (invented) return drop("invented", `"${invented.quote}" is not in "${invented.source}"`);
  if (evidence.length > 0 && evidence.every(({ quote }) => termsOf(quote).length >= fewestWords)) return undefined;
  return drop("incomplete", `it must quote its evidence, in stretches of ${fewestWords} words or more`);
}

/** How many sources are quoted for something that the others lack. A heading that they share does not count. */
export function independentSources(evidence: readonly Quote[], corpus: SearchableCorpus): number {
  const sources = sourcesOf(evidence);
  const isOwn = ({ source, quote }: Quote): boolean =>
    !sources.some((other) => other !== source && corpus.document(other).quotes(quote));
  return Math.max(1, sourcesOf(evidence.filter(isOwn)).length);
}
