import type { Answer, Finish, Source } from "../core/answer.ts";
import type { Case } from "../core/case.ts";
import type { Json } from "../core/json.ts";
import { latestStep, type RunReader } from "../core/run.ts";
import { type Attempt, Attempts } from "./attempts.ts";
import { type Diagnosis, diagnose } from "./diagnosis.ts";

/** One case and repeat, as reports show it. */
export interface Row {
  readonly id: string;
  readonly target: string;
  readonly repeat: number;
  readonly category: string | null;
  readonly input: Json;
  readonly expected: Pick<
    Case,
    | "reference"
    | "references"
    | "choices"
    | "must_include"
    | "must_not_include"
    | "sources"
    | "expect_refusal"
    | "criterion"
  >;
  /** The case's other fields. */
  readonly fields: Case["fields"];
  /** Null when the target gave none. */
  readonly answer: Json;
  readonly answer_hash: string | null;
  readonly sources?: readonly Source[];
  readonly citations?: readonly Source[];
  readonly reasoning?: string;
  readonly finish?: Finish;
  /** By metric. One that failed or was skipped has no score. */
  readonly scores: Readonly<Record<string, number>>;
  readonly labels: Readonly<Record<string, string>>;
  readonly reasons: Readonly<Record<string, string>>;
  /** By metric, with the reason. */
  readonly skipped: Readonly<Record<string, string>>;
  /** Those of the skipped metrics that the case was due, when there are any. */
  readonly missing?: readonly string[];
  /** Under `target`, or under the scorer or metric that failed. */
  readonly errors: Readonly<Record<string, string>>;
  /** The metrics whose pass rule failed. */
  readonly failed: readonly string[];
  readonly diagnosis: Diagnosis | null;
  readonly status: "passed" | "failed" | "error" | "scored" | "pending";
  /** In seconds. */
  readonly latency: number | null;
  /** Where the case is written. */
  readonly file: string;
  readonly line?: number;
}

export function* rowsOf(run: RunReader): Generator<Row> {
  const attempts = new Attempts(run.info);
  for (const entry of run.entries()) for (const attempt of attempts.of(entry)) yield rowOf(run, attempts, attempt);
}

export function answerOf(run: RunReader, { answered }: Attempt): Answer | undefined {
  return answered?.answer && run.detail(answered).answer;
}

export function rowOf(run: RunReader, { metrics }: Attempts, attempt: Attempt): Row {
  const { entry, repeat, answered, marks } = attempt;
  const { id, category, input, fields, checks: _, ...expected } = entry.case;
  const answer = answerOf(run, attempt);
  const scores: Record<string, number> = {};
  const [labels, reasons, skipped, errors] = [textByName(), textByName(), textByName(), textByName()];
  const failed: string[] = [];
  const missing = missingIn(attempt);
  if (answered?.error !== undefined) errors.target = answered.error;
  for (const { name, scorer, decides } of metrics) {
    const mark = marks[name];
    if (mark?.status === "skipped" || mark?.status === "missing") skipped[name] = mark.reason;
    if (mark?.status === "error" && scorer && answer) {
      const stepFailed = latestStep(entry, scorer, repeat)?.error !== undefined;
      if (!Object.values(errors).includes(mark.message)) errors[stepFailed ? scorer.name : name] = mark.message;
    }
    if (mark?.status !== "ok") continue;
    scores[name] = mark.value.value;
    if (mark.value.label !== undefined) labels[name] = mark.value.label;
    if (mark.value.reason) reasons[name] = mark.value.reason;
    if (decides && mark.value.pass === false) failed.push(name);
  }
  return {
    id,
    target: run.info.plan.target.name,
    repeat,
    category: category ?? null,
    input,
    expected,
    fields,
    answer: answer === undefined ? null : answer.value === undefined ? answer.text : answer.value,
    answer_hash: answered?.answer?.hash ?? null,
    sources: answer?.sources,
    citations: answer?.citations,
    reasoning: answer?.reasoning,
    finish: answer?.finish,
    scores,
    labels,
    reasons,
    skipped,
    missing: missing.length > 0 ? missing : undefined,
    errors,
    failed,
    diagnosis: diagnose(attempt, metrics, () => answer) ?? null,
    status: statusOf(attempt),
    latency: answered?.answer ? answered.seconds : null,
    ...entry.place,
  };
}

const missingIn = ({ marks }: Attempt): string[] =>
  Object.keys(marks).filter((name) => marks[name]?.status === "missing");

const textByName = (): Record<string, string> => ({});

/** `scored` is for an attempt that has no pass rule. */
export function statusOf({ marks: { pass }, errored, pending }: Attempt): Row["status"] {
  if (pass?.status === "ok" && pass.value.value === 0) return "failed";
  if (errored) return "error";
  if (pending) return "pending";
  return pass?.status === "ok" ? "passed" : "scored";
}

/** How many of a run's rows have each status, and how many of those that did not fail lack a score. */
export function countStatuses(run: RunReader): Record<Row["status"] | "missing", number> {
  const attempts = new Attempts(run.info);
  const counts = { passed: 0, scored: 0, failed: 0, error: 0, pending: 0, missing: 0 };
  for (const entry of run.entries()) {
    for (const attempt of attempts.of(entry)) {
      const status = statusOf(attempt);
      counts[status]++;
      if ((status === "passed" || status === "scored") && missingIn(attempt).length > 0) counts.missing++;
    }
  }
  return counts;
}
