import { StopRun } from "../core/errors.ts";
import type { Step } from "../core/run.ts";

/** Counts what steps cost, and stops the run once the amount is reached. Calls under way still finish. */
export function budgetKeeper(budget: number, alreadySpent: number): (step?: Step) => void {
  let spent = alreadySpent;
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
