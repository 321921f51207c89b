export interface Yield {
  readonly wanted: number;
  readonly kept: number;
}

/** What came of the cases that a drafting run set out to fill. */
export interface Tally extends Yield {
  readonly categories: Readonly<Record<string, Yield>>;
  readonly dropped: number;
  /** Why drafts were dropped, the commonest reason first. */
  readonly drops: readonly { reason: string; description: string; count: number; example: string }[];
  /** How many cases wait on a call that failed, and one such failure. */
  readonly errors: number;
  readonly error?: string;
  /** How many kept cases cite articles that no corpus vouches for. */
  readonly unchecked: number;
}
