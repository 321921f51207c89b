import type { RunReader } from "../../core/run.ts";
import type { StoreOptions } from "../../engine/options.ts";
import { experimentSteps, type NextStep } from "../../report/next-step.ts";
import { experimentNamed, withExperiment } from "../../store/experiment.ts";
import { isExperimentId, Store } from "../../store/store.ts";
import type { MatrixSummary } from "../run/index.ts";

/** The stored experiment that a name stands for: its id, or `latest` after a matrix. A variant's id means that run. */
export async function readExperiment(name: string, options: StoreOptions): Promise<MatrixSummary | undefined> {
  const store = new Store(options.store);
  const id = name === "latest" || isExperimentId(name) ? experimentNamed(store, name) : undefined;
  if (id === undefined) return undefined;
  const { summariseMatrix } = await import("../run/index.ts");
  const sizeOf = (runs: readonly RunReader[]): number =>
    Math.max(...runs.map(({ info }) => info.plan.experiment?.size ?? 0));
  return withExperiment(store, id, (runs) => summariseMatrix(runs, sizeOf(runs)));
}

/** What to do about an experiment of which a variant has stopped or has errors. */
export function readExperimentSteps(
  { experiment, variants }: MatrixSummary,
  { store }: StoreOptions,
): Promise<NextStep[]> {
  return withExperiment(new Store(store), experiment.id, (runs) => experimentSteps(experiment.id, runs, variants));
}
