import type { Problem } from "../core/errors.ts";
import { unguardFormula } from "./formula-guard.ts";
import { limits, pastLimit } from "./limits.ts";
import type { TableRow } from "./table.ts";

export interface RowSplitter {
  /** Takes the next line, and returns the row that it completes. */
  push(text: string): TableRow | undefined;
  /** Reports a quote that is still open. */
  end(): void;
}

const quoteFix = 'put the whole cell in quotes, and double each quote within it: "the ""best"" plan"';

/**
 * Splits lines into cells as RFC 4180 does, and also reads the quotes that people type, as in `5" disk` or
 * `"Hello" means what?`. csv-parse and papaparse refuse those, or silently swallow the rows after them.
 */
export function rowSplitter(delimiter: string, file: string, onProblem: (problem: Problem) => void): RowSplitter {
  let line = 0;
  let row = { line, cells: [] as string[] };
  let size = 0;
  /** What the earlier lines of a quoted cell held. */
  let open: string | undefined;

  function refuse(message: string): undefined {
    open = undefined;
    onProblem({ severity: "error", file, line: row.line, message, fix: quoteFix });
  }

  function push(text: string): TableRow | undefined {
    line++;
    if (open === undefined) [row, size] = [{ line, cells: [] }, 0];
    size += text.length + 1;
    if (size > limits.record) throw pastLimit("record", { file, line: row.line });
    for (let at = 0, end = 0; at <= text.length; at = end + delimiter.length) {
      const first = skipSpaces(text, at);
      if (open === undefined && text[first] !== '"') {
        end = cellEnd(text, at);
        row.cells.push(text.slice(at, end));
        continue;
      }
      const start = open === undefined ? first + 1 : 0;
      const close = closingQuote(text, start);
      const quoted = (open ?? "") + text.slice(start, close).replaceAll('""', '"');
      if (close === text.length) {
        open = `${quoted}\n`;
        return undefined;
      }
      end = cellEnd(text, close + 1);
      if (skipSpaces(text, close + 1) >= end) row.cells.push(quoted);
      else if (open !== undefined) return refuse("a quote opens on this row and is not closed where its cell ends");
      else if (text[close - 1] === "\\") return refuse('a quote is written as \\", which CSV does not know');
      else row.cells.push(text.slice(at, end));
      open = undefined;
    }
    return { line: row.line, cells: row.cells.map(shown) };
  }

  function cellEnd(text: string, from: number): number {
    const found = text.indexOf(delimiter, from);
    return found < 0 ? text.length : found;
  }

  return {
    push,
    end: () => (open === undefined ? undefined : refuse("a quote opens on this row and is never closed")),
  };
}

/** The text that a spreadsheet shows. Exports write `="007"` to stop Excel from dropping the zeros. */
function shown(cell: string): string {
  return (cell.startsWith("=") ? /^="([^"]*)"$/.exec(cell)?.[1] : undefined) ?? unguardFormula(cell);
}

function skipSpaces(text: string, from: number): number {
  let at = from;
  while (text[at] === " ") at++;
  return at;
}

/** The position of the next quote that is not doubled, or else the length of the text. */
function closingQuote(text: string, from: number): number {
  let at = text.indexOf('"', from);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at < 0 ? text.length : at;
}
