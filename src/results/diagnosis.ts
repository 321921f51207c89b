import type { Answer } from "../core/answer.ts";
import { holdsNothing } from "../text/content.ts";
import { refuses } from "../text/refusal.ts";
import { isDocument } from "../text/source.ts";
import { type Attempt, type RunMetric, scoreOf } from "./attempts.ts";

export const diagnoses = {
  empty: "the answer is empty",
  forbidden: "said something forbidden",
  answered_unanswerable: "answered though unanswerable",
  retrieval_missed: "retrieval missed the source",
  refused_answerable: "refused though answerable",
  unsupported: "not supported by the sources",
  wrong_with_source: "the source was there and the answer is wrong",
  wrong: "the answer is wrong",
  error: "error",
} as const;

export type Diagnosis = keyof typeof diagnoses;

/** Why an attempt failed, the gravest cause first. `answerOf` is called only when the scores do not tell. */
export function diagnose(
  attempt: Attempt,
  metrics: readonly RunMetric[],
  answerOf: () => Answer | undefined,
): Diagnosis | undefined {
  const pass = scoreOf(attempt, "pass");
  const recall = scoreOf(attempt, "recall");
  if (pass !== 0) {
    if (attempt.errored) return "error";
    return attempt.marks.pass?.status === "skipped" && recall !== undefined && recall < 1
      ? "retrieval_missed"
      : undefined;
  }
  if (attempt.answered?.answer?.empty) return "empty";
  if (scoreOf(attempt, "forbidden") === 0) {
    const answer = answerOf();
    return answer && holdsNothing(answer) ? "empty" : "forbidden";
  }

  const { expect_refusal, sources } = attempt.entry.case;
  const refused = (scoreOf(attempt, "refused") ?? Number(refuses(answerOf()?.text ?? ""))) === 1;
  if (expect_refusal) return refused && scoreOf(attempt, "refusal") !== 0 ? "wrong" : "answered_unanswerable";

  const found = recall === undefined ? retrievedAll(sources, answerOf) : recall === 1;
  // Many assistants return no source when they decline, which says nothing of their retrieval.
  if (refused && (found !== false || answerOf()?.sources?.length === 0)) return "refused_answerable";
  if (found === false) return "retrieval_missed";
  const unsupported = metrics.some(({ name, scorer }) => {
    const mark = attempt.marks[name];
    return scorer?.kind === "grounded" && mark?.status === "ok" && !(mark.value.pass ?? mark.value.value === 1);
  });
  if (unsupported) return "unsupported";
  return found ? "wrong_with_source" : "wrong";
}

function retrievedAll(expected: readonly string[], answerOf: () => Answer | undefined): boolean | undefined {
  const retrieved = expected.length > 0 ? answerOf()?.sources : undefined;
  return retrieved && expected.every((id) => retrieved.some((source) => isDocument(source, id)));
}
