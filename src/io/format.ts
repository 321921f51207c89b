import type { Problem } from "../core/errors.ts";
import type { FileRecord, RecordSource } from "../core/record.ts";

/** One reading of one file: all that the reader of a format is given. */
export interface Reading extends RecordSource {
  notify(message: string): void;
  /** Whether the caller knows a column or a key of this name. */
  isHeader(name: string): boolean;
  /** Takes a problem after which the rest of the file can still be read. */
  onProblem(problem: Problem): void;
}

export type Reader = (reading: Reading) => AsyncIterable<FileRecord>;
