import { extname } from "node:path";
import { invalid } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { RecordSource } from "../../core/record.ts";

/** A file of cases that is to be added to, and how it is read. */
export interface Existing extends RecordSource {
  isHeader(name: string): boolean;
  notify(message: string): void;
}

export type Content = string | Uint8Array;

/** Writes cases in one format. */
export interface CaseWriter {
  create(rows: readonly JsonObject[]): Content;
  /** The file as it stands, with these rows after its last. */
  extend(existing: Existing, rows: readonly JsonObject[]): Promise<Content>;
}

const writers: Readonly<Record<string, () => Promise<CaseWriter>>> = {
  ".jsonl": async () => (await import("./text.ts")).jsonLines,
  ".json": async () => (await import("./text.ts")).json,
  ".yaml": async () => (await import("./text.ts")).yaml,
  ".yml": async () => (await import("./text.ts")).yaml,
  ".csv": async () => (await import("./table.ts")).csv,
  ".xlsx": async () => (await import("./workbook.ts")).xlsx,
};

export function caseWriter(file: string): Promise<CaseWriter> {
  const load = writers[extname(file).toLowerCase()];
  if (load) return load();
  const fix = `end it with one of ${Object.keys(writers).join(", ")}`;
  throw invalid("cannot tell the cases' format from this name", { file, fix });
}
