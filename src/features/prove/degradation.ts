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
