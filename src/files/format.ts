import { InvalidInput, type Problem } from "../core/errors.ts";
import type { FileRecord } from "../core/record.ts";

export interface RecordSource {
  readonly file: string;
  readonly encoding?: string;
  /** A sheet's name, or its position from 1. */
  readonly sheet?: string | number;
  readonly delimiter?: string;
}

/** One reading of one file: all that the reader of a format is given. */
export interface Reading extends RecordSource {
  notify(message: string): void;
  /** Whether the caller knows a column or a key of this name. */
  isHeader(name: string): boolean;
  /** Takes a problem after which the rest of the file can still be read. */
  onProblem(problem: Problem): void;
}

export type Reader = (reading: Reading) => AsyncIterable<FileRecord>;

/** Hands on the problems of an `InvalidInput`, so that reading can go on. Any other error is thrown again. */
export function report(error: unknown, onProblem: Reading["onProblem"]): void {
  if (!(error instanceof InvalidInput)) throw error;
  for (const problem of error.problems) onProblem(problem);
}
