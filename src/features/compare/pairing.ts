/** In a run of pairs, each answer's value is the texts that two runs gave for one case. */
export type AnswerPair = readonly [a: string, b: string];

/** The metrics of a run of pairs: the judge's choice with each answer shown first. */
export const orders = ["a_first", "b_first"] as const;

/** How a choice is scored. */
export const preferenceOf = { a: 0, tie: 0.5, b: 1 } as const;
