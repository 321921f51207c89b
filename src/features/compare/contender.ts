import type { RunInfo } from "../../core/run.ts";
import { count } from "../../core/wording.ts";
import { verdictOf } from "../../report/phrases.ts";
import type { ExpenseKind, Expenses } from "../../results/expense.ts";
import type { Status } from "../../results/gate-result.ts";
import type { Estimate, RunColumn } from "../../results/score-columns.ts";
import type { Summary } from "../../results/summary.ts";
import type { ComparedRun } from "./compared-run.ts";
import type { CaseMeans } from "./run-scores.ts";

/** A run while it is being ranked. */
export interface Contender {
  readonly info: RunInfo;
  readonly described: ComparedRun;
  readonly summary: Summary;
  readonly column: RunColumn;
  readonly estimate: Estimate | undefined;
  readonly errors: number;
  readonly unfinished: number;
  readonly expenses: Readonly<Record<ExpenseKind, Expenses>>;
  readonly status: Status;
  readonly reason: string;
}

/** One answer of unknown cost makes the run's unknown. */
export function expensesOf(cases: readonly CaseMeans[]): Contender["expenses"] {
  const costs = cases.map(({ cost }) => cost);
  return { cost: costs.every((cost) => cost !== null) ? costs : [], latency: cases.map(({ seconds }) => seconds) };
}

/** Gates that held on some of the cases say nothing of the others. */
export function statusOf(summary: Summary, lacking: number): Pick<Contender, "status" | "reason"> {
  const { status, selection } = summary;
  if (status === "passed" && lacking > 0) {
    return { status: "inconclusive", reason: `it lacks ${count(lacking, "case")} that another run has` };
  }
  return { status: selection.shard ? "inconclusive" : status, reason: verdictOf(summary) };
}
