import { isEmpty } from "../core/answer.ts";
import { type Outcome, ok } from "../core/outcome.ts";
import { isUsersOwn, type Metric, type Score, type Scorer, type Scores } from "../core/scorer.ts";

export const emptyReason = "the answer is empty";

/** The same scorer, except that an empty answer meets none of its pass rules: silence says nothing forbidden either. */
export function failingEmpty(scorer: Scorer): Scorer {
  const scoreEmpty: Scorer["score"] = async (testCase, answer, step): Promise<Scores> => {
    const scores = { ...(await scorer.score(testCase, answer, step)) };
    const applies = scorer.applies(testCase);
    for (const metric of scorer.metrics) {
      const outcome = scores[metric.name];
      if (outcome && metric.decides && applies.includes(metric.name))
        scores[metric.name] = failing(outcome, metric, isUsersOwn(scorer));
    }
    return scores;
  };
  return {
    ...scorer,
    score: (testCase, answer, step) => (isEmpty(answer) ? scoreEmpty : scorer.score)(testCase, answer, step),
  };
}

function failing(outcome: Outcome<Score>, { scale: [lowest] }: Metric, keepsValue: boolean): Outcome<Score> {
  // A user's function that gives a bare number has no pass rule.
  if (outcome.status === "error" || (outcome.status === "ok" && outcome.value.pass === undefined)) return outcome;
  const score = outcome.status === "ok" && (keepsValue || !outcome.value.pass) ? outcome.value : { value: lowest };
  return ok({ ...score, pass: false, reason: emptyReason });
}
