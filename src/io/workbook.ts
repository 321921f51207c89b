import { posix } from "node:path";
import { invalid } from "../core/errors.ts";
import { builtInFormat, spellNumber } from "./cell-number.ts";
import { limits, pastLimit } from "./limits.ts";
import { type OfficeFile, openOfficeFile, type XmlAttributes } from "./office.ts";
import type { TableRow } from "./table.ts";

/** Read here because read-excel-file turns `007` into 7 and `7%` into 0.07, and drops merged cells. */
export interface Sheet {
  readonly name: string;
  readonly hidden: boolean;
  /** Its path in the archive. */
  readonly part: string;
  /** The rows that hold something, with every cell as text. */
  rows(): TableRow[];
}

interface Workbook {
  readonly file: string;
  readonly archive: OfficeFile;
  readonly strings: readonly string[];
  /** The number format of each cell style. */
  readonly formats: readonly string[];
  readonly epoch: 1900 | 1904;
  /** What its sheets have taken so far, against the limits. */
  readonly spent: { values: number; characters: number };
}

/** The sheets of an xlsx file. Libraries of a fair size drop merged cells and number formats, which carry meaning. */
export async function readWorkbook(file: string): Promise<Sheet[]> {
  const archive = await openOfficeFile(file, "xlsx");
  const elements = (part: string, wanted: string): XmlAttributes[] => {
    const found: XmlAttributes[] = [];
    archive.visit(part, { open: (name, attributes) => name === wanted && found.push(attributes) });
    return found;
  };
  const main = archive.parts.find((part) => /^xl\/workbook\d*\.xml$/.test(part));
  if (!main) throw invalid("is a zip archive, but not an xlsx workbook", { file, fix: "save it as xlsx or as CSV" });
  const links = elements(`xl/_rels/${posix.basename(main)}.rels`, "Relationship");
  const partOf = (isWanted: (link: XmlAttributes) => boolean | undefined): string =>
    posix.resolve("/xl", links.find(isWanted)?.Target ?? "").slice(1);
  const workbook: Workbook = {
    file,
    archive,
    strings: sharedStrings(
      archive,
      partOf(({ Type }) => Type?.endsWith("/sharedStrings")),
      file,
    ),
    formats: numberFormats(
      archive,
      partOf(({ Type }) => Type?.endsWith("/styles")),
    ),
    epoch: /^(1|true)$/.test(elements(main, "workbookPr")[0]?.date1904 ?? "") ? 1904 : 1900,
    spent: { values: 0, characters: 0 },
  };
  return elements(main, "sheet").map((sheet) => {
    const link = Object.entries(sheet).find(([key]) => key.endsWith(":id"))?.[1];
    const part = partOf(({ Id }) => Id === link);
    return {
      name: sheet.name ?? "",
      hidden: /hidden/i.test(sheet.state ?? ""),
      part,
      rows: () => rowsOf(workbook, part),
    };
  });
}

/** Whether text at this path is a cell's own, and not the reading that Japanese Excel stores beside each kanji. */
function isCellText(path: readonly string[]): boolean {
  return path.at(-1) === "t" && path.at(-2) !== "rPh";
}

function unescapeText(text: string): string {
  return text
    .replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\r?\n|\r/g, "\n");
}

function sharedStrings(archive: OfficeFile, part: string, file: string): string[] {
  const strings: string[] = [];
  let current = "";
  archive.visit(part, {
    text(text, path) {
      if (isCellText(path)) current += text;
    },
    close(name) {
      if (name !== "si") return;
      if (strings.push(unescapeText(current)) > limits.values) throw pastLimit("values", { file });
      current = "";
    },
  });
  return strings;
}

function numberFormats(archive: OfficeFile, part: string): string[] {
  const custom = new Map<string | undefined, string | undefined>();
  const formats: string[] = [];
  let list = "";
  archive.visit(part, {
    open(name, { numFmtId, formatCode }) {
      if (/^(numFmts|cellStyleXfs|cellXfs|dxfs)$/.test(name)) list = name;
      if (name === "numFmt" && list === "numFmts") custom.set(numFmtId, formatCode?.slice(0, 255));
      if (name === "xf" && list === "cellXfs") formats.push(custom.get(numFmtId) ?? builtInFormat(Number(numFmtId)));
    },
  });
  return formats;
}

function rowsOf(workbook: Workbook, part: string): TableRow[] {
  const { file, spent } = workbook;
  const rows = new Map<number, string[]>();
  let [line, column] = [0, 0];
  let cell = { attributes: {} as XmlAttributes, content: "", formula: false };

  function put(cells: string[], at: number, text: string): void {
    if (at >= limits.columns) throw pastLimit("columns", { file, line });
    spent.values += Math.max(1, at + 1 - cells.length);
    spent.characters += text.length;
    if (text.length > limits.record) throw pastLimit("record", { file, line });
    if (spent.values > limits.values) throw pastLimit("values", { file });
    if (spent.characters > limits.file) throw pastLimit("file", { file });
    while (cells.length < at) cells.push("");
    cells[at] = text;
  }

  /** A cell merged over several rows, such as a category, belongs to each of them. */
  function spread(range: string): void {
    const [from, to] = range.split(":").map(addressOf);
    const text = from && rows.get(from.line)?.[from.column];
    if (!from || !to || !text) return;
    for (let below = from.line + 1; below <= to.line; below++) {
      const cells = rows.get(below);
      if (!cells || cells[from.column]) return;
      put(cells, from.column, text);
    }
  }

  workbook.archive.visit(part, {
    open(name, attributes) {
      if (name === "row") [line, column] = [Number(attributes.r) || line + 1, -1];
      else if (name === "f") cell.formula = true;
      else if (name === "mergeCell") spread(attributes.ref ?? "");
      else if (name === "c") {
        column = addressOf(attributes.r ?? "")?.column ?? column + 1;
        cell = { attributes, content: "", formula: false };
      }
    },
    text(text, path) {
      if (path.at(-1) === "v" || isCellText(path)) cell.content += text;
    },
    close(name) {
      if (name !== "c") return;
      // A library that writes a formula does not compute it. Excel itself shows this mark for a missing value.
      const uncomputed = cell.formula && cell.content === "" && cell.attributes.t !== "str";
      const text = uncomputed ? "#N/A" : textOf(cell.content, cell.attributes, workbook);
      if (text === "") return;
      const cells = rows.get(line) ?? [];
      rows.set(line, cells);
      put(cells, column, text);
    },
  });
  return [...rows].map(([line, cells]) => ({ line, cells }));
}

function textOf(content: string, { t: type = "n", s: style = "0" }: XmlAttributes, workbook: Workbook): string {
  if (content === "") return "";
  if (type === "s") return workbook.strings[Number(content)] ?? "#REF!";
  if (type === "b") return `${content === "1" || content === "true"}`;
  if (type !== "n" || !Number.isFinite(Number(content)) || /^\d{16,}$/.test(content)) return unescapeText(content);
  return spellNumber(Number(content), workbook.formats[Number(style)] ?? "General", workbook.epoch);
}

export function addressOf(reference: string): { column: number; line: number } | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  if (letters === undefined) return undefined;
  return {
    column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
    line: Number(digits),
  };
}
