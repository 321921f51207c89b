import type { Case } from "./case.ts";
import { fieldOf } from "./case-field.ts";
import { isList, textOf } from "./json.ts";
import { nameKey } from "./names.ts";

/** A choice of cases: every field named must have the value, or one of the values, given. */
export type Where = Readonly<Record<string, string | readonly string[]>>;

/** What a case holds in a field, as text. A list gives each of its items. */
export function valuesOf(testCase: Case, field: string): string[] {
  const value = fieldOf(testCase, field);
  if (value === undefined || value === null) return field === "expect_refusal" ? ["false"] : [];
  return (isList(value) ? value : [value]).map(textOf);
}

export function matcher(where: Where = {}): (testCase: Case) => boolean {
  const wanted = Object.entries(where).map(([field, values]) => ({
    field,
    keys: new Set([values].flat().map(nameKey)),
  }));
  return (testCase) =>
    wanted.every(({ field, keys }) => valuesOf(testCase, field).some((value) => keys.has(nameKey(value))));
}

export function describeWhere(where: Where = {}): string {
  return Object.entries(where)
    .map(([field, values]) => `${field}=${[values].flat().join("|")}`)
    .join(", ");
}
