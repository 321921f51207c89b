import type { Blob } from "node:buffer";
import type { Stream } from "node:stream";
import writeExcelFile, { type CellObject, type Feature } from "write-excel-file/node";
import { getCellAddress } from "write-excel-file/utility";
import { looksLikeFormula } from "../../io/formula-guard.ts";
import { widthOf } from "../screen.ts";
import type { Cell, CellGrid } from "./csv.ts";

export interface NamedGrid extends CellGrid {
  readonly name: string;
}

interface ColumnLayout {
  /** In characters. */
  readonly width: number;
  /** A column with any fraction shows three decimals throughout. */
  readonly kind: "text" | "whole" | "decimal";
}

/** Excel's limits. The header takes one row, and a cell is measured in UTF-16 units. */
const mostRows = 1_048_575;
const longestCell = 32_767;
const cutMark = "… [cut]";

const rowsSampled = 200;
const widths = { least: 7, most: 56, filterButton: 2, margin: 4 };
const line = { points: 15, most: 8 };

const left = { align: "left", indent: 1, alignVertical: "top", wrap: true } as const;
/** The indent keeps a header clear of its filter button. */
const right = { align: "right", indent: 2, alignVertical: "top" } as const;
const header = { fontWeight: "bold", textColor: "#FFFFFF", backgroundColor: "#1E293B" } as const;

/** An xlsx file. Rows that a sheet cannot hold go on in "Name (2)". */
export function workbookBytes(grids: readonly NamedGrid[], rowsPerSheet = mostRows): Promise<Uint8Array> {
  const sheets = grids.flatMap(({ name, head, rows }) => {
    const all = [...rows];
    const columns = layOut(head, all.slice(0, rowsSampled));
    const top = columns.map(({ kind }, at) => ({
      ...textCell(head[at] ?? ""),
      ...(kind !== "text" && right),
      ...header,
    }));
    return Array.from({ length: Math.max(1, Math.ceil(all.length / rowsPerSheet)) }, (_, part) => ({
      sheet: part === 0 ? name : `${name} (${part + 1})`,
      data: [top, ...all.slice(part * rowsPerSheet, (part + 1) * rowsPerSheet).map((row) => styledRow(row, columns))],
      columns: columns.map(({ width }) => ({ width })),
      stickyRowsCount: 1,
      orientation: "landscape" as const,
    }));
  });
  return writeExcelFile(sheets, { fontFamily: "Calibri", fontSize: 11, features: [headerFilters] }).toBuffer();
}

/** The library has no option for filters. */
const headerFilters: Feature<Stream | Buffer | Blob> = {
  files: {
    transform: {
      "xl/worksheets/sheet{id}.xml": {
        transform: (xml, { columns = [] }) =>
          xml.replace("</sheetData>", `$&<autoFilter ref="A1:${getCellAddress(0, columns.length - 1)}"/>`),
      },
    },
  },
};

/** Fits each column to its name and to a sample of the rows. */
function layOut(head: readonly string[], sample: readonly (readonly Cell[])[]): ColumnLayout[] {
  return head.map((name, index) => {
    const cells = sample.map((row) => row[index]);
    const decimal = cells.some((cell) => Number.isFinite(cell) && !Number.isInteger(cell));
    const shown = cells.map((cell) => (decimal && typeof cell === "number" ? cell.toFixed(3) : String(cell ?? "")));
    const widest = Math.max(widths.least, widthOf(name) + widths.filterButton, ...shown.flatMap(lineWidths));
    const kind = decimal ? "decimal" : cells.some(Number.isFinite) ? "whole" : "text";
    return { width: Math.min(widest, widths.most) + widths.margin, kind };
  });
}

function styledRow(row: readonly Cell[], columns: readonly ColumnLayout[]): (CellObject | null)[] {
  return columns.map(({ width, kind }, index) => {
    const value = row[index];
    if (typeof value === "boolean") return { value, ...left };
    if (typeof value === "number" && Number.isFinite(value)) {
      return { value, format: kind === "decimal" ? "0.000" : undefined, ...right };
    }
    if (typeof value !== "string" || value === "") return null;
    // Left to the spreadsheet, one long answer would make a row as tall as the screen.
    return textCell(value, Math.min(lineCount(value, width - widths.margin), line.most) * line.points + 3);
  });
}

/** Text is never computed on opening. The format `@` keeps it so when someone edits the cell. */
function textCell(text: string, height = line.points + 3): CellObject {
  return { value: excelText(cut(text)), format: looksLikeFormula(text) ? "@" : undefined, height, ...left };
}

function lineWidths(text: string): number[] {
  return text
    .slice(0, widths.most * line.most)
    .split("\n")
    .map(widthOf);
}

function lineCount(text: string, width: number): number {
  return lineWidths(text).reduce((sum, length) => sum + Math.max(1, Math.ceil(length / width)), 0);
}

function cut(text: string): string {
  if (text.length <= longestCell) return text;
  return text.slice(0, longestCell - cutMark.length).replace(/\p{Cs}$/u, "") + cutMark;
}

/**
 * Writes as `_xHHHH_` the characters that the library would drop, and the underscore of a text that looks so
 * (ECMA-376, 22.9.2.19).
 */
export function excelText(text: string): string {
  const coded = (unit: string): string => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
  // The library indexes texts in a plain object, where "constructor" would corrupt the file. It then drops the NUL.
  if (text in Object.prototype) return `${text}\0`;
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/\p{Cs}/gu, "\ufffd")
    .replace(/[\ufdd0-\ufdef\ufffd-\uffff]|[^\P{Cc}\n\t]|_(?=x[\dA-Fa-f]{4})/gu, coded);
}
