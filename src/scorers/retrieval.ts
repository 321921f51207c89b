import * as z from "zod";
import type { Source } from "../core/answer.ts";
import type { Case } from "../core/case.ts";
import { failed, type Outcome, ok, skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Metric, Score, Scorer, Scores } from "../core/scorer.ts";
import { unretrievedFacts, wiringFault } from "../text/source-match.ts";
import { textlessFault } from "./judge/retrieved.ts";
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
    metrics: [
      ...names.map(
        (name): Metric =>
          name === "recall"
            ? { name, scale: [0, 1], kind: "rate", parts: true }
            : { name, scale: [0, 1], kind: "score" },
      ),
      { name: "fact_recall", scale: [0, 1], kind: "rate", optional: true },
    ],
    reads: ["sources", "must_include", "expect_refusal"],
    applies: (testCase) => [
      ...(testCase.sources.length > 0 ? names : []),
      ...(hasFacts(testCase) ? ["fact_recall"] : []),
    ],
    score(testCase, { sources, lists = {} }) {
      const { sources: expected } = testCase;
      const scores: Record<string, Outcome<Score>> = {
        ...measure(expected, sources, k),
        fact_recall: factRecall(testCase, sources, k),
      };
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
  const fault = wiringFault(expected, sources, "sources");
  if (fault) return forAll(failed(fault));
  const ranking = rank(expected, sources, k);
  const reason = listing(k === undefined ? "did not retrieve" : `the top ${k} lacks`, ranking.missing);
  const scores: Record<string, Outcome<Score>> = {};
  for (const [name, formula] of Object.entries(measures)) {
    const value = formula(ranking);
    scores[name] = ok(name === "recall" && reason ? { value, reason } : { value });
  }
  return scores;
}

/** The phrases that a refusal must hold are its own wording, and come from no document. */
const hasFacts = ({ must_include, expect_refusal }: Case): boolean => must_include.length > 0 && !expect_refusal;

function factRecall(testCase: Case, sources: readonly Source[] | undefined, k?: number): Outcome<Score> {
  if (!hasFacts(testCase)) return skipped("the case requires no fact");
  if (sources === undefined) return skipped("the target returned no sources");
  const { must_include, sources: expected } = testCase;
  const counted = k === undefined ? sources : rank(expected, sources, k).counted;
  const missing = unretrievedFacts(must_include, expected, counted);
  if (missing === undefined) return skipped(textlessFault(counted) ?? "a retrieved passage has no text");
  return ok({
    value: (must_include.length - missing.length) / must_include.length,
    reason: listing(`the ${k === undefined ? "retrieved text" : `text of the top ${k}`} lacks`, missing),
  });
}
