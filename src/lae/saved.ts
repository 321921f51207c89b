import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { invalid, type Place } from "../core/errors.ts";
import { isList, isObject, type Json, type JsonObject, valueAt } from "../core/json.ts";
import { explainSystemError } from "../io/system-error.ts";
import { byRubric, type Result, rubrics, scale } from "./result.ts";
import type { Notify } from "./settings.ts";

/** A result that is read only when it is needed, so that memory does not grow with the length of answers. */
export interface Slot {
  readonly question: string;
  readonly failed: boolean;
  load(): Result;
}

/** Results by `sample_idx`. */
export type Slots = Map<number, Slot>;

/** A later result replaces an earlier one, unless it would put a failure in the place of a score. */
export function place(slots: Slots, index: number, slot: Slot): void {
  if (!slot.failed || slots.get(index)?.failed !== false) slots.set(index, slot);
}

export function* inOrder(slots: Slots): Generator<Result> {
  for (const [, slot] of [...slots].sort(([a], [b]) => a - b)) yield slot.load();
}

/** Reads `evaluation_results.json` or `detailed_results.jsonl`, ours or the Python tool's. */
export async function readSaved(file: string, notify: Notify): Promise<{ slots: Slots; summary?: JsonObject }> {
  const slots: Slots = new Map();
  const add = (value: Json | undefined, where: Place, again = (): Json | undefined => value): void => {
    const { sample_idx, question, evaluation } = resultIn(value, where);
    place(slots, sample_idx, {
      question,
      failed: evaluation.score_global === null,
      load: () => resultIn(again(), where),
    });
  };
  if (!/\.jsonl$/i.test(file)) {
    const whole = await readJson(file);
    const [results, summary] = [valueAt(whole, "detailed_results"), valueAt(whole, "summary")];
    if (!isList(results)) throw invalid("holds no detailed_results", { file, fix: wantedFile });
    for (const result of results) add(result, { file });
    return { slots, summary: isObject(summary) ? summary : undefined };
  }
  let line = 0;
  for await (const { text, offset, length } of linesOf(file)) {
    const value = parse(text);
    line++;
    if (value !== undefined) add(value, { file, line }, rereading(file, offset, length));
    else if (text.trim()) notify(`${file}:${line} is not whole JSON, as after a crash, and was left out`);
  }
  return { slots };
}

const wantedFile = "give an evaluation_results.json or a detailed_results.jsonl that `lae-eval run` wrote";

export async function readJson(file: string): Promise<Json> {
  const text = await readFile(file, "utf8").catch((error) => {
    throw explainSystemError(error, "read", file);
  });
  const value = parse(text);
  if (value === undefined) throw invalid("is not valid JSON: it may have been cut short", { file });
  return value;
}

/** Python writes a number that is none as a bare word. */
const textOrNonNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g;

function parse(text: string): Json | undefined {
  const json = /NaN|Infinity/.test(text) ? text.replace(textOrNonNumber, (all, word) => (word ? "null" : all)) : text;
  try {
    return JSON.parse(json.trim());
  } catch {
    return undefined;
  }
}

async function* linesOf(file: string): AsyncGenerator<{ text: string; offset: number; length: number }> {
  let [rest, offset] = [Buffer.alloc(0), 0];
  try {
    for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) {
      rest = Buffer.concat([rest, chunk]);
      for (let length = rest.indexOf("\n"); length >= 0; length = rest.indexOf("\n")) {
        yield { text: rest.toString("utf8", 0, length), offset, length };
        rest = rest.subarray(length + 1);
        offset += length + 1;
      }
    }
  } catch (error) {
    throw explainSystemError(error, "read", file);
  }
  yield { text: rest.toString(), offset, length: rest.length };
}

/** The file is not held open, since Windows could then not replace it. */
function rereading(file: string, offset: number, length: number): () => Json | undefined {
  return () => {
    const [bytes, descriptor] = [Buffer.alloc(length), openSync(file, "r")];
    try {
      readSync(descriptor, bytes, 0, length, offset);
    } finally {
      closeSync(descriptor);
    }
    return parse(bytes.toString());
  };
}

/** Keys that we do not know stay as they are. */
function resultIn(value: Json | undefined, where: Place): Result {
  const index = valueAt(value, "sample_idx");
  if (!isObject(value) || typeof index !== "number" || !Number.isSafeInteger(index) || index < 0)
    throw invalid("holds a result without a sample_idx", { ...where, fix: wantedFile });
  const text = (path: string): string => {
    const found = valueAt(value, path);
    return typeof found === "string" ? found : "";
  };
  const number = (path: string): number | null => {
    const found = valueAt(value, path);
    return typeof found === "number" || (typeof found === "string" && /^[\d.]+$/.test(found)) ? Number(found) : null;
  };
  const result: Result = {
    ...value,
    sample_idx: index,
    question: text("question"),
    ground_truth: byRubric((rubric) => text(`ground_truth.${rubric}`)),
    model_response: text("model_response"),
    evaluation: {
      score_global: number("evaluation.score_global"),
      scores: byRubric((rubric) => number(`evaluation.scores.${rubric}`)),
      justifications: byRubric((rubric) => text(`evaluation.justifications.${rubric}`)),
    },
    metadata: {
      ...(isObject(value.metadata) && value.metadata),
      generation_time: number("metadata.generation_time"),
      evaluation_time: number("metadata.evaluation_time"),
      total_time: number("metadata.total_time"),
    },
  };
  const error = failureOf(result);
  if (error === undefined) return result;
  const evaluation = { ...result.evaluation, score_global: null, scores: byRubric(() => null) };
  return { ...result, evaluation, metadata: { ...result.metadata, error } };
}

/** What the Python tool writes under every rubric when a call or the reading of a verdict fails. */
const failureWords =
  /^(?:[ée]chec\b|failed\b|err(?:eur|or) ?(?::|\.?$))|(?:[ée]valuation|parsing|json) (?:a )?(?:[ée]chou|impossible|failed|error)|err(?:eur|or) .{0,20}(?:[ée]valuation|parsing|json)/i;

function failureOf({ evaluation, metadata, model_response }: Result): string | undefined {
  if (typeof metadata.error === "string") return metadata.error || "the evaluation failed";
  const scores = [evaluation.score_global, ...Object.values(evaluation.scores)];
  if (!scores.every((score) => score !== null && score >= scale[0] && score <= scale[1]))
    return "a score is missing or outside 0 to 100";
  if (metadata.run !== undefined || scores.some((score) => score !== 0)) return undefined;
  if (model_response.startsWith("ERROR:")) return model_response;
  const reason = evaluation.justifications.action_requise;
  if (rubrics.some((key) => evaluation.justifications[key] !== reason)) return undefined;
  if (reason === "") return "five zeros without a justification";
  return failureWords.test(reason) ? reason : undefined;
}
