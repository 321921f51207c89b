import * as z from "zod";
import type { Source } from "../core/answer.ts";
import { failed, type Outcome, ok, skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Score, Scorer, Scores } from "../core/scorer.ts";
import { documentKeys, documentOf, isDocument } from "../text/source.ts";
import { measures, rank } from "./ranking.ts";
import { listing } from "./verdict.ts";

const names = Object.keys(measures);

export const retrieval = scorerKind({
  options: z.strictObject({
    k: z.int().min(1).optional().describe("How many documents count, from the top. Without it, all of them."),
  }),
  build: async ({ k }): Promise<Scorer> => ({
    name: "retrieval",
    kind: "retrieval",
    identity: { k },
    metrics: names.map((name) =>
      name === "recall" ? { name, scale: [0, 1], kind: "rate", parts: true } : { name, scale: [0, 1], kind: "score" },
    ),
    reads: ["sources"],
    applies: ({ sources }) => (sources.length > 0 ? names : []),
    score({ sources: expected }, { sources, lists = {} }) {
      const scores = { ...measure(expected, sources, k) };
      for (const [list, results] of Object.entries(lists)) {
        const { recall } = measure(expected, results, k);
        if (recall) scores[`recall.${list}`] = recall;
      }
      return scores;
    },
  }),
});

const forAll = (outcome: Outcome<Score>): Scores => Object.fromEntries(names.map((name) => [name, outcome]));

const noSources =
  "the target returned no sources: have it return { answer, sources }, with [] when it finds nothing " +
  "(for an http target, set the path `sources`), or remove the retrieval scorer";

function measure(expected: readonly string[], sources: readonly Source[] | undefined, k?: number): Scores {
  if (expected.length === 0) return forAll(skipped("the case expects no source"));
  if (sources === undefined) return forAll(failed(noSources));
  const fault = namelessFault(sources, "sources");
  if (fault) return forAll(failed(fault));
  const ranking = rank(expected, sources, k);
  const lacks = listing(k === undefined ? "did not retrieve" : `the top ${k} lacks`, ranking.missing);
  const reason = lacks && lacks + hiddenId(ranking.missing, sources);
  const scores: Record<string, Outcome<Score>> = {};
  for (const [name, formula] of Object.entries(measures)) {
    const value = formula(ranking);
    scores[name] = ok(name === "recall" && reason ? { value, reason } : { value });
  }
  return scores;
}

/** Explains a miss that the target's author would take for a hit. */
function hiddenId(missing: readonly string[], sources: readonly Source[]): string {
  const hides = (source: Source): boolean =>
    typeof source !== "string" && missing.some((id) => source.id === id && !isDocument(source, id));
  return sources.some(hides)
    ? "; a source has it as its id, which does not count beside a name: give it as doc_id"
    : "";
}

/** Sources that all lack a name show a fault in the wiring, which a score of zero would pass off as a miss. */
export function namelessFault(sources: readonly Source[], what: string): string | undefined {
  const [first] = sources;
  if (first === undefined || sources.some((source) => documentOf(source) !== undefined)) return undefined;
  const keys = typeof first === "string" ? undefined : listing("; the first has the keys", Object.keys(first));
  const accepted = [...documentKeys, "id"].join(", ");
  return `none of the target's ${what} names a document${keys ?? ""}. Give each one of ${accepted}, flat or under metadata`;
}
