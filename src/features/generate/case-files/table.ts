import { knownField } from "../../../core/case-field.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { nameKey } from "../../../core/names.ts";
import { rowSplitter } from "../../../io/delimited.ts";
import { findHeader, type Header, type TableRow } from "../../../io/table.ts";
import { readText } from "../../../io/text.ts";
import { type Cell, csvLine, csvLines } from "../../../report/writers/csv.ts";
import type { CaseWriter, Existing } from "./writer.ts";

export interface CaseGrid {
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** The rows under the columns that a table has, and then under as many more as they need. */
export function tableOf(rows: readonly JsonObject[], columns: readonly string[] = []): CaseGrid {
  const names = [...new Set(rows.flatMap(Object.keys))].filter((name) => rows.some((row) => row[name] !== undefined));
  const held = columns.map((column) => column.trim());
  const head = [...held, ...names.filter((name) => !held.includes(name))];
  return { head, rows: rows.map((row) => head.map((name) => cellOf(row[name]))) };
}

/** A list is written as JSON, which no spreadsheet takes for a date or a number, and whose items may hold `;`. */
function cellOf(value: Json | undefined): Cell {
  return Array.isArray(value) ? `[${value.map((item) => JSON.stringify(item)).join(", ")}]` : (value as Cell);
}

/** A table's columns: those of its header, and the nameless ones that a longer row fills. */
function columnsIn({ cells, line }: Header, rows: readonly TableRow[]): string[] {
  const filled = (row: TableRow): number => (row.line < line ? 0 : row.cells.findLastIndex((cell) => cell !== "") + 1);
  const width = rows.reduce((widest, row) => Math.max(widest, filled(row)), cells.length);
  return Array.from({ length: width }, (_, at) => cells[at] ?? "");
}

/** The rows to add to a table that exists, and how many columns it had. */
export function tableAfter(
  header: Header,
  rows: readonly TableRow[],
  added: readonly JsonObject[],
): CaseGrid & { had: number } {
  const columns = columnsIn(header, rows);
  // A blank template has no case that would have shown the drafts its names for the fields.
  const isTemplate = rows.every(({ line, cells }) => line <= header.line || cells.join("").trim() === "");
  const ownName = (name: string): string =>
    columns.find((column) => fieldKey(column) === fieldKey(name))?.trim() ?? name;
  const renamed = (row: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [ownName(name), value]));
  return { ...tableOf(isTemplate ? added.map(renamed) : added, columns), had: columns.length };
}

const fieldKey = (name: string): string => knownField(name) ?? nameKey(name);

export const csv: CaseWriter = {
  create: (rows) => [...csvLines(tableOf(rows))].join(""),

  async extend(existing, added) {
    const { delimiter, rows, header } = layoutOf(await readText(existing.file, existing), existing);
    if (!header) return csv.create(added);
    const table = tableAfter(header, rows, added);
    const widened = ({ line, cells }: TableRow): readonly Cell[] => {
      if (line === header.line) return table.head;
      return line > header.line && cells.length >= header.cells.length ? table.head.map((_, at) => cells[at]) : cells;
    };
    return `\ufeff${[...rows.map(widened), ...table.rows].map((cells) => csvLine(cells, delimiter)).join("")}`;
  },
};

/** The file's rows under its own delimiter, which a French spreadsheet makes a semicolon. */
function layoutOf(
  text: string,
  { file, isHeader }: Existing,
): { delimiter: string; rows: TableRow[]; header?: Header } {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  const layouts = [",", ";", "\t", "|"].map((delimiter) => {
    const splitter = rowSplitter(delimiter, file, () => undefined);
    const rows = lines.flatMap((line) => splitter.push(line) ?? []);
    return { delimiter, rows, header: findHeader(rows, isHeader) };
  });
  return layouts.reduce((best, other) => ((other.header?.known ?? 0) > (best.header?.known ?? 0) ? other : best));
}
