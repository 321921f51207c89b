import type { Case } from "./case.ts";
import { fieldOf, knownField } from "./case-field.ts";
import { hashOf } from "./hash.ts";
import { isList, isObject, type Json } from "./json.ts";
import { nameKey } from "./names.ts";
import type { Plan } from "./run.ts";

export const expectedFields = [
  "reference",
  "references",
  "must_include",
  "must_not_include",
  "sources",
  "expect_refusal",
  "criterion",
  "checks",
];

/** What a run's target sees of a case besides its question, and what its scorers read, or those of them that are named. */
export function fieldsRead({ target, scorers }: Plan, named?: readonly string[]): string[] {
  const read = scorers.flatMap(({ name, reads = [] }) => (named?.includes(name) === false ? [] : reads));
  const fields = new Set([...target.fields, ...read].map((name) => knownField(name) ?? name));
  return [...fields].filter((name) => name !== "id" && name !== "input").sort();
}

/** What a case is known by across runs: its question and the fields that are read, however a file spells them. */
export function caseIdentity(testCase: Case, reads: readonly string[]): { hash: string; question: string } {
  const question = plain(testCase.input);
  const values = reads.map((name) => {
    const [value, field] = [plain(fieldOf(testCase, name)), knownField(name)];
    if (field === "category" && typeof value === "string") return nameKey(value);
    return field && isList(value) ? value.toSorted() : value;
  });
  // A target always sees the choices, and their order gives them their letters.
  const choices = testCase.choices ? [plain(testCase.choices)] : [];
  return { hash: hashOf([question, values, ...choices]).slice(0, 12), question: hashOf(question).slice(0, 8) };
}

function plain(value: Json | undefined): Json {
  if (isList(value)) return value.map(plain);
  if (!isObject(value))
    return String(value ?? "")
      .normalize()
      .replaceAll("\r\n", "\n")
      .trim();
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, plain(value[key])]));
}
