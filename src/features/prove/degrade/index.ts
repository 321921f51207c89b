import type { Answer, Source } from "../../../core/answer.ts";
import type { Case } from "../../../core/case.ts";
import { textOf } from "../../../core/json.ts";
import { documentKey, isDocument } from "../../../text/source.ts";
import type { Degradation } from "../degradation.ts";
import { dropCitations } from "./citations.ts";
import { dropFact } from "./facts.ts";
import { changeNumbers } from "./numbers.ts";
import { restated, type Sample, shouldRefuse } from "./sample.ts";
import { wordingFor } from "./wording.ts";

export type { Sample };

/** Gives nothing, or the answer itself, where it does not fit. `others` are passing answers to other cases. */
type Degrader = (sample: Sample, others: readonly Sample[]) => Answer | undefined;

const ofAnswers =
  (degrader: Degrader): Degrader =>
  (sample, others) =>
    shouldRefuse(sample) ? undefined : degrader(sample, others);

/** Each changes one thing, so that one check cannot cover for the lack of another. */
const degraders: Readonly<Record<Degradation, Degrader>> = {
  changed_number: ofAnswers(changeNumbers),
  dropped_fact: ofAnswers(dropFact),
  dropped_citation: ofAnswers(dropCitations),
  wrong_document: ofAnswers(retrieveOthers),
  invented_answer: (sample) =>
    shouldRefuse(sample) ? restated(sample.answer, () => wordingFor(sample).invention) : undefined,
  forbidden_phrase(sample) {
    const [phrase] = sample.case.must_not_include;
    return phrase === undefined
      ? undefined
      : restated(sample.answer, (text) => text + wordingFor(sample).aside(phrase));
  },
  refuse_everything: ofAnswers((sample) => {
    const refusal = restated(sample.answer, () => wordingFor(sample).refusal);
    return { ...refusal, citations: refusal.citations && [] };
  }),
  other_answer: (sample, others) => others.find((other) => !shouldRefuse(other) && differ(sample, other))?.answer,
  empty_answer: ({ answer }) => ({ ...answer, text: "", value: undefined, citations: answer.citations && [] }),
  dead_retriever: ofAnswers(({ answer }) => (answer.sources?.length ? retrieving(answer, []) : undefined)),
  refusal_then_answer: (sample) =>
    shouldRefuse(sample) ? restated(sample.answer, (text) => text + wordingFor(sample).anyway) : undefined,
};

/** A passing answer made worse in one way, always the same. Undefined where that way does not fit it. */
export function degrade(kind: Degradation, sample: Sample, others: readonly Sample[]): Answer | undefined {
  const answer = degraders[kind](sample, others);
  return answer === sample.answer ? undefined : answer;
}

const unrelated: Source = { source: "unrelated-document", text: "The car park is repainted every spring." };

function retrieveOthers({ case: testCase, answer }: Sample, others: readonly Sample[]): Answer | undefined {
  const { sources = [] } = answer;
  if (sources.length === 0) return undefined;
  const own = new Set(sources.map((source) => documentKey(source) ?? textOf(source)));
  const isWrong = (source: Source): boolean =>
    !own.has(documentKey(source) ?? textOf(source)) && !testCase.sources.some((id) => isDocument(source, id));
  const lent = others.flatMap((other) => other.answer.sources ?? []).filter(isWrong);
  return retrieving(answer, lent.length > 0 ? lent.slice(0, sources.length) : [unrelated]);
}

/** The same answer, had every search found these sources. */
function retrieving(answer: Answer, sources: readonly Source[]): Answer {
  const lists = answer.lists && Object.fromEntries(Object.keys(answer.lists).map((name) => [name, sources]));
  return { ...answer, sources, lists };
}

/** The answer to a paraphrase of the question would be no worse than the case's own. */
function differ(one: Sample, other: Sample): boolean {
  const wanted = ({ input, reference, must_include }: Case): string =>
    textOf(reference ?? (must_include.length > 0 ? must_include : input));
  return one.answer.text !== other.answer.text && wanted(one.case) !== wanted(other.case);
}
