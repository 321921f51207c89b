import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { getCellAddress, sanitizeTextContent } from "write-excel-file/utility";
import { nameKey } from "../../../core/names.ts";
import { readBytes } from "../../../io/bytes.ts";
import { findHeader } from "../../../io/table.ts";
import { addressOf, readWorkbook } from "../../../io/workbook.ts";
import type { Cell } from "../../../report/writers/csv.ts";
import { excelText, workbookBytes } from "../../../report/writers/xlsx.ts";
import { tableAfter, tableOf } from "./table.ts";
import type { CaseWriter } from "./writer.ts";

export const xlsx: CaseWriter = {
  create: (rows) => workbookBytes([{ name: "Cases", ...tableOf(rows) }]),

  /**
   * write-excel-file only makes new workbooks, and would lose a reviewer's colours, comments, formulas and other
   * sheets. So the new cells are written into the sheet's XML.
   */
  async extend({ file, sheet, isHeader }, added) {
    const tables = (await readWorkbook(file)).flatMap(({ name, hidden, part, rows: read }, index) => {
      const isMeant = sheet === undefined ? !hidden : nameKey(`${sheet}`) === nameKey(name) || sheet === index + 1;
      const rows = isMeant ? read() : [];
      const header = findHeader(rows, isHeader);
      return header ? { part, rows, header } : [];
    });
    const [found] = tables.sort((a, b) => b.header.known - a.header.known);
    if (!found) return xlsx.create(added);
    const { part, rows, header } = found;
    const table = tableAfter(header, rows, added);
    const last = rows.at(-1)?.line ?? header.line;

    const parts = unzipSync(await readBytes(file));
    const worksheet = new Worksheet(strFromU8(parts[part] as Uint8Array));
    for (const [column, name] of table.head.entries()) {
      if (column >= table.had) worksheet.set(header.line, column, name, worksheet.styleAt(header.line, column - 1));
      const style = last > header.line ? worksheet.styleAt(last, column) : "";
      for (const [index, cells] of table.rows.entries()) worksheet.set(last + 1 + index, column, cells[column], style);
    }
    const corner = getCellAddress(last + table.rows.length - 1, table.head.length - 1);
    return zipSync({ ...parts, [part]: strToU8(worksheet.xml(corner)) });
  },
};

interface SheetRow {
  readonly attributes: string;
  readonly cells: Map<number, string>;
}

const element = (name: string, flags = "gs"): RegExp =>
  new RegExp(String.raw`<(?:\w+:)?${name}\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?${name}>)`, flags);
const attribute = (name: string, xml = ""): string | undefined =>
  new RegExp(String.raw`^[^>]*?\s${name}=["']([^"']*)`).exec(xml)?.[1];

/** A worksheet's XML, in which cells can be set while everything else stays as it was written. */
class Worksheet {
  readonly #xml: string;
  /** Some programs put their elements in a namespace with a prefix. */
  readonly #prefix: string;
  readonly #rows = new Map<number, SheetRow>();

  constructor(xml: string) {
    this.#xml = xml;
    this.#prefix = /<(\w+:)?sheetData/.exec(xml)?.[1] ?? "";
    let line = 0;
    for (const [, attributes = "", content = ""] of element("sheetData").exec(xml)?.[2]?.matchAll(element("row")) ??
      []) {
      line = Number(attribute("r", attributes)) || line + 1;
      const cells = new Map<number, string>();
      let column = -1;
      for (const [cell] of content.matchAll(element("c"))) {
        column = addressOf(attribute("r", cell) ?? "")?.column ?? column + 1;
        cells.set(column, cell);
      }
      this.#rows.set(line, { attributes: attributes.replace(/\s(?:r|spans)=["'][^"']*["']/g, ""), cells });
    }
  }

  styleAt(line: number, column: number): string {
    const style = attribute("s", this.#rows.get(line)?.cells.get(column));
    return style === undefined ? "" : ` s="${style}"`;
  }

  set(line: number, column: number, value: Cell, style: string): void {
    if (value === undefined) return;
    const row = this.#rows.get(line) ?? { attributes: "", cells: new Map() };
    const [type, content] =
      typeof value === "boolean"
        ? ["b", `<v>${Number(value)}</v>`]
        : ["inlineStr", `<is><t xml:space="preserve">${sanitizeTextContent(excelText(String(value)))}</t></is>`];
    const cell = `<c r="${getCellAddress(line - 1, column)}"${style} t="${type}">${content}</c>`;
    row.cells.set(column, cell.replace(/<\/?/g, `$&${this.#prefix}`));
    this.#rows.set(line, row);
  }

  /** The sheet, its extent and its filter reaching to the cell `corner`. */
  xml(corner: string): string {
    const inOrder = <T>(map: ReadonlyMap<number, T>): [number, T][] => [...map].sort(([a], [b]) => a - b);
    const tag = (name: string, attributes: string, content: readonly string[]): string =>
      `<${this.#prefix}${name}${attributes}>${content.join("")}</${this.#prefix}${name}>`;
    const rows = inOrder(this.#rows).map(([line, { attributes, cells }]) => {
      const content = inOrder(cells).map(([, cell]) => cell);
      return tag("row", ` r="${line}"${attributes}`, content);
    });
    return this.#xml
      .replace(/(<(?:\w+:)?(?:dimension|autoFilter) ref="[A-Z]+\d+)[^"]*/g, `$1:${corner}`)
      .replace(element("sheetData", "s"), () => tag("sheetData", "", rows));
  }
}
