/** How well a judge agreed with people, as last measured. */
export interface Agreement {
  /** How many cases people labelled. */
  readonly labelled: number;
  /** The share of them on which the judge gave the people's grade. */
  readonly agreement: number;
  /** The 95% interval of that share. */
  readonly low: number;
  readonly high: number;
  readonly kappa: number | null;
}
