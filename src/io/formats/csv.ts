import { invalid } from "../../core/errors.ts";
import type { FileRecord } from "../../core/record.ts";
import { rowSplitter } from "../delimited.ts";
import type { Reading } from "../format.ts";
import { findHeader, type Header, isDecoration, type TableRow, tableReader } from "../table.ts";
import { openText } from "../text.ts";

interface CsvLayout {
  readonly delimiter: string;
  readonly header: Header;
  /** The share of the first rows that are as wide as the header. */
  readonly regularity: number;
}

/** A line end never occurs within a line, so it stands for a table of one column. */
const delimiters = [",", ";", "\t", "|", "\n"];
const delimiterNames: Readonly<Record<string, string>> = { comma: ",", semicolon: ";", tab: "\t", "\\t": "\t" };
const sepLine = /^"?sep=(.)"?[,;\t ]*$/i;

export async function* read(reading: Reading): AsyncIterable<FileRecord> {
  const text = await openText(reading.file, reading);
  const opening = await text.opening();
  const declared = sepLine.exec(opening[0] ?? "")?.[1];
  const layout = sniff(declared ? opening.with(0, "") : opening, reading.delimiter || declared, reading);
  if (!layout) return;
  const { delimiter, header } = layout;
  const splitter = rowSplitter(delimiter, reading.file, reading.onProblem);
  const fit = rowFitter(layout, reading);
  const recordOf = tableReader(header, reading);
  let skipsLine = declared !== undefined;
  for await (const lines of text.lines()) {
    for (const line of lines) {
      const row = splitter.push(skipsLine ? "" : line);
      skipsLine = false;
      const fitted = row && (row.line > header.line ? fit(row) : row);
      const record = fitted && recordOf(fitted);
      if (record) yield record;
    }
  }
  splitter.end();
}

/** The delimiter under which the header has the most known names, and then the rows are the most regular. */
function sniff(
  opening: readonly string[],
  given: string | undefined,
  { file, isHeader }: Reading,
): CsvLayout | undefined {
  const layouts = (given ? [delimiterNames[given] ?? given] : delimiters).flatMap((delimiter) => {
    let broken = 0;
    const splitter = rowSplitter(delimiter, file, () => broken++);
    const rows = opening.flatMap((line) => splitter.push(line) ?? []);
    const header = findHeader(rows, isHeader);
    if (!header) return [];
    const body = rows.filter(({ line, cells }) => line > header.line && !isDecoration(cells, header));
    const regular = body.filter(({ cells }) => cells.length === header.cells.length).length;
    return [{ delimiter, header, regularity: (regular + 1) / (body.length + broken + 1) }];
  });
  if (layouts.length === 0 && opening.some((line) => /[\p{L}\p{N}]/u.test(line))) {
    throw invalid("has no header: a quote at its start is never closed", { file, line: 1, fix: "close the quote" });
  }
  const isTable = ({ header, regularity }: CsvLayout): number => Number(header.cells.length > 1 && regularity > 0.5);
  return layouts.sort(
    (a, b) =>
      b.header.known - a.header.known ||
      isTable(b) - isTable(a) ||
      b.regularity - a.regularity ||
      b.header.cells.length - a.header.cells.length,
  )[0];
}

/** Holds each row to the width of the header, since a delimiter typed within a cell shifts all the cells after it. */
function rowFitter(
  { delimiter, header, regularity }: CsvLayout,
  reading: Reading,
): (row: TableRow) => TableRow | undefined {
  const { file, onProblem } = reading;
  const width = header.cells.length;
  const padded = width > 1 && header.cells.slice(1).every((cell) => cell.startsWith(" "));
  const fix = `put in quotes any cell that holds ${JSON.stringify(delimiter)} or a line end, or set \`delimiter\``;
  let warned = false;

  return ({ line, cells }) => {
    const isComment = width > 1 && cells.length < width && /^#\s/.test(cells[0] ?? "");
    if (isComment) return undefined;
    if (cells.length !== width && !isDecoration(cells, header)) {
      const message = `this row has ${cells.length} ${cells.length === 1 ? "cell" : "cells"}, and the header ${width}`;
      if (cells.slice(width).some((cell) => cell.trim() !== "")) {
        onProblem({ severity: "error", file, line, message, fix });
        return undefined;
      }
      // Some programs end every row with a delimiter.
      const isHabit = cells.length > width && regularity <= 0.5;
      if (!warned && !isHabit) onProblem({ severity: "warning", file, line, message, fix });
      warned ||= !isHabit;
    }
    return { line, cells: padded ? cells.map((cell) => cell.trim()) : cells };
  };
}
