import type { Model } from "../../core/model.ts";
import { ok, skipped } from "../../core/outcome.ts";
import type { Scorer } from "../../core/scorer.ts";
import { type Language, wordings } from "../../scorers/judge/wording.ts";
import { type AnswerPair, orders, preferenceOf } from "./pairing.ts";
import { preferAnswer } from "./pairwise.ts";

/** Scores an answer that is a pair of answers, with a metric for each order in which the judge sees them. */
export function pairScorer(model: Model, language: Language = "en"): Scorer {
  return {
    name: "pairs",
    kind: "pairs",
    identity: { model: model.identity, prompt: wordings[language].pairwise },
    metrics: orders.map((name) => ({ name, scale: [0, 1], kind: "score" })),
    models: [model],
    applies: () => orders,
    async score(testCase, { value }, step) {
      const [a, b] = value as AnswerPair;
      const outcome =
        a === b
          ? skipped("the answers are the same")
          : await preferAnswer(model, testCase, { text: a }, { text: b }, step, { language });
      if (outcome.status !== "ok") return { a_first: outcome, b_first: outcome };
      const { first, second, reasons } = outcome.value;
      return {
        a_first: ok({ value: preferenceOf[first], reason: reasons[0] }),
        b_first: ok({ value: preferenceOf[second], reason: reasons[1] }),
      };
    },
  };
}
