import type { Place } from "../../core/errors.ts";

/** One person's grade for one answer. */
export interface Label extends Partial<Place> {
  /** The case's id. */
  readonly id: string;
  /** As it was written: a number, one of the judge's labels, or a word for pass or fail. */
  readonly score: string | number | boolean;
  readonly repeat?: number;
  readonly rater?: string;
  /** With it, the label is applied to no other answer. */
  readonly answer_hash?: string;
}

export interface Labels {
  readonly labels: readonly Label[];
  /** How many rows have no score yet. */
  readonly blank: number;
}
