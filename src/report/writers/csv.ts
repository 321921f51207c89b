import { guardFormula } from "../../io/formula-guard.ts";

/** Null, undefined and a number that is not finite leave the cell empty. */
export type Cell = string | number | boolean | null | undefined;

export interface Grid {
  readonly head: readonly string[];
  /** Read once, a row at a time. */
  readonly rows: Iterable<readonly Cell[]>;
}

/** RFC 4180, a line at a time, after the byte order mark without which Excel misreads UTF-8. */
export function* csvLines({ head, rows }: Grid): Generator<string> {
  yield `\ufeff${lineOf(head)}`;
  for (const row of rows) yield lineOf(row);
}

export function lineOf(cells: readonly Cell[], delimiter = ","): string {
  return `${cells.map(spell).join(delimiter)}\r\n`;
}

function spell(cell: Cell): string {
  if (typeof cell !== "string") return typeof cell === "boolean" || Number.isFinite(cell) ? String(cell) : "";
  // A NUL makes readers take the file for binary, and UTF-8 cannot hold half a surrogate pair.
  const text = guardFormula(cell.replaceAll("\0", "␀").replace(/\p{Cs}/gu, "\ufffd"));
  // Spreadsheets may also split on semicolons and tabs.
  return /[",;|\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
