import type { Problem } from "../core/errors.ts";
import type { FileRecord } from "../core/record.ts";
import { readText } from "./text.ts";
import { parseYaml } from "./yaml.ts";

export interface RecordSource {
  readonly file: string;
  readonly encoding?: string;
  readonly sheet?: string | number;
  readonly delimiter?: string;
}

export interface RecordOptions {
  notify(message: string): void;
  isHeader?(name: string): boolean;
  onProblem?(problem: Problem): void;
}

export async function* readRecords(
  { file, encoding }: RecordSource,
  { notify }: RecordOptions,
): AsyncIterable<FileRecord> {
  const text = await readText(file, { encoding, notify });
  if (!file.endsWith(".jsonl")) return yield* parseYaml(text, file).recordsAt([]);
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    const values = JSON.parse(line);
    yield { values, spelt: values, place: { file, line: index + 1 } };
  }
}
