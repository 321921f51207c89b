import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import writeExcelFile from "write-excel-file/node";
import { readRecords } from "../../src/io/records.ts";
import { folder } from "./command.ts";

const tables = new Map();

/** Node decodes the legacy encodings but does not write them, so each table is the decoder's, turned round. */
function tableOf(encoding) {
  if (tables.has(encoding)) return tables.get(encoding);
  const table = new Map();
  const add = (...bytes) => {
    const text = new TextDecoder(encoding).decode(Uint8Array.from(bytes), { stream: true });
    if (text.length === 1 && text !== "\ufffd" && !table.has(text)) table.set(text, bytes);
  };
  for (let byte = 0; byte < 256; byte++) add(byte);
  if (encoding !== "windows-1252" && encoding !== "macintosh") {
    for (let lead = 0x81; lead < 0xfd; lead++) for (let trail = 0x40; trail < 0xff; trail++) add(lead, trail);
  }
  tables.set(encoding, table);
  return table;
}

export const canHold = (text, encoding) => [...text].every((character) => tableOf(encoding).has(character));

export function encode(text, encoding) {
  if (encoding === "utf-8") return Buffer.from(text);
  if (encoding === "utf-16le") return Buffer.from(text, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  if (!canHold(text, encoding)) throw new Error(`${encoding} cannot hold this text`);
  return Buffer.from([...text].flatMap((character) => tableOf(encoding).get(character)));
}

/** Rows as Excel saves them: quoted only where needed. */
export function csv(rows, delimiter = ",", lineEnd = "\r\n") {
  const quote = (cell) => (cell.includes(delimiter) || /["\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return rows.map((row) => row.map(quote).join(delimiter) + lineEnd).join("");
}

/** A workbook from each sheet's name to its rows. */
export const xlsx = (sheets) =>
  writeExcelFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

export const zip = (parts) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)])));

/** A PDF with one line of text on each page. */
export function pdf(pages) {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + at * 2} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((text, at) => {
      const stream = text ? `BT /F1 12 Tf 72 720 Td (${text}) Tj ET` : "0 0 100 100 re f";
      const resources = "/MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >>";
      return [
        `<< /Type /Page /Parent 2 0 R ${resources} /Contents ${5 + at * 2} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`, "latin1");
}

/** All that reading a file gives: `{ records, values, spelt, lines, notes, problems }`. */
export async function readFileRecords(file, source = {}, options = {}) {
  const [records, notes, problems] = [[], [], []];
  const listeners = { notify: (note) => notes.push(note), onProblem: (problem) => problems.push(problem) };
  for await (const record of readRecords({ file, ...source }, { ...listeners, ...options })) records.push(record);
  const [values, spelt] = ["values", "spelt"].map((side) => records.map((record) => record[side]));
  return { records, values, spelt, lines: records.map(({ place }) => place.line), notes, problems };
}

/** Saves `content` under `name`, and reads it back. */
export const readSaved = (name, content, source, options) =>
  readFileRecords(join(folder({ [name]: content }), name), source, options);
