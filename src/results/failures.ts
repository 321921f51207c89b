import { textOf } from "../core/json.ts";
import type { RunReader } from "../core/run.ts";
import { clip } from "../core/wording.ts";
import type { Attempt, Attempts } from "./attempts.ts";
import { type Diagnosis, diagnose } from "./diagnosis.ts";
import { answerOf, type Row, type RowCall, rowOf, type ScoredAnswer } from "./rows.ts";

/** Steps that failed in one way. */
export interface ErrorGroup {
  /** `target`, `user`, or a scorer or metric. */
  readonly step: string;
  readonly message: string;
  count: number;
  /** How many cases have it. */
  cases: number;
  /** The first few of them. */
  readonly ids: string[];
  /** The first of them, when it is a conversation: its turns show what led to the error. */
  readonly row?: Row;
}

/** Why a case failed, and at which repeat. */
export interface Cause {
  readonly diagnosis: Diagnosis;
  readonly repeat: number;
}

/** That of the first failed repeat, or else of the first with an error. */
export function causeOf(run: RunReader, { metrics }: Attempts, attempts: readonly Attempt[]): Cause | undefined {
  let error: Cause | undefined;
  for (const attempt of attempts) {
    const diagnosis = diagnose(attempt, metrics, () => answerOf(run, attempt));
    if (diagnosis === "error") error ??= { diagnosis, repeat: attempt.repeat };
    else if (diagnosis) return { diagnosis, repeat: attempt.repeat };
  }
  return error;
}

const most = { groups: 20, ids: 5 };

/** Gathers what went wrong: a count of every diagnosis, the metrics at fault, and the first errors in full. */
export class FailureList {
  /** Each failed case counts once, by its first failed repeat. */
  readonly diagnoses: Partial<Record<Diagnosis, number>> = {};
  /** The metrics whose pass rule some answer failed. */
  readonly metrics = new Set<string>();
  readonly errors: ErrorGroup[] = [];
  /** The errors that are in no group, since there were too many kinds. */
  otherErrors = 0;
  readonly #lastCases = new Map<ErrorGroup, string>();
  readonly #run: RunReader;
  readonly #attempts: Attempts;

  constructor(run: RunReader, attempts: Attempts) {
    this.#run = run;
    this.#attempts = attempts;
  }

  add(attempts: readonly Attempt[]): Cause | undefined {
    for (const attempt of attempts) if (attempt.errored) this.#addErrors(attempt);
    const cause = causeOf(this.#run, this.#attempts, attempts);
    if (cause === undefined) return undefined;
    this.diagnoses[cause.diagnosis] = (this.diagnoses[cause.diagnosis] ?? 0) + 1;
    for (const { name, decides } of this.#attempts.metrics) {
      const fails = ({ marks: { [name]: mark } }: Attempt): boolean =>
        mark?.status === "ok" && mark.value.pass === false;
      if (decides && attempts.some(fails)) this.metrics.add(name);
    }
    return cause;
  }

  #addErrors(attempt: Attempt): void {
    const row = rowOf(this.#run, this.#attempts, attempt);
    const { id, errors } = row;
    for (const [step, message] of Object.entries(errors)) {
      let group = this.errors.find((one) => isInGroup(one, step, message));
      if (group === undefined) {
        if (this.errors.length === most.groups) {
          this.otherErrors++;
          continue;
        }
        group = { step, message, count: 0, cases: 0, ids: [], ...(row.turns && { row: withShortResults(row) }) };
        this.errors.push(group);
      }
      group.count++;
      if (this.#lastCases.get(group) === id) continue;
      this.#lastCases.set(group, id);
      if (++group.cases <= most.ids) group.ids.push(id);
    }
  }
}

/** The characters of a row's tool results, which its calls share. */
const resultRoom = { shared: 20_000, least: 100, most: 2000 };

/** A tool may return megabytes, and a summary is printed whole. */
export function withShortResults<Whole extends Row>(row: Whole): Whole {
  const calls = (row.turns ?? [row]).reduce((sum, { tool_calls }) => sum + (tool_calls?.length ?? 0), 0);
  const room = Math.floor(Math.min(Math.max(resultRoom.shared / calls, resultRoom.least), resultRoom.most));
  const shortCall = (call: RowCall): RowCall => {
    const text = textOf(call.result ?? "");
    return {
      ...call,
      ...(text.length > room && { result: clip(text, room), resultLength: text.length }),
      ...(call.error && { error: clip(call.error, room) }),
    };
  };
  const short = <T extends ScoredAnswer>(one: T): T => ({ ...one, tool_calls: one.tool_calls?.map(shortCall) });
  return { ...short(row), turns: row.turns?.map(short) };
}

export function isInGroup(group: ErrorGroup, step: string, message: string): boolean {
  return group.step === step && gist(group.message) === gist(message);
}

/** A message's opening without what names the case or the request, so that like errors fall together. */
function gist(message: string): string {
  return message.slice(0, 160).replace(/"[^"]*"|\S*(?:[a-z_-]\d|\d[a-z_-])\S*/gi, "");
}
