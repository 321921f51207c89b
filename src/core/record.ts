import type { Place } from "./errors.ts";
import type { JsonObject } from "./json.ts";

/** One row or entry of a user's file, whatever its format. */
export interface FileRecord {
  readonly values: JsonObject;
  /** The same values with each number as the file spells it (`007`, `27.0`), for fields that are text. */
  readonly spelt: JsonObject;
  /** Set for a table's row, where a list or a boolean is written as text in a cell. */
  readonly cells?: boolean;
  readonly place: Place;
}
