import type { RunReader, StoredStep } from "../core/run.ts";
import { type Attempt, type RunMetric, scoresOf } from "./attempts.ts";
import { type Diagnosis, diagnose } from "./diagnosis.ts";
import { answerOf, type Row, statusOf } from "./rows.ts";
import { variationOf } from "./stability.ts";
import { meanOf } from "./statistics.ts";

export type CaseStatus = Row["status"];

/** A case over all its repeats, without its texts: enough to sort and filter by. */
export interface CaseLine {
  readonly position: number;
  readonly id: string;
  readonly category?: string;
  /** The gravest among its repeats. */
  readonly status: CaseStatus;
  readonly diagnosis?: Diagnosis;
  readonly unstable?: true;
  readonly latency?: number;
  /** The mean on each metric, in the order of the summary's. Null where there is no score, and no error either. */
  readonly scores: readonly (number | "error" | null)[];
  /** The ids of the steps that hold its answers. */
  readonly answers: readonly number[];
}

const gravestFirst: readonly CaseStatus[] = ["failed", "error", "pending", "passed"];

/** Lines are kept as text, and six decimals are enough to show and to sort by. */
const shortMean = (values: readonly number[]): number => Math.round(meanOf(values) * 1e6) / 1e6;

export function lineOf(run: RunReader, metrics: readonly RunMetric[], attempts: readonly Attempt[]): CaseLine {
  const { position, case: testCase } = (attempts[0] as Attempt).entry;
  const statuses = attempts.map(statusOf);
  const causes = attempts.map((attempt) => diagnose(attempt, metrics, () => answerOf(run, attempt)));
  const answers = attempts
    .map(({ answered }) => answered)
    .filter((step): step is StoredStep => step?.answer !== undefined);
  const times = answers.map(({ seconds }) => seconds).filter((seconds) => seconds !== null);
  return {
    position,
    id: testCase.id,
    category: testCase.category,
    status: gravestFirst.find((status) => statuses.includes(status)) ?? "scored",
    diagnosis: causes.find((cause) => cause && cause !== "error") ?? causes.find(Boolean),
    unstable: variationOf(attempts, metrics) && true,
    latency: times.length > 0 ? shortMean(times) : undefined,
    scores: metrics.map(({ name }) => {
      const scores = scoresOf(attempts, name);
      if (scores.length > 0) return shortMean(scores);
      return attempts.some(({ marks }) => marks[name]?.status === "error") ? "error" : null;
    }),
    answers: answers.map(({ id }) => id),
  };
}
