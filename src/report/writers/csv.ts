import { stringify } from "csv-stringify/sync";
import { guardFormula } from "../../io/formula-guard.ts";

/** Null, undefined and a number that is not finite leave the cell empty. */
export type Cell = string | number | boolean | null | undefined;

export interface CellGrid {
  readonly head: readonly string[];
  /** Read once, a row at a time. */
  readonly rows: Iterable<readonly Cell[]>;
}

/** RFC 4180, a line at a time, after the byte order mark without which Excel misreads UTF-8. */
export function* csvLines({ head, rows }: CellGrid): Generator<string> {
  yield `\ufeff${csvLine(head)}`;
  for (const row of rows) yield csvLine(row);
}

export function csvLine(cells: readonly Cell[], delimiter = ","): string {
  // Spreadsheets may also split on semicolons and tabs, and trim what is not quoted.
  return stringify([cells.map(cellText)], {
    delimiter,
    record_delimiter: "windows",
    quoted_match: /[,;|\t\r\n]|^\s|\s$/,
  });
}

function cellText(cell: Cell): string {
  if (typeof cell !== "string") return typeof cell === "boolean" || Number.isFinite(cell) ? String(cell) : "";
  // A NUL makes readers take the file for binary, and UTF-8 cannot hold half a surrogate pair. The library's
  // `escape_formulas` cannot be undone on reading, since it leaves a text that starts with an apostrophe as it is.
  return guardFormula(cell.replaceAll("\0", "␀").replace(/\p{Cs}/gu, "\ufffd"));
}
