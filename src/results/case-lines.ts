import { isConversation } from "../core/case.ts";
import type { RunReader, Step } from "../core/run.ts";
import { type Attempt, type RunMetric, scoresOf } from "./attempts.ts";
import { type Diagnosis, diagnose } from "./diagnosis.ts";
import { answerOf, type Row, statusOf } from "./rows.ts";
import { variationOf } from "./stability.ts";
import { meanOf } from "./statistics.ts";
import { turnsOf } from "./turns.ts";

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
  /** The ids of the steps that hold its answers. That of `shown` comes first. */
  readonly answers: readonly number[];
  /** Set for a conversation, and with repeats. */
  readonly shown?: ShownRepeat;
}

/** The repeat that a list shows: the one that gives the case its diagnosis, or else the first that was answered. */
export interface ShownRepeat {
  readonly repeat: number;
  /** How many repeats have its status. */
  readonly alike: number;
  /** Set when the target said nothing in it. */
  readonly unanswered?: true;
  /** For a conversation, how many turns were answered. */
  readonly turns?: number;
  /** The turn that has the diagnosis, unless it is the whole's. */
  readonly failing?: number;
}

/** A conversation that failed holds its turns until then. */
const holdsAnswer = (step: Step | undefined): boolean => Boolean(step?.answer ?? step?.turnSeconds?.length);

const gravestFirst: readonly CaseStatus[] = ["failed", "error", "pending", "passed"];

/** Lines are kept as text, and six decimals are enough to show and to sort by. */
const shortMean = (values: readonly number[]): number => Math.round(meanOf(values) * 1e6) / 1e6;

export function lineOf(run: RunReader, metrics: readonly RunMetric[], attempts: readonly Attempt[]): CaseLine {
  const { position, case: testCase } = (attempts[0] as Attempt).entry;
  const statuses = attempts.map(statusOf);
  const causes = attempts.map((attempt) => diagnose(attempt, metrics, () => answerOf(run, attempt)));
  const diagnosis = causes.find((cause) => cause && cause !== "error") ?? causes.find(Boolean);
  const index = diagnosis ? causes.indexOf(diagnosis) : attempts.findIndex(({ answered }) => holdsAnswer(answered));
  const shown = isConversation(testCase) || attempts.length > 1 ? attempts[index] : undefined;
  const steps = [...new Set([shown, ...attempts])].flatMap((attempt) => attempt?.answered ?? []);
  const times = steps.flatMap(({ answer, seconds }) => (answer && seconds) ?? []);
  return {
    position,
    id: testCase.id,
    category: testCase.category,
    status: gravestFirst.find((status) => statuses.includes(status)) ?? "scored",
    diagnosis,
    unstable: variationOf(attempts, metrics) && true,
    latency: times.length > 0 ? shortMean(times) : undefined,
    scores: metrics.map(({ name }) => {
      const scores = scoresOf(attempts, name);
      if (scores.length > 0) return shortMean(scores);
      return attempts.some(({ marks }) => marks[name]?.status === "error") ? "error" : null;
    }),
    answers: steps.filter(holdsAnswer).map(({ id }) => id),
    shown: shown?.answered && {
      repeat: shown.repeat,
      alike: statuses.filter((status) => status === statuses[index]).length,
      unanswered: !holdsAnswer(shown.answered) || undefined,
      turns: isConversation(testCase) ? (shown.answered.turnSeconds?.length ?? 0) : undefined,
      failing: diagnosis && isConversation(testCase) ? failingTurn(run, metrics, shown, diagnosis) : undefined,
    },
  };
}

function failingTurn(
  run: RunReader,
  metrics: readonly RunMetric[],
  attempt: Attempt,
  cause: Diagnosis,
): number | undefined {
  const { turns } = answerOf(run, attempt) ?? {};
  if (turns === undefined) return undefined;
  const causes = turnsOf(attempt, metrics).map((turn, index) => diagnose(turn, metrics, () => turns[index]?.answer));
  return causes.indexOf(cause) + 1 || undefined;
}
