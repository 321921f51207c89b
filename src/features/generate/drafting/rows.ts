import { Columns } from "../../../cases/columns.ts";
import type { ColumnOptions } from "../../../cases/source.ts";
import type { Case } from "../../../core/case.ts";
import { knownField } from "../../../core/case-field.ts";
import { isList, type JsonObject } from "../../../core/json.ts";
import { nameKey } from "../../../core/names.ts";
import type { FileRecord } from "../../../core/record.ts";
import type { Draft } from "./method.ts";

/** The cases that a file holds already. */
export interface Holdings {
  readonly cases: readonly Case[];
  readonly records: readonly FileRecord[];
}

/** Drafts as entries of a file: each with an id that is free, under the column names of that file and of the suite. */
export function rowsOf(drafts: readonly Draft[], { cases, records }: Holdings, options: ColumnOptions): JsonObject[] {
  const nextId = idMaker(cases);
  const columnOf = columnNamer(records, options);
  return drafts.map(({ category, input, evidence, fields, ...expected }) => {
    const quotes = evidence.map(({ source, quote }) => `${source}: ${quote}`).join("\n");
    const row = { id: nextId(category), category, question: input, ...expected, ...fields, evidence: quotes };
    const entries = Object.entries({ ...row, origin: "model", reviewed: false });
    return Object.fromEntries(entries.map(([name, value]) => [columnOf(name), isEmpty(value) ? undefined : value]));
  });
}

const isEmpty = (value: unknown): boolean => value === "" || (isList(value) && value.length === 0);

/** Numbers go on from the highest in use, so that a case that was struck out does not lend its id to another. */
function idMaker(cases: readonly Case[]): (category?: string) => string {
  const last = new Map<string, number>();
  for (const { id } of cases) {
    const [, prefix, number] = /^(.*)-(\d{1,9})$/s.exec(id) ?? [];
    if (prefix !== undefined) last.set(prefix, Math.max(last.get(prefix) ?? 0, Number(number)));
  }
  return (prefix = "case") => {
    const number = (last.get(prefix) ?? 0) + 1;
    last.set(prefix, number);
    return `${prefix}-${String(number).padStart(3, "0")}`;
  };
}

function columnNamer(records: readonly FileRecord[], options: ColumnOptions): (name: string) => string {
  const keyOf = (name: string): string => knownField(name) ?? nameKey(name);
  const names = new Map(Object.entries(options.fields ?? {}).map(([name, path]) => [keyOf(name), path]));
  const columns = new Columns(options);
  for (const { known, others } of new Set(records.map((record) => columns.layoutOf(record)))) {
    for (const [name, { path }] of [...others, ...Object.entries(known)]) names.set(keyOf(name), path);
  }
  return (name) => names.get(keyOf(name)) ?? name;
}
