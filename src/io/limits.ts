import { type InvalidInput, invalid, type Place } from "../core/errors.ts";
import { grouped } from "../core/wording.ts";

const megabyte = 2 ** 20;

/** What bounds the time and memory that one file can take. docs/files.md states each. */
export const limits = {
  /** Characters in one case, answer or row. */
  record: 16 * megabyte,
  /** Bytes in a file that is read whole, and in the unpacked text of a workbook or a Word document. */
  file: 256 * megabyte,
  /** Values in a file that is read whole, or cells in a workbook. */
  values: 3_000_000,
  /** Characters in YAML, whose parser takes up to 40 bytes for each. */
  yaml: 32 * megabyte,
  /** Words, marks and spaces in YAML, whose parser keeps an object for each. */
  yamlTokens: 3_000_000,
  /** Characters that the aliases of one YAML file stand for. */
  aliased: 64 * megabyte,
  /** Unpacked bytes in one row group of a Parquet file. */
  rowGroup: 1024 * megabyte,
  /** Characters in a required or forbidden phrase, which may be compared at every place in a text. */
  phrase: 5000,
  nesting: 100,
  columns: 1000,
} as const;

const size = (amount: number): string => `${amount / megabyte} MB`;
const streamed = "save cases as JSON Lines or CSV, which may be of any length";

const refusals: Readonly<Record<keyof typeof limits, (limit: number) => [message: string, fix: string]>> = {
  record: (limit) => [`this entry is over the limit of ${size(limit)}`, "shorten it, or look for a missing line end"],
  file: (limit) => [`its content is over the limit of ${size(limit)}`, `split it, or ${streamed}`],
  values: (limit) => [`holds more than the limit of ${grouped(limit)} values`, streamed],
  yaml: (limit) => [`is over the limit of ${size(limit)} for YAML`, streamed],
  yamlTokens: (limit) => [`holds more than the limit of ${grouped(limit)} YAML tokens`, streamed],
  aliased: (limit) => [`its aliases expand past the limit of ${size(limit)}`, "use fewer aliases within aliases"],
  rowGroup: (limit) => [`a row group is over the limit of ${size(limit)}`, "write the file with smaller row groups"],
  phrase: (limit) => [`has a phrase over the limit of ${grouped(limit)} characters`, "keep the few words that matter"],
  nesting: (limit) => [`is nested deeper than the limit of ${limit} levels`, "look for brackets that are never closed"],
  columns: (limit) => [
    `has more than the limit of ${grouped(limit)} columns`,
    "delete the columns that are not needed",
  ],
};

export function pastLimit(limit: keyof typeof limits, place?: Place): InvalidInput {
  const [message, fix] = refusals[limit](limits[limit]);
  return invalid(message, { ...place, fix });
}
