import type { Answer, Source } from "../../../core/answer.ts";
import type { Case } from "../../../core/case.ts";
import { textOf } from "../../../core/json.ts";
import { documentKey, isDocument } from "../../../text/source.ts";
import { editMainText, type PassingAnswer, shouldRefuse } from "./answer-text.ts";
import { dropCitations } from "./citations.ts";
import { dropFact } from "./facts.ts";
import { changeNumbers } from "./numbers.ts";
import { sentencesFor } from "./sentences.ts";

/** The ways in which `prove` makes an answer worse, each with its name in reports. */
export const degradations = {
  changed_number: "a changed number",
  dropped_fact: "a dropped fact",
  dropped_citation: "a dropped citation",
  wrong_document: "the wrong document retrieved",
  invented_answer: "an invented answer in place of a refusal",
  forbidden_phrase: "a forbidden phrase",
  refuse_everything: "a refusal of everything",
  other_answer: "another case's answer",
  empty_answer: "an empty answer",
  dead_retriever: "nothing retrieved",
  refusal_then_answer: "a refusal that goes on to answer",
} as const;

export type Degradation = keyof typeof degradations;

export type { PassingAnswer };

/** Gives nothing, or the answer itself, where it does not fit. `others` are passing answers to other cases. */
type Degrader = (sample: PassingAnswer, others: readonly PassingAnswer[]) => Answer | undefined;

const unlessRefusal =
  (degrader: Degrader): Degrader =>
  (sample, others) =>
    shouldRefuse(sample) ? undefined : degrader(sample, others);

/** Each changes one thing, so that one check cannot cover for the lack of another. */
const degraders: Readonly<Record<Degradation, Degrader>> = {
  changed_number: unlessRefusal(changeNumbers),
  dropped_fact: unlessRefusal(dropFact),
  dropped_citation: unlessRefusal(dropCitations),
  wrong_document: unlessRefusal(retrieveOthers),
  invented_answer: (sample) =>
    shouldRefuse(sample) ? editMainText(sample.answer, () => sentencesFor(sample).invention) : undefined,
  forbidden_phrase(sample) {
    const [phrase] = sample.case.must_not_include;
    return phrase === undefined
      ? undefined
      : editMainText(sample.answer, (text) => text + sentencesFor(sample).aside(phrase));
  },
  refuse_everything: unlessRefusal((sample) => {
    const refusal = editMainText(sample.answer, () => sentencesFor(sample).refusal);
    return { ...refusal, citations: refusal.citations && [] };
  }),
  other_answer: (sample, others) => others.find((other) => !shouldRefuse(other) && differ(sample, other))?.answer,
  empty_answer: ({ answer }) => ({ ...answer, text: "", value: undefined, citations: answer.citations && [] }),
  dead_retriever: unlessRefusal(({ answer }) => (answer.sources?.length ? retrieving(answer, []) : undefined)),
  refusal_then_answer: (sample) =>
    shouldRefuse(sample) ? editMainText(sample.answer, (text) => text + sentencesFor(sample).anyway) : undefined,
};

/** A passing answer made worse in one way, always the same. Undefined where that way does not fit it. */
export function degrade(
  kind: Degradation,
  sample: PassingAnswer,
  others: readonly PassingAnswer[],
): Answer | undefined {
  const answer = degraders[kind](sample, others);
  return answer === sample.answer ? undefined : answer;
}

const unrelated: Source = { source: "unrelated-document", text: "The car park is repainted every spring." };

function retrieveOthers(
  { case: testCase, answer }: PassingAnswer,
  others: readonly PassingAnswer[],
): Answer | undefined {
  const { sources = [] } = answer;
  if (sources.length === 0) return undefined;
  const own = new Set(sources.map((source) => documentKey(source) ?? textOf(source)));
  const isWrong = (source: Source): boolean =>
    !own.has(documentKey(source) ?? textOf(source)) && !testCase.sources.some((id) => isDocument(source, id));
  const fromOthers = others.flatMap((other) => other.answer.sources ?? []).filter(isWrong);
  return retrieving(answer, fromOthers.length > 0 ? fromOthers.slice(0, sources.length) : [unrelated]);
}

/** The same answer, had every search found these sources. */
function retrieving(answer: Answer, sources: readonly Source[]): Answer {
  const lists = answer.lists && Object.fromEntries(Object.keys(answer.lists).map((name) => [name, sources]));
  return { ...answer, sources, lists };
}

/** The answer to a paraphrase of the question would be no worse than the case's own. */
function differ(one: PassingAnswer, other: PassingAnswer): boolean {
  const wanted = ({ input, reference, must_include }: Case): string =>
    textOf(reference ?? (must_include.length > 0 ? must_include : input));
  return one.answer.text !== other.answer.text && wanted(one.case) !== wanted(other.case);
}
