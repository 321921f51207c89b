import type { Json } from "../core/json.ts";
import type { RunFile } from "./run-file.ts";

const select = (table: string, key: string, path: string): string =>
  `select json_group_object(cast(${key} as text), data -> '${path}') from ${table} where ${key} in (select value from json_each(?))`;

const selectInputs = select("cases", "position", "$.case.input");
const selectAnswers = select("details", "step", "$.answer.text");

/** The inputs of many cases by position, without the cost of reading the rest of them. */
export function readInputs(run: RunFile, positions: readonly number[]): Record<number, Json> {
  return run.read(selectInputs, JSON.stringify(positions)) ?? {};
}

/** The texts of many answers by step, without the cost of reading their sources and spans. */
export function readAnswers(run: RunFile, steps: readonly number[]): Record<number, string> {
  return run.read(selectAnswers, JSON.stringify(steps)) ?? {};
}

/** The hash of every case by its id. */
export function readHashes(run: RunFile): Map<string, string> {
  const pairs = "select json_group_array(json_array(data -> '$.case.id', data -> '$.hash')) from cases";
  return new Map(run.read<[string, string][]>(pairs));
}
