import type { Source } from "../core/answer.ts";
import { documentKey, idsOfSource, isDocument } from "../text/source.ts";
import { type ExpectedSource, expectedSources, meets } from "../text/source-match.ts";

/** A ranking of documents, judged against those that a case expects. */
export interface Ranking {
  /** The ranks, from 1, that hold an expected document. */
  readonly hits: readonly number[];
  /** How many ranks count: `k`, or else the number of documents retrieved. */
  readonly depth: number;
  /** How many expected documents the best possible ranking would hold. */
  readonly attainable: number;
  readonly expected: number;
  readonly missing: readonly string[];
  /** The chunks of the documents that count. */
  readonly counted: readonly Source[];
}

/**
 * Each document takes the rank of its first chunk, and then `k` cuts. Where a case expects a page, each page of that
 * document takes a rank. So does a source without a name.
 */
export function rank(ids: readonly string[], sources: readonly Source[], k = Infinity): Ranking {
  const expected = expectedSources(ids, sources);
  const ranked = new Set<ExpectedSource | Source>();
  const hits: number[] = [];
  const counted: Source[] = [];
  for (const source of sources) {
    const met = mostExact(expected.filter((one) => meets(source, one)));
    const units = met.length > 0 ? met : [unitOf(source, expected)];
    for (const unit of units) {
      if (ranked.has(unit) || ranked.size === k) continue;
      ranked.add(unit);
      if (met.length > 0) hits.push(ranked.size);
    }
    if (units.some((unit) => ranked.has(unit))) counted.push(source);
  }
  return {
    hits,
    depth: k === Infinity ? ranked.size : k,
    attainable: Math.min(expected.length, k),
    expected: expected.length,
    missing: expected.filter((one) => !ranked.has(one)).map(({ name }) => name),
    counted,
  };
}

/** Of `faq` and `hr/faq`, the longer says more about which document a source is. */
function mostExact(met: readonly ExpectedSource[]): ExpectedSource[] {
  const longest = Math.max(...met.map(({ id }) => id.path.length));
  return met.filter(({ id }) => id.path.length === longest);
}

/** What the chunks that share a rank have in common, when they are not expected. */
function unitOf(source: Source, expected: readonly ExpectedSource[]): Source {
  const key = documentKey(source);
  if (key === undefined) return source;
  const [id] = idsOfSource(source);
  return expected.some(({ name }) => isDocument(source, name)) ? `${key} ${id?.formats} ${id?.pages}` : key;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const gain = (ranks: readonly number[]): number => sum(ranks.map((place) => 1 / Math.log2(place + 1)));

/** As trec_eval defines them for binary judgments: recall, P, recip_rank, ndcg_cut and map_cut. */
export const measures = {
  recall: ({ hits, expected }) => hits.length / expected,
  precision: ({ hits, depth }) => (depth === 0 ? 0 : hits.length / depth),
  mrr: ({ hits: [first] }) => (first === undefined ? 0 : 1 / first),
  ndcg: ({ hits, attainable }) => gain(hits) / gain(Array.from({ length: attainable }, (_, index) => index + 1)),
  map: ({ hits, expected }) => sum(hits.map((place, index) => (index + 1) / place)) / expected,
} satisfies Record<string, (ranking: Ranking) => number>;
