import { type Case, type CheckName, checkNames } from "../core/case.ts";
import type { FieldName } from "../core/case-field.ts";
import { invalid, problemsOf } from "../core/errors.ts";
import { isList, isObject, type Json, textOf } from "../core/json.ts";
import { nameKey, suggest } from "../core/names.ts";
import type { FileRecord } from "../core/record.ts";
import { clip } from "../core/wording.ts";
import { limits, pastLimit } from "../io/limits.ts";
import { booleanOf, isBlank, isDash, listOf } from "../text/cells.ts";
import { expectedIdOf } from "../text/source.ts";
import type { Column, Fault, Layout } from "./columns.ts";

const checksByName = new Map<string, CheckName>([
  ...checkNames.map((name) => [name, name] as const),
  ["contient", "contains"],
  ["interdit", "forbidden"],
  ["refus", "refusal"],
]);

const listingComma = /[、，]|,(?!\d)|(?<!\d),/;

/** What the cases of a set share while they are read. */
export interface Naming {
  /** The id of a case that has none. */
  readonly row: number;
  category(written: string): string;
}

interface Converted {
  readonly case: Case;
  readonly faults: readonly Fault[];
  /** What was read in one way and may have been meant in another, by column. */
  readonly doubts: readonly (Fault & { readonly column: string })[];
}

/** The case that a record holds. A field that cannot be read is left out, with a fault; a missing input is `null`. */
export function caseOf(record: FileRecord, layout: Layout, naming: Naming): Converted {
  const faults: Fault[] = [];
  const doubts: Converted["doubts"][number][] = [];
  const attempt = <T>(column: Column, work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      faults.push(...problemsOf(error).map(({ message, fix }) => ({ message: `"${column.path}" ${message}`, fix })));
      return undefined;
    }
  };
  const read = <T>(field: FieldName, parse: (spelt: Json, column: Column) => T): T | undefined => {
    const column = layout.known[field];
    const spelt = column?.read(record.spelt);
    if (!column || isBlank(spelt) || (record.cells && isDash(spelt))) return undefined;
    return attempt(column, () => parse(spelt, column));
  };
  const list = (field: FieldName, parse: (item: Json) => string): string[] =>
    read(field, (spelt, { path }) => {
      const items = listOf(spelt, record.cells).map(parse);
      const whole = typeof spelt === "string" ? spelt.trim() : "";
      if (record.cells && items[0] === whole && listingComma.test(whole)) doubts.push(commaDoubt(path, whole));
      return items;
    }) ?? [];
  const checksIn = (item: Json, column: Column): CheckName[] =>
    wordsOf(item).flatMap((word) => attempt(column, () => checkOf(word)) ?? []);

  const id = read("id", lineOf) ?? String(naming.row);
  const input = read("input", (spelt, column) => (isHollow(spelt) ? null : valueIn(record, column))) ?? null;
  const reference = read("reference", (spelt, column) => textOf(isScalar(spelt) ? spelt : valueIn(record, column)));
  const category = read("category", (spelt) => naming.category(lineOf(spelt)));
  const required = list("must_include", phraseOf);
  const forbidden = list("must_not_include", phraseOf);
  const sources = list("sources", sourceOf);
  const criterion = read("criterion", (spelt) => (isList(spelt) ? spelt.map(textOf).join("\n") : textOf(spelt)));
  const asked = read("checks", (spelt, column) => listOf(spelt, true).flatMap((item) => checksIn(item, column)));
  const refusal = read("expect_refusal", yesOrNo) ?? (asked?.includes("refusal") || undefined);

  const fields = otherFields(record, layout);
  for (const column of layout.mayBeBlank.filter((name) => fields[name] === undefined)) {
    fields[column] = "";
    doubts.push({ column, message: `"${column}" is blank, and is read as empty text`, fix: "fill it in if you can" });
  }

  // An empty list says something only where it switches a check off.
  const switchesOff = required.length > 0 || forbidden.length > 0 || refusal !== undefined;
  const checks = asked && (asked.length > 0 || switchesOff) ? checkNames.filter((name) => asked.includes(name)) : null;
  return {
    faults,
    doubts,
    case: {
      id,
      input,
      ...(reference && { reference }),
      ...(category && { category }),
      must_include: required,
      must_not_include: forbidden,
      sources: sources.length > 1 ? [...new Set(sources)] : sources,
      ...(refusal !== undefined && { expect_refusal: refusal }),
      ...(criterion && { criterion }),
      ...(checks && { checks }),
      fields,
    },
  };
}

function commaDoubt(column: string, cell: string): Converted["doubts"][number] {
  const shown = clip(cell, 80);
  const message = `"${column}" is read as the single item "${shown}", because commas do not separate items`;
  return { column, message, fix: `separate items with | or ; or, if it is one, write ${JSON.stringify([shown])}` };
}

function otherFields(record: FileRecord, { others }: Layout): Record<string, Json> {
  const entries = others.map(([name, column]) => [name, valueIn(record, column)] as const);
  return Object.fromEntries(entries.filter(([, value]) => !isBlank(value)));
}

/** A value of any type. A number stays text where it is a code, such as `007`, or has too many digits to be held. */
function valueIn(record: FileRecord, column: Column): Json {
  const value = column.read(record.values) ?? null;
  if (typeof value !== "number") return value;
  const spelt = column.read(record.spelt) ?? value;
  return record.cells || /^(?:\+|0[\dxo]|-?\d{16})/.test(String(spelt)) ? String(spelt) : value;
}

const isHollow = (value: Json): boolean => value instanceof Object && Object.keys(value).length === 0;
const isScalar = (value: Json): boolean => typeof value !== "object";

function lineOf(value: Json): string {
  if (isScalar(value)) return String(value).trim();
  throw invalid(`holds ${isList(value) ? "a list" : "an object"} where text is expected`, {
    fix: 'write it as text; in YAML, text that holds ": " or starts with "[" needs quotes',
  });
}

function phraseOf(item: Json): string {
  const phrase = lineOf(item);
  if (phrase.length > limits.phrase) throw pastLimit("phrase");
  return phrase;
}

function sourceOf(item: Json): string {
  return (isObject(item) ? expectedIdOf(item) : undefined) ?? lineOf(item);
}

/** No check's name holds a comma or a space, so here these separate too. */
function wordsOf(item: Json): string[] {
  return lineOf(item).match(/[^\s,、;|[\]]+/g) ?? [];
}

function checkOf(word: string): CheckName {
  const check = checksByName.get(word) ?? checksByName.get(nameKey(word));
  if (check) return check;
  throw invalid(`names the unknown check "${word}"`, { fix: suggest(word, checksByName.keys()) });
}

function yesOrNo(value: Json): boolean {
  const answer = booleanOf(value);
  if (answer !== undefined) return answer;
  throw invalid(`is ${JSON.stringify(value).slice(0, 60)}, which is neither yes nor no`, {
    fix: "write true or false (or oui, non, VRAI, FAUX, 1, 0, はい, いいえ)",
  });
}
