import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { isObject, type JsonObject, textOf } from "../core/json.ts";
import type { RunReader } from "../core/run.ts";
import { count, some } from "../core/wording.ts";
import { streamBytes } from "../io/bytes.ts";
import { writeAtomically } from "../io/write.ts";
import { type Attempt, Attempts, scoreOf } from "../results/attempts.ts";
import { isConcluded, judgeName, resultOf, rubrics, timestampOf } from "./result.ts";
import { inOrder, place, readJson, readSaved, type Slots } from "./saved.ts";
import type { Notify } from "./settings.ts";
import { type EvaluationSummary, figuresOf, lineOf, type ResultLine } from "./summary.ts";

/** What a run writes at its end. */
export const files = {
  lines: "detailed_results.jsonl",
  results: "evaluation_results.json",
  summary: "evaluation_summary.json",
  table: "evaluation_summary.csv",
} as const;

/** What a summary says of a run besides its figures. */
export type Heading = Pick<EvaluationSummary, "model_name" | "dataset_name" | "configuration">;

export const storeIn = (folder: string): string => join(folder, "runs");

/** The first of these files that a folder holds. */
export function firstIn(folder: string, ...names: string[]): string | undefined {
  return names.map((name) => join(folder, name)).find(existsSync);
}

/** The lines come first, since the Python tool writes the other files only at its end. */
export async function resultsIn(folder: string, notify: Notify): Promise<Slots> {
  const file = firstIn(folder, files.lines, files.results);
  return file === undefined ? new Map() : (await readSaved(file, notify)).slots;
}

export async function summaryIn(folder: string): Promise<JsonObject> {
  const file = firstIn(folder, files.summary);
  const summary = file && (await readJson(file));
  return isObject(summary) ? summary : {};
}

/** Writes a run's results to the folder. A run with an offset adds to what is there, and any other replaces it. */
export async function publish(
  run: RunReader,
  folder: string,
  { model_name, dataset_name, configuration }: Heading,
  notify: Notify,
): Promise<EvaluationSummary> {
  const continues = run.info.plan.selection.offset !== undefined;
  const slots: Slots = continues ? await resultsIn(folder, notify) : new Map();
  const reader = new Attempts(run.info);
  const attempts = Array.from(run.entries(), (entry) => reader.at(entry, 1));
  const concluded = attempts.filter(isConcluded);
  merge(slots, run, concluded, notify);
  const summaryOf = (lines: readonly ResultLine[]): EvaluationSummary => ({
    model_name,
    dataset_name,
    evaluation_timestamp: timestampOf(Date.now()),
    ...figuresOf(lines),
    configuration,
    run: run.info.id,
    stopped: concluded.length < attempts.length ? (run.info.stopped ?? "the run has not finished") : undefined,
  });

  const path = (name: keyof typeof files): string => join(folder, files[name]);
  const hasResults = firstIn(folder, files.lines, files.results) !== undefined;
  if (hasResults && concluded.length < attempts.length && !concluded.some(isScored)) {
    notify(`the run stopped before its first score, so the results in ${folder} are left as they were`);
    return summaryOf(Array.from(inOrder(slots), lineOf));
  }
  if (hasResults) await keepForeignFiles(folder, run.info.id, notify);

  const lines: ResultLine[] = [];
  function* detailed(): Generator<string> {
    for (const result of inOrder(slots)) {
      lines.push(lineOf(result));
      yield `${JSON.stringify(result)}\n`;
    }
  }
  await writeAtomically(path("lines"), detailed());
  const summary = summaryOf(lines);
  await Promise.all([
    writeAtomically(path("results"), wholeResults(summary, path("lines"))),
    writeAtomically(path("summary"), `${JSON.stringify(summary, null, 2)}\n`),
    writeAtomically(path("table"), table(lines)),
  ]);
  return summary;
}

const isScored = (attempt: Attempt): boolean => scoreOf(attempt, judgeName) !== undefined;

function merge(slots: Slots, run: RunReader, attempts: readonly Attempt[], notify: Notify): void {
  const [kept, changed]: [string[], string[]] = [[], []];
  for (const attempt of attempts) {
    const index = attempt.entry.position - 1;
    const question = textOf(attempt.entry.case.input);
    const slot = { question, failed: !isScored(attempt), load: () => resultOf(run, attempt) };
    if ((slots.get(index)?.question ?? question).trim() !== question.trim()) changed.push(String(index));
    place(slots, index, slot);
    if (slots.get(index) !== slot) kept.push(String(index));
  }
  if (kept.length > 0)
    notify(`the earlier score stands for ${count(kept.length, "sample")} that failed: ${some(kept)}`);
  if (changed.length > 0)
    notify(`the folder may mix two datasets: it held another question under sample_idx ${some(changed)}`);
}

/** The Python tool keeps no run file, so its results exist nowhere else. */
async function keepForeignFiles(folder: string, run: string, notify: Notify): Promise<void> {
  // A summary that cannot be read proves nothing of who wrote the folder.
  const isOurs = await summaryIn(folder).then(
    (summary) => summary.run !== undefined,
    () => false,
  );
  const copy = join(storeIn(folder), `before-${run}`);
  if (isOurs) return;
  for (const name of Object.values(files)) {
    const file = firstIn(folder, name);
    if (file && !firstIn(copy, name)) await writeAtomically(join(copy, name), streamBytes(file));
  }
  notify(`the folder's earlier files are kept in ${copy}`);
}

/** The results are copied from their lines, as Latin-1 so that their bytes pass through undecoded. */
async function* wholeResults(summary: EvaluationSummary, lines: string): AsyncGenerator<Uint8Array> {
  const listed = (text: string): Uint8Array => Buffer.from(text.replaceAll("\n", ",\n    "), "latin1");
  yield Buffer.from(`${JSON.stringify({ summary }, null, 2).slice(0, -2)},\n  "detailed_results": [\n    `);
  let last = "";
  for await (const chunk of createReadStream(lines, { encoding: "latin1", highWaterMark: 1 << 19 })) {
    yield listed(last);
    last = chunk;
  }
  yield Buffer.concat([listed(last.slice(0, -1)), Buffer.from("\n  ]\n}\n")]);
}

/** Numbers only, and no byte order mark, which Python's `csv` would read into the first column's name. */
function* table(lines: readonly ResultLine[]): Generator<string> {
  yield `sample_idx,global_score,generation_time,evaluation_time,${rubrics.map((rubric) => `score_${rubric}`)}\n`;
  for (const { sample_idx, global, metadata, scores } of lines) {
    const times = [metadata.generation_time, metadata.evaluation_time];
    yield `${[sample_idx, global, ...times, ...rubrics.map((rubric) => scores[rubric])].join(",")}\n`;
  }
}
