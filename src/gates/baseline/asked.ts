import type { Entry } from "../../core/run.ts";
import { type Attempt, type Attempts, type Mark, sourcesOf } from "../../results/attempts.ts";
import type { Trial } from "./decision.ts";
import { rounded } from "./metrics.ts";
import { marksByPart, marksByRule } from "./turns.ts";

/** What a run has of one case, re-asks included, in the little that a baseline gate needs. */
export interface AskedCase {
  readonly id: string;
  readonly position: number;
  readonly answers: number;
  /** Whether a simulated user takes part in it. */
  readonly hasGoal: boolean;
  readonly results: Readonly<Record<string, CaseResult>>;
}

export interface CaseResult {
  readonly now: Trial["now"];
  /** Likewise for each part of a conversation, and each pass rule of a case that fails. */
  readonly parts: ReadonlyMap<string, Trial["now"]>;
  /** Whether each answer had to get a score. */
  readonly due: boolean;
  /** Whether all the planned answers met the metric's pass rule, if it has one. */
  readonly passed?: boolean;
}

export function askedCase(entry: Entry, reader: Attempts, metrics: readonly string[]): AskedCase {
  const planned = reader.of(entry);
  const attempts = [...planned, ...reasks(entry, reader, planned.length)];
  const resultOn = (metric: string): CaseResult => ({
    now: attempts.map(({ marks }) => plainMark(marks[metric])),
    parts: new Map(
      [...marksByPart(attempts, metric, reader.metrics), ...marksByRule(attempts, metric, reader.metrics)].map(
        ([part, marks]) => [part, marks.map(plainMark)],
      ),
    ),
    due: sourcesOf(metric, reader.metrics).some((source) => reader.isDue(source, entry)),
    passed: passedOn(metric, planned),
  });
  return {
    id: entry.case.id,
    position: entry.position,
    answers: attempts.length,
    hasGoal: entry.case.goal !== undefined,
    results: Object.fromEntries(metrics.map((metric) => [metric, resultOn(metric)])),
  };
}

/** The repeats past the planned ones that have ended. */
function* reasks(entry: Entry, reader: Attempts, planned: number): Generator<Attempt> {
  const last = entry.steps.reduce((most, { repeat }) => Math.max(most, repeat), 0);
  for (let repeat = planned + 1; repeat <= last; repeat++) {
    const attempt = reader.at(entry, repeat);
    if (attempt.pending) return;
    yield attempt;
  }
}

function plainMark(mark: Mark | undefined): Trial["now"][number] {
  if (mark?.status === "ok" && !mark.value.doubt) return rounded(mark.value.value);
  if (mark === undefined || mark.status === "skipped") return "skipped";
  return mark.status === "missing" ? "missing" : "error";
}

function passedOn(metric: string, attempts: readonly Attempt[]): boolean | undefined {
  const verdicts = attempts.flatMap(({ marks: { [metric]: mark } }) => {
    if (mark?.status !== "ok") return [];
    return metric === "pass" ? mark.value.value === 1 : (mark.value.pass ?? []);
  });
  return verdicts.length > 0 ? verdicts.every(Boolean) : undefined;
}
