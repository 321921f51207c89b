import type { JsonObject } from "../../core/json.ts";
import type { StoreOptions, SuiteOptions } from "../../engine/options.ts";
import { summarise } from "../../gates/summarise.ts";
import type { Figure } from "../../results/figure.ts";
import { isGated, type Summary } from "../../results/summary.ts";
import { isBeingWritten } from "../../store/lock.ts";
import { Store } from "../../store/store.ts";

/** A run in one line. */
export interface RunListing
  extends Pick<Summary, "run" | "suite" | "status" | "cases" | "asked" | "repeats" | "created" | "headline"> {
  readonly file: string;
  /** Without a gate, the status `passed` says only that no step failed. */
  readonly gated: boolean;
  /** `running` while a process writes it; `unfinished` when it can be resumed. */
  readonly state: "finished" | "running" | "unfinished";
  /** The ids of the models that its target calls. */
  readonly models: readonly string[];
  /** Its values, for a variant of a matrix. */
  readonly variant?: JsonObject;
  /** The id of the experiment that it is a variant of. */
  readonly experiment?: string;
  /** The headline metric's figure. */
  readonly figure: Figure | null;
  /** How many answers have a failed step. */
  readonly errors: number;
  readonly cost: number | null;
}

/** Lists the runs of a store, newest first. A file that cannot be read is told of in a notice. */
export async function listRuns(
  options: StoreOptions & Pick<SuiteOptions, "onEvent"> & { readonly limit?: number } = {},
): Promise<RunListing[]> {
  const listings: RunListing[] = [];
  for (const file of new Store(options.store).runs(({ message }) => options.onEvent?.({ type: "notice", message }))) {
    if (listings.length === options.limit) break;
    const summary = summarise(file);
    const { run, suite, status, cases, repeats, created, headline, metrics, answers, usage, stopped } = summary;
    const state = isBeingWritten(file.file) ? "running" : stopped ? "unfinished" : "finished";
    const figure = (headline !== null && metrics[headline]) || null;
    const { target, variant, experiment } = file.info.plan;
    listings.push({
      run,
      suite,
      status,
      gated: isGated(summary),
      state,
      cases,
      ...(summary.earlyStop && { asked: summary.asked }),
      repeats,
      created,
      headline,
      figure,
      errors: answers.errors,
      cost: usage.cost,
      file: file.file,
      models: target.models,
      ...(variant && { variant }),
      ...(experiment && { experiment: experiment.id }),
    });
  }
  return listings;
}
