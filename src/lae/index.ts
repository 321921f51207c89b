import { invalid } from "../core/errors.ts";
import { type EvaluationOptions, evaluate } from "./evaluate.ts";
import { hostNamed, type Mode, modeOf } from "./models.ts";
import type { Surroundings } from "./settings.ts";
import type { EvaluationSummary } from "./summary.ts";
import { generateResponse } from "./trial.ts";

export { InvalidInput } from "../core/errors.ts";
export type { Result } from "./result.ts";
export type { EvaluationOptions, EvaluationSummary };

export interface EvaluatorOptions extends EvaluationOptions {
  /** As `--chat`. */
  readonly useChatEndpoint?: boolean;
  /** As `--strict`. */
  readonly useStrictMode?: boolean;
}

/** `lae-eval run` as a library. Arguments are given by name in an object, or in the Python tool's order. */
export class LesAuditsAffairesEvaluator {
  readonly #mode: Mode;
  readonly #options: EvaluationOptions;

  constructor(first: EvaluatorOptions | boolean = {}, useStrictMode = false) {
    const options = typeof first === "boolean" ? { useChatEndpoint: first, useStrictMode } : first;
    this.#mode = modeOf(options.useChatEndpoint, options.useStrictMode ?? useStrictMode);
    this.#options = options;
  }

  /** Writes the results folder and returns its summary. Failures are counted there; only bad input throws. */
  runEvaluation(first?: EvaluationOptions | number | null, startFrom?: number): Promise<EvaluationSummary> {
    return this.#run(false, first, startFrom);
  }

  /** The same, one call at a time. */
  runEvaluationSync(first?: EvaluationOptions | number | null, startFrom?: number): Promise<EvaluationSummary> {
    return this.#run(true, first, startFrom);
  }

  async #run(sync: boolean, first?: EvaluationOptions | number | null, startFrom?: number): Promise<EvaluationSummary> {
    const given = typeof first === "number" ? { maxSamples: first } : first;
    const options = { ...this.#options, ...(startFrom !== undefined && { startFrom }), ...given };
    return (await evaluate(this.#mode, sync, options)).summary;
  }
}

export interface Client {
  /** Asks with the benchmark's prompt and cleans the answer. Rejects when the call fails. */
  generateResponse(question: string): Promise<string>;
}

/** A hosted model of `openai`, `mistral`, `claude` or `gemini`. */
export function createClient(provider: string, model: string, surroundings: Surroundings = {}): Client {
  const host = hostNamed(provider, "the provider");
  if (!model) throw invalid("no model is named", { fix: `write createClient("${provider}", MODEL)` });
  return { generateResponse: (question) => generateResponse(host, model, question, surroundings) };
}
