import type { Answer, Finish, Source } from "../core/answer.ts";
import { type Case, isConversation, type Turn } from "../core/case.ts";
import { turnCase, wholeAnswer } from "../core/conversation.ts";
import type { Json } from "../core/json.ts";
import type { ToolCall } from "../core/message.ts";
import { latestStep, type RunReader } from "../core/run.ts";
import { rulesOf, type ToolRules } from "../text/tools/faults.ts";
import { type Attempt, Attempts, type RunMetric } from "./attempts.ts";
import { type Diagnosis, diagnose } from "./diagnosis.ts";
import { reportedEntries } from "./random-order.ts";
import { turnsOf, wholeOf } from "./turns.ts";

export type RowCall = ToolCall & {
  /** Set where `result` is only the start of the result's text: how many characters that has. */
  readonly resultLength?: number;
};

/** A question, its answer and its scores: a row, or a turn of one. */
export interface ScoredAnswer extends Results {
  readonly input: Json;
  readonly expected: Omit<Turn, "input" | "fields" | "checks">;
  /** Null when the target gave none. For a conversation, its last answer. */
  readonly answer: Json;
  readonly sources?: readonly Source[];
  readonly citations?: readonly Source[];
  readonly tool_calls?: readonly RowCall[];
  readonly reasoning?: string;
  readonly finish?: Finish;
  /** In seconds. For a conversation, the mean of its turns. */
  readonly latency: number | null;
}

export interface Results {
  /** By metric. One that failed or was skipped has no score. */
  readonly scores: Readonly<Record<string, number>>;
  readonly labels: Readonly<Record<string, string>>;
  readonly reasons: Readonly<Record<string, string>>;
  /** By metric, with the reason. */
  readonly skipped: Readonly<Record<string, string>>;
  /** Those of the skipped metrics that the case was due, when there are any. */
  readonly missing?: readonly string[];
  /** Under `target`, `user`, or the scorer or metric that failed. */
  readonly errors: Readonly<Record<string, string>>;
  /** The metrics whose pass rule failed. */
  readonly failed: readonly string[];
  readonly status: "passed" | "failed" | "error" | "scored" | "pending";
}

/** One case and repeat, as reports show it. */
export interface Row extends ScoredAnswer, Pick<Case, "history" | "goal" | "persona"> {
  readonly id: string;
  readonly target: string;
  readonly repeat: number;
  readonly category: string | null;
  /** The case's other fields. */
  readonly fields: Case["fields"];
  readonly answer_hash: string | null;
  /** The turns of a conversation. After an error, those that were answered until then, with no scores. */
  readonly turns?: readonly ScoredAnswer[];
  /** What a conversation was given as a whole, beside its turns. */
  readonly whole?: Results;
  /** The message on which the target failed, in a conversation. */
  readonly unanswered?: Json;
  /** The options of the `tools` scorer, when the suite has it. */
  readonly toolRules?: ToolRules;
  /** Set when a simulated user had not finished at `maxTurns`. */
  readonly cutShort?: true;
  readonly diagnosis: Diagnosis | null;
  /** In seconds, for a streamed answer. */
  readonly first_token?: number;
  /** Where the case is written. */
  readonly file: string;
  readonly line?: number;
}

export function* rowsOf(run: RunReader): Generator<Row> {
  const attempts = new Attempts(run.info);
  for (const entry of reportedEntries(run))
    for (const attempt of attempts.of(entry)) yield rowOf(run, attempts, attempt);
}

export function answerOf(run: RunReader, { answered }: Attempt): Answer | undefined {
  return answered?.answer && run.detail(answered).answer;
}

export function rowOf(run: RunReader, { metrics }: Attempts, attempt: Attempt): Row {
  const { entry, repeat, answered } = attempt;
  const { id, category, fields, history, goal, persona } = entry.case;
  const answer = answerOf(run, attempt);
  const { input, expected, answer: said, ...results } = scoredAnswer(attempt, metrics, answer);
  const tools = metrics.find(({ scorer }) => scorer?.kind === "tools")?.scorer;
  return {
    id,
    target: run.info.plan.target.name,
    repeat,
    category: category ?? null,
    history,
    goal,
    persona,
    input,
    expected,
    fields,
    answer: said,
    answer_hash: answered?.answer?.hash ?? null,
    ...results,
    turns: isConversation(entry.case) ? turnRows(run, metrics, attempt, answer) : undefined,
    whole: answer?.turns && resultsOf(wholeOf(attempt, metrics), metrics, true),
    unanswered: unansweredIn(run, attempt),
    toolRules: tools && rulesOf(tools),
    cutShort: answer?.cutShort,
    diagnosis: diagnose(attempt, metrics, () => answer) ?? null,
    first_token: answered?.firstToken,
    ...entry.place,
  };
}

function unansweredIn(run: RunReader, { entry, answered }: Attempt): Json | undefined {
  if (!isConversation(entry.case) || answered?.error === undefined || answered.failedBy) return undefined;
  const { answer, spans } = run.detail(answered);
  const played = spans.findLast(({ role }) => role === "user");
  return entry.case.turns?.[answer?.turns?.length ?? 0]?.input ?? played?.children?.at(-1)?.output;
}

function turnRows(run: RunReader, metrics: readonly RunMetric[], attempt: Attempt, whole?: Answer): ScoredAnswer[] {
  const { entry, answered } = attempt;
  const scored = whole && turnsOf(attempt, metrics);
  const { turns = [] } = whole ?? (answered && run.detail(answered).answer) ?? {};
  return turns.map(({ input, answer }, index) => {
    const turn = scored?.[index] ?? {
      ...attempt,
      entry: { ...entry, case: turnCase(entry.case, index, input, false) },
      answered: undefined,
      marks: {},
    };
    return { ...scoredAnswer(turn, metrics, answer), input, latency: answered?.turnSeconds?.[index] ?? null };
  });
}

function scoredAnswer(attempt: Attempt, metrics: readonly RunMetric[], answer?: Answer): ScoredAnswer {
  const { entry, answered } = attempt;
  const { id, category, input, fields, checks, history, turns, goal, persona, ...expected } = entry.case;
  return {
    input,
    expected,
    answer: answer === undefined ? null : answer.value === undefined ? answer.text : answer.value,
    sources: answer?.sources,
    citations: answer?.citations,
    tool_calls: (answer?.turns ? wholeAnswer(answer.turns) : answer)?.tool_calls,
    reasoning: answer?.reasoning,
    finish: answer?.finish,
    ...resultsOf(attempt, metrics, answer !== undefined),
    latency: answered?.answer ? answered.seconds : null,
  };
}

function resultsOf(attempt: Attempt, metrics: readonly RunMetric[], isAnswered: boolean): Results {
  const { entry, repeat, answered, marks } = attempt;
  const scores: Record<string, number> = {};
  const [labels, reasons, skipped, errors] = [textByName(), textByName(), textByName(), textByName()];
  const failed: string[] = [];
  const missing = missingIn(attempt);
  if (answered?.error !== undefined) errors[answered.failedBy ?? "target"] = answered.error;
  for (const { name, scorer, decides } of metrics) {
    const mark = marks[name];
    if (mark?.status === "skipped" || mark?.status === "missing") skipped[name] = mark.reason;
    if (mark?.status === "error" && scorer && isAnswered) {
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
    scores,
    labels,
    reasons,
    skipped,
    missing: missing.length > 0 ? missing : undefined,
    errors,
    failed,
    status: statusOf(attempt),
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

export type RowState = Pick<Row, "id" | "repeat" | "status" | "missing">;

/** That much of each row, which needs no answer to be read. */
export function* rowStates(run: RunReader): Generator<RowState> {
  const attempts = new Attempts(run.info);
  for (const entry of reportedEntries(run)) {
    for (const attempt of attempts.of(entry)) {
      const missing = missingIn(attempt);
      const { id } = entry.case;
      yield {
        id,
        repeat: attempt.repeat,
        status: statusOf(attempt),
        missing: missing.length > 0 ? missing : undefined,
      };
    }
  }
}
