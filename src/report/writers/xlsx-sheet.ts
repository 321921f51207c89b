import { looksLikeFormula } from "../../io/formula-guard.ts";
import { widthOf } from "../screen.ts";
import type { Cell } from "./csv.ts";

export const namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

/** Excel's limit, in UTF-16 units. */
const longestCell = 32_767;
const cutMark = "… [cut]";
const widths = { least: 7, most: 56, filterButton: 2, margin: 4 };
const line = { points: 15, most: 8 };

const left = '<alignment horizontal="left" indent="1" vertical="top" wrapText="1"/>';
/** The indent keeps a header clear of its filter button. */
const right = '<alignment horizontal="right" indent="2" vertical="top"/>';
const body = 'fontId="0" fillId="0" borderId="1"';
const header = 'numFmtId="0" fontId="1" fillId="2" borderId="0" applyFont="1" applyFill="1"';

/** The attributes and the alignment of each look that a cell can have. */
const looks = {
  default: ['numFmtId="0" fontId="0" fillId="0" borderId="0"', ""],
  text: [`numFmtId="0" ${body}`, left],
  /** Text is never computed on opening. This keeps it so when someone edits the cell. */
  literal: [`numFmtId="0" ${body} quotePrefix="1"`, left],
  whole: [`numFmtId="0" ${body}`, right],
  decimal: [`numFmtId="164" ${body} applyNumberFormat="1"`, right],
  textHeader: [header, left],
  numberHeader: [header, right],
};
const lookNames = Object.keys(looks);

const font = (extra: string): string => `<font>${extra}<name val="Calibri"/><family val="2"/></font>`;
const cellFormats = Object.values(looks).map(
  ([attributes, alignment]) => `<xf ${attributes} xfId="0" applyAlignment="1">${alignment}</xf>`,
);

export const styles = `<styleSheet xmlns="${namespace}">
<numFmts count="1"><numFmt numFmtId="164" formatCode="0.000"/></numFmts>
<fonts count="2">${font('<sz val="11"/>')}${font('<b/><sz val="11"/><color rgb="FFFFFFFF"/>')}</fonts>
<fills count="3"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FF1E293B"/></patternFill></fill></fills>
<borders count="2"><border/><border><bottom style="thin"><color rgb="FFE2E8F0"/></bottom></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="${cellFormats.length}">${cellFormats.join("")}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

export interface Column {
  readonly name: string;
  /** In characters. */
  readonly width: number;
  /** A column with any fraction shows three decimals throughout. */
  readonly kind: "text" | "whole" | "decimal";
}

/** Fits each column to its name and to a sample of the rows. */
export function columnsOf(head: readonly string[], sample: readonly (readonly Cell[])[]): Column[] {
  return head.map((name, index) => {
    const cells = sample.map((row) => row[index]);
    const decimal = cells.some((cell) => Number.isFinite(cell) && !Number.isInteger(cell));
    const shown = cells.map((cell) => (decimal && typeof cell === "number" ? cell.toFixed(3) : String(cell ?? "")));
    const widest = Math.max(widths.least, widthOf(name) + widths.filterButton, ...shown.flatMap(lineWidths));
    const kind = decimal ? "decimal" : cells.some(Number.isFinite) ? "whole" : "text";
    return { name, width: Math.min(widest, widths.most) + widths.margin, kind };
  });
}

/** A worksheet's XML, a row at a time. */
export function* worksheet(columns: readonly Column[], rows: Iterable<readonly Cell[]>): Generator<string> {
  const pane = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  const sizes = columns.map(
    ({ width }, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`,
  );
  yield `<worksheet xmlns="${namespace}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>`;
  yield `<sheetViews><sheetView workbookViewId="0">${pane}</sheetView></sheetViews>`;
  yield `<cols>${sizes.join("")}</cols><sheetData>`;
  const names = columns.map(({ name }) => name);
  let number = 1;
  yield rowXml(columns, names, number);
  for (const row of rows) yield rowXml(columns, row, ++number);
  yield `</sheetData><autoFilter ref="A1:${lettersOf(columns.length - 1)}1"/>`;
  yield '<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>';
}

function rowXml(columns: readonly Column[], cells: readonly Cell[], number: number): string {
  let lines = 1;
  const xml = columns.map(({ width, kind }, index) => {
    const cell = cells[index];
    const heading = number === 1 && (kind === "text" ? "textHeader" : "numberHeader");
    const open = (look: keyof typeof looks): string =>
      `<c r="${lettersOf(index)}${number}" s="${lookNames.indexOf(heading || look)}"`;
    if (typeof cell === "boolean") return `${open("text")} t="b"><v>${Number(cell)}</v></c>`;
    if (Number.isFinite(cell)) return `${open(kind === "decimal" ? kind : "whole")}><v>${cell}</v></c>`;
    if (typeof cell !== "string" || cell === "") return `${open("text")}/>`;
    lines = Math.max(lines, linesOf(cell, width - widths.margin));
    const text = `<is><t xml:space="preserve">${escapeText(cut(cell))}</t></is>`;
    return `${open(looksLikeFormula(cell) ? "literal" : "text")} t="inlineStr">${text}</c>`;
  });
  // Left to the spreadsheet, one long answer would make a row as tall as the screen.
  const height = Math.min(lines, line.most) * line.points + 3;
  return `<row r="${number}" ht="${height}" customHeight="1">${xml.join("")}</row>`;
}

function lineWidths(text: string): number[] {
  return text
    .slice(0, widths.most * line.most)
    .split("\n")
    .map(widthOf);
}

function linesOf(text: string, width: number): number {
  return lineWidths(text).reduce((sum, length) => sum + Math.max(1, Math.ceil(length / width)), 0);
}

function cut(text: string): string {
  if (text.length <= longestCell) return text;
  return text.slice(0, longestCell - cutMark.length).replace(/\p{Cs}$/u, "") + cutMark;
}

/** What XML cannot hold is written `_xHHHH_`, and so is the underscore of a text that looks so (ECMA-376, 22.9.2.19). */
export function escapeText(text: string): string {
  const entities: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const coded = (unit: string): string => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/\p{Cs}/gu, "\ufffd")
    .replace(/[&<>"\ufffe\uffff]|[^\P{Cc}\n\t]|_(?=x[\dA-Fa-f]{4})/gu, (found) => entities[found] ?? coded(found));
}

export function lettersOf(index: number): string {
  return (index < 26 ? "" : lettersOf(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}
