import { keysNamed, usualNames } from "../../core/column-names.ts";
import { describePlace, InvalidInput, invalid, type Place, type Problem, problemsOf } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import { isObject, type Json, type JsonObject, textOf, valueAt } from "../../core/json.ts";
import { nameKey } from "../../core/names.ts";
import type { FileRecord } from "../../core/record.ts";
import type { Question } from "../../core/target.ts";
import { isBlank, listOf, numberOf } from "../../text/cells.ts";
import { Spool } from "./spool.ts";

/** Names that a column may have, as `nameKey` gives them, besides its own. */
const aliases = new Map(Object.entries({ latence: "latency", erreur: "error" }));

/** How pandas, R and Excel write a missing number. */
const unmeasured = /^(nan|#?n\/?a|null|none)$/i;

interface Recording {
  readonly id: string;
  /** Absent when it serves every repeat. */
  readonly repeat?: number;
  readonly seconds: number | null;
  readonly place: Place;
  reply(): JsonObject;
}

/** The column, or nested path, of each field that the suite names. */
type Mapping = Readonly<Partial<Record<string, string>>>;

export interface Recordings {
  find(question: Question, repeat: number): Recording | undefined;
  /** Why the file cannot say which of its answers is to this question. */
  faults(question: Question): string[];
}

const keyOf = (id: string, repeat?: number): string => `${repeat ?? ""}:${id.normalize("NFC")}`;

export async function readRecordings(
  records: AsyncIterable<FileRecord>,
  { file, fields = {} }: { readonly file: string; readonly fields?: Mapping },
  notify: (message: string) => void,
): Promise<Recordings> {
  const byId = new Map<string, Recording>();
  const byValue = new Map<string, Recording[]>();
  const problems: Problem[] = [];
  const withoutId: Problem[] = [];
  const spool = new Spool();
  const columns = new Set<string>();
  const unmet = new Map(Object.entries(fields));
  let row = 0;
  let hasAnswers = false;
  for await (const written of records) {
    const names = Object.keys(written.values);
    for (const name of names) columns.add(name);
    const [values, spelt] = [byColumn(written.values, fields), byColumn(written.spelt, fields)];
    for (const name of unmet.keys()) if (values[name] !== undefined) unmet.delete(name);
    hasAnswers ||= values.answer !== undefined || values.error !== undefined;
    row++;
    try {
      const id = isBlank(spelt.id) ? undefined : textOf(spelt.id).trim();
      const recording = read({ ...written, values, spelt }, id ?? String(row), spool);
      if (id === undefined) {
        const fix = `give it its case's id; it has: ${names.join(", ")}`;
        withoutId.push({ severity: "error", ...written.place, message: "this answer has no id", fix });
        const keys = Object.values(written.values).flatMap((value) =>
          value === values.answer ? [] : valueKeys(value),
        );
        for (const key of new Set(keys)) byValue.get(key)?.push(recording) ?? byValue.set(key, [recording]);
        continue;
      }
      const earlier = byId.get(keyOf(id, recording.repeat));
      if (earlier) {
        const fix = "keep one, or number them in a repeat column";
        throw invalid(`already has an answer at ${describePlace(earlier.place)}`, { id, fix });
      }
      byId.set(keyOf(id, recording.repeat), recording);
    } catch (error) {
      problems.push(...problemsOf(error).map((problem) => ({ ...written.place, ...problem })));
    }
  }
  const has = `it has: ${[...columns].join(", ")}`;
  for (const [name, path] of unmet) {
    problems.push({ severity: "error", file, message: `has no "${path}", which fields gives for ${name}`, fix: has });
  }
  const mapping = (column: string): string => `recorded: { file: …, fields: { answer: ${column} } }`;
  if (columns.size > 0 && !hasAnswers && !unmet.has("answer")) {
    const fix = `name the column of answers "answer", or give it in the suite: ${mapping("COLUMN")}`;
    problems.push({ severity: "error", file, message: `has no "answer" column; ${has}`, fix });
  }
  const isByQuestion = byId.size === 0 && byValue.size > 0;
  if (!isByQuestion) problems.push(...withoutId);
  if (problems.length > 0) throw new InvalidInput(problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)));
  const [chosen, rival] = fields.answer ? [] : keysNamed([...columns], usualNames.answer);
  if (rival)
    notify(`${file}: the answers are read from "${chosen}". If they are in "${rival}", write ${mapping(rival)}`);
  if (isByQuestion) return byQuestion(byValue, file);
  return { find: ({ id }, repeat) => byId.get(keyOf(id, repeat)) ?? byId.get(keyOf(id)), faults: () => [] };
}

/** Without ids, a case's row is the one that holds its question, or among several, the one that has its number. */
function byQuestion(byValue: ReadonlyMap<string, readonly Recording[]>, file: string): Recordings {
  const rowsOf = ({ id, input }: Question): readonly Recording[] => {
    const rows = byValue.get(valueKey(input)) ?? [];
    const isShared = new Set(rows.map(({ repeat }) => repeat)).size < rows.length;
    return isShared ? rows.filter((row) => row.id === id) : rows;
  };
  return {
    find(question, repeat) {
      const rows = rowsOf(question);
      return rows.find((row) => row.repeat === repeat) ?? rows.find((row) => row.repeat === undefined);
    },
    faults(question) {
      if (rowsOf(question).length > 0) return [];
      const rows = byValue.has(valueKey(question.input)) ? "several rows hold" : "no row holds";
      return [
        `${file} has no id column, and ${rows} this question; add one, or name it: recorded: { file: …, fields: { id: COLUMN } }`,
      ];
    },
  };
}

const valueKey = (value: Json): string => hashOf(textOf(value).trim().normalize("NFC"));

/** A question may be a whole column, or nested in one. */
function valueKeys(value: Json | undefined): string[] {
  if (isBlank(value)) return [];
  return [valueKey(value), ...(typeof value === "object" ? Object.values(value).flatMap(valueKeys) : [])];
}

function read(record: FileRecord, id: string, spool: Spool): Recording {
  const { values, spelt } = record;
  const repeat = numberOf(values.repeat);
  if (!isBlank(values.repeat) && !(repeat !== undefined && Number.isInteger(repeat) && repeat >= 1)) {
    throw invalid(`has the repeat ${textOf(values.repeat)}`, { id, fix: "repeats are whole numbers, from 1" });
  }
  const seconds = numberOf(values.latency) ?? null;
  if (!isBlank(values.latency) && !unmeasured.test(textOf(values.latency)) && (seconds === null || seconds < 0)) {
    throw invalid(`has the latency ${textOf(values.latency)}`, { id, fix: "write a number of seconds, or nothing" });
  }
  const list = (value: Json | undefined): Json | undefined =>
    value === undefined || isObject(value) || (value === null && !record.cells) ? value : listOf(value, record.cells);
  const [retrieved] = keysNamed(Object.keys(values), usualNames.passages);
  const passages = retrieved === undefined || "sources" in values ? undefined : passagesIn(values[retrieved]);
  const reply = {
    ...values,
    ...(passages && { sources: passages }),
    // A number is scored as the file spells it. An empty cell is an empty answer, and a null is none.
    ...(typeof values.answer === "number" && { answer: spelt.answer }),
    ...(values.answer === null && { answer: record.cells ? "" : null }),
    ...("sources" in values && { sources: list(idsOf(values.sources, spelt.sources)) }),
    ...("citations" in values && { citations: list(idsOf(values.citations, spelt.citations)) }),
  };
  return { id, repeat, seconds, place: record.place, reply: spool.put(reply) };
}

/** Bare ids keep their spelling (`007`); objects keep their numbers, such as a score. */
function idsOf(value: Json | undefined, spelt: Json | undefined): Json | undefined {
  return Array.isArray(value) && value.some(isObject) ? value : spelt;
}

/** Retrieved texts, which are no ids. In a cell, only brackets make several, since prose has semicolons and lines. */
function passagesIn(value: Json | undefined): Json[] | undefined {
  if (isBlank(value)) return undefined;
  const items = listOf(value, typeof value === "string" && /^\s*\[\s*["'].*\]\s*$/s.test(value));
  return items.map((item) => (typeof item === "string" ? { text: item } : item));
}

function byColumn(values: JsonObject, fields: Mapping): JsonObject {
  const keys = Object.keys(values);
  const [answer] = keys.includes("answer") ? [] : keysNamed(keys, usualNames.answer);
  const at = (path = ""): Json | undefined =>
    valueAt(values, keys.includes(path) ? path : (keys.find((key) => nameKey(key) === nameKey(path)) ?? path));
  // Where two columns claim one name, the one that is spelt exactly so wins.
  return {
    ...Object.fromEntries(Object.entries(values).map(([name, value]) => [columnOf(name), value])),
    ...values,
    ...(answer !== undefined && { answer: values[answer] }),
    ...Object.fromEntries(Object.entries(fields).map(([name, path]) => [name, at(path)])),
  };
}

function columnOf(name: string): string {
  const key = nameKey(name);
  return aliases.get(key) ?? key;
}
