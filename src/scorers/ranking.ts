import type { Source } from "../core/answer.ts";
import { documentKey, documentTest, idKey } from "../text/source.ts";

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
}

/** Each document takes the rank of its first chunk, and then `k` cuts. A source without a name takes a rank too. */
export function rank(ids: readonly string[], sources: readonly Source[], k?: number): Ranking {
  const expected = new Map(ids.map((id) => [idKey(id), id]));
  const keys = [...expected.keys()];
  const found = new Set<string>();
  const others = new Set<string | Source>();
  const hits: number[] = [];
  for (const source of sources) {
    if (found.size + others.size === k) break;
    // Of `faq` and `hr/faq`, the longer says more about which document this is.
    const [key] = keys.filter(documentTest(source)).sort((a, b) => b.length - a.length);
    if (key === undefined) others.add(documentKey(source) ?? source);
    else if (!found.has(key)) hits.push(found.add(key).size + others.size);
  }
  return {
    hits,
    depth: k ?? found.size + others.size,
    attainable: Math.min(expected.size, k ?? Infinity),
    expected: expected.size,
    missing: [...expected].filter(([key]) => !found.has(key)).map(([, id]) => id),
  };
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
