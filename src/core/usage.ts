import type { Usage } from "./step.ts";

/** A cost is unknown as soon as one of its terms is. */
export function addUsage(sum: Usage | undefined, more: Usage | undefined): Usage | undefined {
  if (sum === undefined || more === undefined) return sum ?? more;
  return {
    inputTokens: sum.inputTokens + more.inputTokens,
    outputTokens: sum.outputTokens + more.outputTokens,
    cost: sum.cost === null || more.cost === null ? null : sum.cost + more.cost,
  };
}
