import type { Answer } from "../../core/answer.ts";
import type { Case } from "../../core/case.ts";
import type { Model } from "../../core/model.ts";
import { type Outcome, ok } from "../../core/outcome.ts";
import type { Score } from "../../core/scorer.ts";
import type { StepContext } from "../../core/step.ts";
import { ask } from "../../scorers/judge/ask.ts";
import { formFor, objectSchema, reasonSchema } from "../../scorers/judge/form.ts";
import { type Grading, labelGrading, wordReader } from "../../scorers/judge/grading.ts";
import { textsOf } from "../../scorers/judge/prompt.ts";
import { readVerdict } from "../../scorers/judge/verdict.ts";
import { type Language, wordings } from "../../scorers/judge/wording.ts";

type Side = "a" | "b" | "tie";

/** The better answer when `a` is shown first, and when `b` is. Both name the answers, not their places. */
export interface Preference {
  readonly first: Side;
  readonly second: Side;
  readonly reasons: readonly [string, string];
}

const places = labelGrading({ A: 1, B: -1, tie: 0 });
const readPlace = wordReader([
  [["A", "1", "first", "première"], { value: 1 }],
  [["B", "2", "second", "seconde", "deuxième"], { value: -1 }],
  [["tie", "draw", "equal", "both", "neither", "C", "égalité", "引き分け", "同点"], { value: 0 }],
]);

const choice: Grading = {
  ...places,
  keys: [
    ["winner", "better", "preferred", "preference", "choice", "gagnant", "勝者", ...places.keys[0]],
    ["answer", "result"],
  ],
  read(text) {
    const place = text.replace(/^(?:output|answer|response|assistant|option|model|réponse|回答)[ _-]?/i, "");
    const isHeading = /^\(?\w\)? ?:/.test(place);
    return isHeading ? undefined : readPlace(place.replace(/ is (?:the )?better\b| est (?:la )?meilleure\b/i, "."));
  },
};

const schema = objectSchema({ reason: reasonSchema, winner: choice.schema });

/** Asks which answer is better, in both orders, since judges favour a place. Throws when a call fails. */
export async function preferAnswer(
  model: Model,
  testCase: Case,
  a: Answer,
  b: Answer,
  step: StepContext,
  { language = "en" }: { readonly language?: Language } = {},
): Promise<Outcome<Preference>> {
  const wording = wordings[language];
  const form = formFor(schema, wording);
  const instructions = testCase.expect_refusal ? [wording.pairwise, wording.unanswerable] : [wording.pairwise];
  const choose = (shownFirst: Answer, shownSecond: Answer): Promise<Outcome<Score>> => {
    const texts = { ...textsOf(testCase), "answer-A": shownFirst.text, "answer-B": shownSecond.text };
    return ask(model, form(instructions, texts), (reply) => readVerdict(reply, choice), step);
  };
  const first = await choose(a, b);
  if (first.status !== "ok") return first;
  const second = await choose(b, a);
  if (second.status !== "ok") return second;
  return ok({
    first: sideOf(first.value.value),
    second: sideOf(-second.value.value),
    reasons: [first.value.reason ?? "", second.value.reason ?? ""],
  });
}

const sideOf = (lead: number): Side => (lead > 0 ? "a" : lead < 0 ? "b" : "tie");
