import type { JsonObject } from "../../../core/json.ts";
import type { RecordSource } from "../../../core/record.ts";

/** A file of cases that is to be added to, and how it is read. */
export interface Existing extends RecordSource {
  isHeader(name: string): boolean;
  notify(message: string): void;
}

export type Content = string | Uint8Array;

/** Writes cases in one format. */
export interface CaseWriter {
  create(rows: readonly JsonObject[]): Content | Promise<Content>;
  /** The file as it stands, with these rows after its last. */
  extend(existing: Existing, rows: readonly JsonObject[]): Promise<Content>;
}
