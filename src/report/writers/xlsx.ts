import { Zip, ZipDeflate } from "fflate";
import { clip } from "../../core/wording.ts";
import { oneLine } from "../screen.ts";
import type { Cell, Grid } from "./csv.ts";
import { columnsOf, escapeText, lettersOf, namespace, styles, worksheet } from "./xlsx-sheet.ts";

export interface Sheet extends Grid {
  readonly name: string;
}

interface Written {
  readonly name: string;
  readonly columns: number;
}

/** Excel's limits. The header takes one row. */
const mostRows = 1_048_575;
const longestName = 31;

const rowsSampled = 200;
const charactersPerPush = 1 << 18;
const schemas = "http://schemas.openxmlformats.org";
const relation = `${schemas}/officeDocument/2006/relationships`;

/**
 * An xlsx file. Rows that a sheet cannot hold go on in "Name (2)". Each row is compressed as it comes, where libraries
 * keep the whole workbook in memory.
 */
export function workbookBytes(sheets: readonly Sheet[], rowsPerSheet = mostRows): Uint8Array {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  const written: Written[] = [];
  for (const { name, head, rows } of sheets) {
    const queue = new RowQueue(rows);
    const columns = columnsOf(head, queue.peek(rowsSampled));
    do {
      written.push({ name: freeName(name, written), columns: head.length });
      addPart(zip, `xl/${sheetPart(written.length - 1)}`, worksheet(columns, queue.take(rowsPerSheet)));
    } while (queue.peek(1).length > 0);
  }
  for (const [path, xml] of Object.entries(frameOf(written))) addPart(zip, path, [xml]);
  zip.end();
  return Buffer.concat(chunks);
}

/** Rows that can be looked at before they are taken. */
class RowQueue {
  readonly #source: Iterator<readonly Cell[]>;
  readonly #ahead: (readonly Cell[])[] = [];

  constructor(rows: Grid["rows"]) {
    this.#source = rows[Symbol.iterator]();
  }

  peek(most: number): readonly (readonly Cell[])[] {
    while (this.#ahead.length < most) {
      const next = this.#source.next();
      if (next.done) break;
      this.#ahead.push(next.value);
    }
    return this.#ahead;
  }

  *take(most: number): Grid["rows"] {
    for (let taken = 0; taken < most && this.peek(1).length > 0; taken++) yield* this.#ahead.splice(0, 1);
  }
}

function addPart(zip: Zip, path: string, pieces: Iterable<string>): void {
  const part = new ZipDeflate(path, { level: 3 });
  zip.add(part);
  let batch = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < charactersPerPush) continue;
    part.push(Buffer.from(batch));
    batch = "";
  }
  part.push(Buffer.from(batch), true);
}

/** A name that Excel accepts and that no other sheet has. */
function freeName(wanted: string, taken: readonly Written[]): string {
  const base = oneLine(wanted.replace(/[\\/?*[\]:]|^'|'$/g, " ")) || "Sheet";
  for (let number = 1; ; number++) {
    const suffix = number > 1 ? ` (${number})` : "";
    const name = clip(base, longestName - suffix.length) + suffix;
    if (!taken.some((other) => other.name.toLowerCase() === name.toLowerCase())) return name;
  }
}

const sheetPart = (index: number): string => `worksheets/sheet${index + 1}.xml`;

/** The parts that make a workbook of the sheets. */
function frameOf(written: readonly Written[]): Record<string, string> {
  const parts = [...written.map((_, index) => ["worksheet", sheetPart(index)]), ["styles", "styles.xml"]];
  const links = (targets: readonly string[][]): string =>
    `<Relationships xmlns="${schemas}/package/2006/relationships">${targets
      .map(([kind, path], index) => `<Relationship Id="rId${index + 1}" Type="${relation}/${kind}" Target="${path}"/>`)
      .join("")}</Relationships>`;
  const types = [...parts, ["sheet.main", "workbook.xml"]].map(
    ([kind, path]) =>
      `<Override PartName="/xl/${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`,
  );
  const sheets = written.map(
    ({ name }, at) => `<sheet name="${escapeText(name)}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`,
  );
  // Excel keeps a sheet's filter, and the rows to print on every page, under these names.
  const ranges = written.map(({ name, columns }, at) => {
    const range = (role: string, attributes: string, cells: string): string =>
      `<definedName name="_xlnm.${role}" localSheetId="${at}"${attributes}>'${escapeText(name.replaceAll("'", "''"))}'!${cells}</definedName>`;
    return (
      range("_FilterDatabase", ' hidden="1"', `$A$1:$${lettersOf(columns - 1)}$1`) + range("Print_Titles", "", "$1:$1")
    );
  });
  return {
    "xl/styles.xml": styles,
    "xl/workbook.xml": `<workbook xmlns="${namespace}" xmlns:r="${relation}"><bookViews><workbookView/></bookViews><sheets>${sheets.join("")}</sheets><definedNames>${ranges.join("")}</definedNames></workbook>`,
    "xl/_rels/workbook.xml.rels": links(parts),
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "[Content_Types].xml": `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${types.join("")}</Types>`,
  };
}
