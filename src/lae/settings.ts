import { join } from "node:path";
import { InvalidInput, type Problem } from "../core/errors.ts";
import type { Environment } from "../core/resources.ts";
import type { SuiteOptions } from "../engine/options.ts";
import { readEnvFile } from "../io/env.ts";

export type Notify = (message: string) => void;

export type Surroundings = Pick<SuiteOptions, "env" | "onEvent">;

export function notifier({ onEvent }: Surroundings): Notify {
  return (message) => onEvent?.({ type: "notice", message });
}

const logLevels = ["DEBUG", "INFO", "WARN", "WARNING", "ERROR", "CRITICAL"] as const;

/** The Python tool's variables, checked. Those that name models are read in `models.ts`. */
export interface EvaluationSettings {
  /** The variables that have a value. */
  readonly env: Environment;
  readonly modelName: string;
  readonly folder: string;
  readonly maxSamples?: number;
  readonly batchSize: number;
  readonly temperature: number;
  readonly maxTokens: number;
  readonly concurrentRequests: number;
  readonly extractSolutionTags: boolean;
  readonly logLevel: (typeof logLevels)[number];
}

/** Reads the given variables over the working folder's `.env`, and lists every bad value at once. */
export async function readSettings({ env: given = process.env, onEvent }: Surroundings): Promise<EvaluationSettings> {
  const dotEnv = await readEnvFile(".env", { notify: notifier({ onEvent }), env: given });
  // A template's `NAME=` sets nothing, and neither does a secret that CI withholds.
  const env: Environment = Object.fromEntries(
    [...Object.entries(dotEnv), ...Object.entries(given)].flatMap(([name, value]) =>
      value?.trim() ? [[name, value.trim()]] : [],
    ),
  );
  const problems: Problem[] = [];
  function read<T>(name: string, usual: T, wanted: string, parse: (text: string) => T | undefined): T {
    const text = env[name];
    const value = text === undefined ? usual : parse(text);
    if (value !== undefined) return value;
    problems.push({ severity: "error", message: `${name} is "${text}"`, fix: `set it to ${wanted}` });
    return usual;
  }
  const count = (name: string, usual: number): number =>
    read(name, usual, "a whole number from 1", (text) => wholeNumber(text) || undefined);

  const modelName = env.MODEL_NAME ?? (env.EXTERNAL_PROVIDER && env.EXTERNAL_MODEL) ?? "model";
  const { RESULTS_DIR: results = "results" } = env;
  const settings: EvaluationSettings = {
    env,
    modelName,
    folder: results === "results" ? join(results, modelName.replace(/[/\-.:\\<>"|?*\p{Cc}]/gu, "_")) : results,
    maxSamples:
      read("MAX_SAMPLES", 0, "a whole number, or leave it empty for every case", (text) =>
        /^(none|all)$/i.test(text) ? 0 : wholeNumber(text),
      ) || undefined,
    batchSize: count("BATCH_SIZE", 20),
    temperature: read("TEMPERATURE", 0.1, "a number from 0, such as 0.1", (text) =>
      Number.isFinite(Number(text)) && Number(text) >= 0 ? Number(text) : undefined,
    ),
    maxTokens: count("MAX_TOKENS", 32768),
    concurrentRequests: count("CONCURRENT_REQUESTS", 50),
    extractSolutionTags: read("EXTRACT_SOLUTION_TAGS", true, "true or false", (text) =>
      /^(true|yes|on|1)$/i.test(text) ? true : /^(false|no|off|0)$/i.test(text) ? false : undefined,
    ),
    logLevel: read("LOG_LEVEL", "INFO", "DEBUG, INFO, WARNING, ERROR or CRITICAL", (text) =>
      logLevels.find((level) => level === text.toUpperCase()),
    ),
  };
  if (problems.length > 0) throw new InvalidInput(problems);
  return settings;
}

/** Python also reads `32_768`. */
function wholeNumber(text: string): number | undefined {
  return /^\d[\d_]{0,14}$/.test(text) ? Number(text.replaceAll("_", "")) : undefined;
}
