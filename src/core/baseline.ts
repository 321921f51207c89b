/** A suite's measured results, case by case, as `baseline.json` holds them. It has no answer text. */
export interface Baseline {
  readonly format: 1;
  readonly suite: string;
  /** How many times each case was asked, at the least. */
  readonly repeats: number;
  /** The metrics that each case may have. */
  readonly metrics: readonly string[];
  /** By name, the scorers behind those metrics. */
  readonly scorers: Readonly<Record<string, BaselineScorer>>;
  /** The fields that the target or those scorers read. Version 0.1.0 did not keep them. */
  readonly reads?: readonly string[];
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
  /** Of the question and the fields that are read, to tell when it has been edited. */
  readonly hash: string;
  /** A hash of the question alone. Version 0.1.0 had none, and its `hash` is the start of the `caseHash`. */
  readonly question?: string;
  /** By metric, a score for each repeat that had one. */
  readonly scores: Readonly<Record<string, readonly number[]>>;
}
