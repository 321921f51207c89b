import { fieldOf } from "../core/case-field.ts";
import { textOf } from "../core/json.ts";
import { latestStep, type RunReader } from "../core/run.ts";
import { type Attempt, scoreOf } from "../results/attempts.ts";

/** Each rubric's key, and its name in the Python tool's workbook. */
export const rubricNames = {
  action_requise: "Action Requise",
  delai_legal: "Delai Legal",
  documents_obligatoires: "Documents Obligatoires",
  impact_financier: "Impact Financier",
  consequences_non_conformite: "Consequences Non Conformite",
} as const;

export type Rubric = keyof typeof rubricNames;
export const rubrics = Object.keys(rubricNames) as Rubric[];
export const scale = [0, 100] as const;

/** The name of the preset's judge. */
export const judgeName = "legal";

export function byRubric<T>(value: (rubric: Rubric) => T): Record<Rubric, T> {
  return Object.fromEntries(rubrics.map((rubric) => [rubric, value(rubric)])) as Record<Rubric, T>;
}

/** One case, as a line of `detailed_results.jsonl`. A failed one has null scores and `metadata.error`. */
export interface Result {
  /** The case's rank in the dataset, from 0. */
  readonly sample_idx: number;
  readonly question: string;
  readonly ground_truth: Readonly<Record<Rubric, string>>;
  readonly model_response: string;
  readonly evaluation: {
    readonly score_global: number | null;
    readonly scores: Readonly<Record<Rubric, number | null>>;
    readonly justifications: Readonly<Record<Rubric, string>>;
  };
  readonly metadata: {
    readonly generation_time: number | null;
    readonly evaluation_time: number | null;
    readonly total_time: number | null;
    readonly timestamp?: string;
    readonly error?: string;
    /** The Python tool's results have none of these. */
    readonly run?: string;
    readonly scenario_type?: string;
    readonly format?: number;
    readonly references?: number;
  };
}

/** UTC without its `Z`, which Python reads only from 3.11. */
export const timestampOf = (time: number): string => new Date(time).toISOString().slice(0, -1);

/** Whether a case has come to a verdict or to an error. */
export const isConcluded = ({ marks }: Attempt): boolean => marks[judgeName]?.status !== "pending";

export function resultOf(run: RunReader, attempt: Attempt): Result {
  const { info } = run;
  const { entry, repeat, answered, marks } = attempt;
  const asked = answered && run.detail(answered);
  const judge = info.plan.scorers.find(({ name }) => name === judgeName);
  const judged = judge && latestStep(entry, judge, repeat);
  const times = [answered?.seconds ?? null, judged?.seconds ?? null] as const;
  const total = times.reduce<number>((sum, seconds) => (seconds === null ? sum : sum + seconds), 0);
  const verdict = marks[judgeName];
  return {
    sample_idx: entry.position - 1,
    question: textOf(entry.case.input),
    ground_truth: byRubric((rubric) => textOf(fieldOf(entry.case, rubric) ?? "")),
    model_response: asked?.answer?.text ?? "",
    evaluation: {
      score_global: scoreOf(attempt, judgeName) ?? null,
      scores: byRubric((rubric) => scoreOf(attempt, `${judgeName}.${rubric}`) ?? null),
      justifications: byRubric((rubric) => {
        const mark = marks[`${judgeName}.${rubric}`];
        return (mark?.status === "ok" && mark.value.reason) || "";
      }),
    },
    metadata: {
      generation_time: times[0],
      evaluation_time: times[1],
      total_time: total,
      timestamp: timestampOf(asked?.start === undefined ? Date.parse(info.created) : asked.start + total * 1000),
      error: verdict?.status === "error" ? verdict.message : undefined,
      run: info.id,
      scenario_type: entry.case.category,
      format: scoreOf(attempt, "format"),
      references: scoreOf(attempt, "references"),
    },
  };
}
