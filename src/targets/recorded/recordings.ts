import { describePlace, InvalidInput, invalid, type Place, type Problem, problemsOf } from "../../core/errors.ts";
import { isObject, type Json, type JsonObject, textOf } from "../../core/json.ts";
import { nameKey } from "../../core/names.ts";
import type { FileRecord } from "../../core/record.ts";
import { isBlank, listOf, numberOf } from "../../text/cells.ts";
import { Spool } from "./spool.ts";

/** Names that a column may have, as `nameKey` gives them, besides its own. */
const aliases = new Map(Object.entries({ reponse: "answer", latence: "latency", erreur: "error" }));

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

export function keyOf(id: string, repeat?: number): string {
  return `${repeat ?? ""}:${id.normalize("NFC")}`;
}

export async function readRecordings(
  records: AsyncIterable<FileRecord>,
  file: string,
): Promise<Map<string, Recording>> {
  const recordings = new Map<string, Recording>();
  const problems: Problem[] = [];
  const spool = new Spool();
  const columns = new Set<string>();
  for await (const record of records) {
    for (const name of Object.keys(record.values)) columns.add(name);
    try {
      const recording = read(record, spool);
      const { id, repeat } = recording;
      const earlier = recordings.get(keyOf(id, repeat));
      if (earlier) {
        const fix = "keep one, or number them in a repeat column";
        throw invalid(`already has an answer at ${describePlace(earlier.place)}`, { id, fix });
      }
      recordings.set(keyOf(id, repeat), recording);
    } catch (error) {
      problems.push(...problemsOf(error).map((problem) => ({ ...record.place, ...problem })));
    }
  }
  if (columns.size > 0 && ![...columns].some((name) => ["answer", "error"].includes(columnOf(name)))) {
    const message = `has no "answer" column; it has: ${[...columns].join(", ")}`;
    problems.push({ severity: "error", file, message, fix: 'name the column of answers "answer"' });
  }
  if (problems.length > 0) throw new InvalidInput(problems);
  return recordings;
}

function read(record: FileRecord, spool: Spool): Recording {
  const values = byColumn(record.values);
  const spelt = byColumn(record.spelt);
  if (isBlank(spelt.id)) {
    throw invalid("this answer has no id", {
      fix: `give it its case's id; it has: ${Object.keys(record.values).join(", ")}`,
    });
  }
  const id = textOf(spelt.id).trim();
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
  const reply = {
    ...values,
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

function byColumn(values: JsonObject): JsonObject {
  // Where two columns claim one name, the one that is spelt exactly so wins.
  return { ...Object.fromEntries(Object.entries(values).map(([name, value]) => [columnOf(name), value])), ...values };
}

function columnOf(name: string): string {
  const key = nameKey(name);
  return aliases.get(key) ?? key;
}
