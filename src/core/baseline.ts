/** A suite's measured results, case by case, as `baseline.json` holds them. It has no answer text. */
export interface Baseline {
  readonly format: 1;
  readonly suite: string;
  /** How many times each case was asked. */
  readonly repeats: number;
  /** The metrics that each case may have. */
  readonly metrics: readonly string[];
  /** By name, the scorers behind those metrics. */
  readonly scorers: Readonly<Record<string, BaselineScorer>>;
  /** The ids of the cases whose repeats differed. */
  readonly unstable: readonly string[];
  /** In the order of the case file. */
  readonly cases: readonly BaselineCase[];
}

export interface BaselineScorer {
  /** Its `portableHash`. */
  readonly hash: string;
  /** The metrics that depend on it, `pass` included. */
  readonly metrics: readonly string[];
  /** For a judge, the model versions that answered. */
  readonly versions?: readonly string[];
}

export interface BaselineCase {
  readonly id: string;
  /** Of all that the case says, to tell when it has been edited. */
  readonly hash: string;
  /** By metric, a score for each repeat. */
  readonly scores: Readonly<Record<string, readonly number[]>>;
}
