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

const most = { failures: 50, groups: 20, ids: 5 };

/** Gathers what went wrong: a count of every diagnosis, and the first failures and errors in full. */
export class FailureList {
  /** Each failed case counts once, by its first failed repeat. */
  readonly diagnoses: Partial<Record<Diagnosis, number>> = {};
  readonly failures: Row[] = [];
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

  add(attempts: readonly Attempt[]): void {
    let found: Diagnosis | undefined;
    for (const attempt of attempts) {
      if (attempt.errored) this.#addErrors(attempt);
      if (found !== undefined && found !== "error") continue;
      const diagnosis = diagnose(attempt, this.#attempts.metrics, () => answerOf(this.#run, attempt));
      found = diagnosis ?? found;
      if (diagnosis && diagnosis !== "error" && this.failures.length < most.failures) {
        this.failures.push(withShortResults(rowOf(this.#run, this.#attempts, attempt)));
      }
    }
    if (found) this.diagnoses[found] = (this.diagnoses[found] ?? 0) + 1;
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
function withShortResults(row: Row): Row {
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
