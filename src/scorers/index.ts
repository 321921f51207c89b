import { checks } from "./checks.ts";
import { moduleScorer } from "./function.ts";
import { retrieval } from "./retrieval.ts";

export { functionScorer, type ScorerDefinition, type ScorerFunction } from "./function.ts";

/** Every scorer that a suite can name. */
export const scorerKinds = {
  checks,
  retrieval,
  module: moduleScorer,
};
