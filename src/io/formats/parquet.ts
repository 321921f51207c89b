import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { FileRecord } from "../../core/record.ts";
import type { Reading } from "../format.ts";
import { limits, pastLimit } from "../limits.ts";

/** Reads a row group at a time. A record's line is its row, from 1. */
export async function* read({ file }: Reading): AsyncIterable<FileRecord> {
  const refuse = (error: unknown): never => {
    const fix = "download or export it again: it is damaged, cut short, or of another format";
    throw invalid(`cannot be read as Parquet: ${messageOf(error)}`, { file, fix });
  };
  const buffer = await asyncBufferFromFile(file).catch(refuse);
  const metadata = await parquetMetadataAsync(buffer).catch(refuse);
  let line = 0;
  for (const group of metadata.row_groups) {
    if (group.total_byte_size > limits.rowGroup) throw pastLimit("rowGroup", { file });
    const range = { rowStart: line, rowEnd: line + Number(group.num_rows) };
    for (const row of await parquetReadObjects({ file: buffer, metadata, compressors, ...range }).catch(refuse)) {
      const values = objectOf(row);
      yield { values, spelt: values, place: { file, line: ++line } };
    }
  }
}

function objectOf(row: object): JsonObject {
  return Object.fromEntries(Object.entries(row).map(([key, value]) => [key, jsonOf(value)]));
}

function jsonOf(value: unknown): Json {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : Number.isNaN(value) ? null : `${value}`;
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (!(value instanceof Object)) return null;
  return Symbol.iterator in value ? Array.from(value as Iterable<unknown>, jsonOf) : objectOf(value);
}
