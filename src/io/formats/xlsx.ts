import { invalid } from "../../core/errors.ts";
import { nameKey, suggest } from "../../core/names.ts";
import type { FileRecord } from "../../core/record.ts";
import type { Reading } from "../format.ts";
import { findHeader, type Header, type TableRow, tableReader } from "../table.ts";
import { readWorkbook, type Sheet } from "../workbook.ts";

interface SheetTable {
  readonly name: string;
  readonly header: Header;
  readonly rows: readonly TableRow[];
}

export async function* read(reading: Reading): AsyncIterable<FileRecord> {
  const sheets = await readWorkbook(reading.file);
  const candidates =
    reading.sheet === undefined ? sheets.filter(({ hidden }) => !hidden) : [namedSheet(sheets, reading)];
  const table = chooseTable(candidates, reading);
  if (!table) return;
  const recordOf = tableReader(table.header, reading);
  for (const row of table.rows) {
    const record = recordOf(row);
    if (record) yield record;
  }
}

function namedSheet(sheets: readonly Sheet[], { file, sheet }: Reading): Sheet {
  const wanted = `${sheet}`;
  const byName =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => nameKey(name) === nameKey(wanted));
  const byPosition = sheets[Number(sheet) - 1];
  const found = typeof sheet === "number" ? (byPosition ?? byName) : (byName ?? byPosition);
  if (found) return found;
  const names = sheets.map(({ name }) => name);
  const fix = typeof sheet === "number" ? `sheets count from 1: ${names.join(", ")}` : suggest(wanted, names);
  throw invalid(`has no sheet ${JSON.stringify(sheet)}`, { file, fix });
}

/** The sheet whose header has the most known names, since a workbook often opens on instructions. */
function chooseTable(sheets: readonly Sheet[], { file, isHeader, notify }: Reading): SheetTable | undefined {
  const tables = sheets.flatMap((sheet) => {
    const rows = sheet.rows();
    const header = findHeader(rows, isHeader);
    return header && rows.at(-1)?.line !== header.line ? [{ name: sheet.name, header, rows }] : [];
  });
  const [best, ...others] = tables.sort((a, b) => b.header.known - a.header.known);
  if (!best || others.length === 0) return best;
  const namesOf = (list: readonly SheetTable[]): string => list.map(({ name }) => `"${name}"`).join(", ");
  const rivals = tables.filter(({ header }) => header.known === best.header.known);
  if (rivals.length > 1) {
    const fix = `choose one in the suite, as in { file: ${file}, sheet: ${JSON.stringify(best.name)} }`;
    throw invalid(`has several sheets that could be the one to read: ${namesOf(rivals)}`, { file, fix });
  }
  notify(`${file}: read the sheet "${best.name}" and left out ${namesOf(others)}; set \`sheet\` to choose another`);
  return best;
}
