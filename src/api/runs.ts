import type { Figure } from "../analysis/figure.ts";
import { type Summary, summarise } from "../analysis/summary.ts";
import { readWhole } from "../store/digest.ts";
import { isBeingWritten } from "../store/lock.ts";
import { RunFile } from "../store/run-file.ts";
import { Store } from "../store/store.ts";
import type { StoreOptions, SuiteOptions } from "./options.ts";

/** A run in one line. */
export interface RunListing
  extends Pick<Summary, "run" | "suite" | "status" | "cases" | "repeats" | "created" | "headline"> {
  readonly file: string;
  /** `running` while a process writes it; `unfinished` when it can be resumed. */
  readonly state: "finished" | "running" | "unfinished";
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
    const { run, suite, status, cases, repeats, created, headline, metrics, answers, usage, stopped } =
      readWhole<Summary>(file) ?? summarise(file);
    const state = isBeingWritten(file.file) ? "running" : stopped ? "unfinished" : "finished";
    const figure = (headline !== null && metrics[headline]) || null;
    listings.push({
      run,
      suite,
      status,
      state,
      cases,
      repeats,
      created,
      headline,
      figure,
      errors: answers.errors,
      cost: usage.cost,
      file: file.file,
    });
  }
  return listings;
}

/** Opens a run, by its id, `latest` or its file's path, for the length of `read`. */
export async function withRun<T>(
  run: string,
  { store }: StoreOptions,
  read: (file: RunFile) => T | Promise<T>,
): Promise<T> {
  const file = RunFile.open(new Store(store).find(run));
  try {
    return await read(file);
  } finally {
    file.close();
  }
}
