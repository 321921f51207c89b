import { StopRun } from "../core/errors.ts";
import type { RunReader, Step } from "../core/run.ts";

/** Counts what steps cost, and stops the run once the amount is reached. Calls under way still finish. */
export function budgetGuard(budget: number, run: RunReader): (step?: Step) => void {
  let spent = spentBy(run);
  return (step) => {
    const cost = step?.usage?.cost;
    if (cost === null) {
      throw new StopRun("a call's cost is unknown, so the budget cannot be kept; resume without --budget");
    }
    if (cost !== undefined) spent += cost;
    if (spent >= budget) {
      throw new StopRun(
        `the budget of $${budget} is reached, with $${Number(spent.toPrecision(3))} spent; resume with a higher --budget`,
      );
    }
  };
}

function spentBy(run: RunReader): number {
  let spent = 0;
  for (const { steps } of run.entries()) for (const { usage } of steps) if (usage?.cost) spent += usage.cost;
  return spent;
}
