import type { Problem } from "../core/errors.ts";
import type { FileRecord } from "../core/record.ts";
import type { Reading } from "./format.ts";
import { limits, pastLimit } from "./limits.ts";

export interface TableRow {
  /** The line on which the row starts, or its number in a sheet. */
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Header extends TableRow {
  /** How many of its names the caller knows. */
  readonly known: number;
}

const rowsSearched = 50;
const longestName = 200;
const spreadsheetError = /^#(N\/A|REF!|DIV\/0!|NULL!|NUM!|NOMBRE!|VALUE!|VALEUR!|NAME\?|NOM\?|SPILL!)$/;

const isFilled = (cell: string): boolean => cell.trim() !== "";
const nameOf = (cell: string): string => cell.replace(/[\u200b\ufeff]/g, "").trim();

/** The row with the most known names or, when none is known, the first that is about as wide as the table. */
export function findHeader(rows: readonly TableRow[], isHeader: Reading["isHeader"]): Header | undefined {
  const candidates = rows
    .filter(({ cells }) => cells.some(isFilled))
    .slice(0, rowsSearched)
    .map((row) => {
      const names = row.cells.slice(0, limits.columns).map(nameOf).filter(Boolean);
      const known = new Set(names.filter((name) => name.length <= longestName && isHeader(name))).size;
      return { ...row, known, width: names.length };
    });
  const mostKnown = Math.max(...candidates.map(({ known }) => known));
  const best = candidates.filter(({ known }) => known === mostKnown);
  const widest = Math.max(...best.map(({ width }) => width));
  return best.find(({ width }) => width * 2 > widest);
}

/** Turns each row under a header into a record. It returns nothing for a row that holds no entry, or a bad one. */
export function tableReader(header: TableRow, reading: Reading): (row: TableRow) => FileRecord | undefined {
  const { file, isHeader, onProblem } = reading;
  if (header.cells.length > limits.columns) throw pastLimit("columns", { file, line: header.line });
  const names = columnNames(header, reading);
  const unnamed = new Set<number>();
  let titled = false;

  return ({ line, cells }) => {
    if (line < header.line) titled ||= cells.some(isFilled);
    if (line === header.line && titled) {
      reading.notify(`${file}: the header is on line ${line}, and what stands above it was left out`);
    }
    if (line <= header.line || isDecoration(cells, header)) return undefined;
    const entries: [string, string][] = [];
    for (let column = 0; column < Math.max(names.length, cells.length); column++) {
      const cell = cells[column] ?? "";
      const name = names[column];
      if (name) entries.push([name, cell]);
      else if (isFilled(cell)) {
        const standIn = `column ${column + 1}`;
        entries.push([standIn, cell]);
        // pandas and R write their row numbers in a first column without a name.
        if (column > 0 && !unnamed.has(column)) {
          const message = `${standIn} holds a value but has no name`;
          onProblem({ severity: "warning", file, line, message, fix: "name it in the header" });
        }
        unnamed.add(column);
      }
      if (name && cell.startsWith("#") && spreadsheetError.test(cell) && isHeader(name)) {
        const message = `"${name}" holds the spreadsheet error ${cell}`;
        onProblem({ severity: "error", file, line, message, fix: "repair the formula, or format the cell as text" });
      }
    }
    const values = Object.fromEntries(entries);
    return { values, spelt: values, cells: true, place: { file, line } };
  };
}

/** An empty row, a rule of dashes, the end of a Markdown fence, or the header again, as where two exports were joined. */
export function isDecoration(cells: readonly string[], header: TableRow): boolean {
  if (cells.every((cell) => /^\s*([-=_`]{3,}\s*)?$/.test(cell))) return true;
  return cells.length > 1 && cells.every((cell, column) => nameOf(cell) === nameOf(header.cells[column] ?? ""));
}

/** A repeated name gets a number, so that no cell is lost. */
function columnNames({ cells, line }: TableRow, { file, isHeader, onProblem }: Reading): string[] {
  const names: string[] = [];
  for (const name of cells.map(nameOf)) {
    const first = name === "" ? -1 : names.indexOf(name);
    if (first >= 0) {
      const message = `columns ${first + 1} and ${names.length + 1} are both named "${name}"`;
      const severity: Problem["severity"] = isHeader(name) ? "error" : "warning";
      onProblem({ severity, file, line, message, fix: "rename one of them" });
    }
    names.push(first < 0 ? name : `${name} (column ${names.length + 1})`);
  }
  return names;
}
