import type { RunReader } from "../core/run.ts";
import { type Attempt, Attempts, scoresOf } from "./attempts.ts";
import { type Diagnosis, diagnose } from "./diagnosis.ts";
import { answerOf, type Row, statusOf } from "./rows.ts";
import { variationOf } from "./stability.ts";
import { meanOf } from "./statistics.ts";
import { type Summary, summarise } from "./summary.ts";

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

/** Summarises a run, and hands over each case's line in the same reading. */
export function summariseByCase(run: RunReader, add: (line: CaseLine) => void): Summary {
  const reader = new Attempts(run.info);
  return summarise({
    info: run.info,
    entry: (position) => run.entry(position),
    detail: (step) => run.detail(step),
    *entries() {
      for (const entry of run.entries()) {
        add(lineOf(run, reader, reader.of(entry) as [Attempt, ...Attempt[]]));
        yield entry;
      }
    },
  });
}

function lineOf(run: RunReader, { metrics }: Attempts, attempts: readonly [Attempt, ...Attempt[]]): CaseLine {
  const { position, case: testCase } = attempts[0].entry;
  const statuses = attempts.map(statusOf);
  const causes = attempts.map((attempt) => diagnose(attempt, metrics, () => answerOf(run, attempt)));
  const answers = attempts.flatMap(({ answered }) => (answered?.answer ? [answered] : []));
  const times = answers.map(({ seconds }) => seconds).filter((seconds) => seconds !== null);
  return {
    position,
    id: testCase.id,
    category: testCase.category,
    status: gravestFirst.find((status) => statuses.includes(status)) ?? "scored",
    diagnosis: causes.find((cause) => cause && cause !== "error") ?? causes.find(Boolean),
    unstable: variationOf(attempts, metrics) && true,
    latency: times.length > 0 ? meanOf(times) : undefined,
    scores: metrics.map(({ name }) => {
      const scores = scoresOf(attempts, name);
      if (scores.length > 0) return meanOf(scores);
      return attempts.some(({ marks }) => marks[name]?.status === "error") ? "error" : null;
    }),
    answers: answers.map(({ id }) => id),
  };
}
