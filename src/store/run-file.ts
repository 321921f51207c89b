import type { Json } from "../core/json.ts";
import type { Entry, RunCase, RunInfo, RunReader, Step, StepDetail, StoredStep, UnendedCall } from "../core/run.ts";
import type { Database } from "./database.ts";
import { type StoredDetail, unpacked } from "./detail.ts";
import { formatOf, openDatabase, unreadable } from "./format.ts";

const casesPerRead = 100;

const selectEntries = `
  select '[' || group_concat('[' || data || ',[' || coalesce((
    select group_concat('[' || id || ',' || steps.data || ']') from steps where steps.position = page.position
  ), '') || ']]') || ']'
  from (select position, data from cases where position >= ? order by position limit ?) as page`;

/** Version 0.1 named the sources of a run's answers in words. */
function upgraded(info: RunInfo & { readonly plan: { readonly rescored?: string } }): RunInfo {
  const { rescored, ...plan } = info.plan;
  return rescored === undefined ? info : { ...info, plan: { ...plan, answersFrom: rescored.split(" and ") } };
}

/** A run, open for reading. Another process may be writing it. */
export class RunFile implements RunReader {
  readonly file: string;
  info: RunInfo;
  readonly database: Database;

  protected constructor(file: string, database: Database, info?: RunInfo) {
    this.file = file;
    this.database = database;
    this.info = info ?? upgraded(this.read("select data from run") as RunInfo);
  }

  static open(file: string): RunFile {
    return new RunFile(file, openDatabase(file, true));
  }

  *entries(): Generator<Entry> {
    for (let from = 0; ; ) {
      const page = this.#page(from, casesPerRead);
      yield* page;
      const last = page[casesPerRead - 1];
      if (last === undefined) return;
      from = last.position + 1;
    }
  }

  entry(position: number): Entry | undefined {
    return this.#page(position, 1).find((entry) => entry.position === position);
  }

  /** The cases that have one of these questions. */
  entriesAsking(inputs: readonly Json[]): Entry[] {
    const isWanted = "data ->> '$.case.input' in (select value from json_each(?))";
    const positions = this.read<number[]>(
      `select json_group_array(position) from cases where ${isWanted}`,
      JSON.stringify(inputs),
    );
    return positions?.flatMap((position) => this.#page(position, 1)) ?? [];
  }

  detail({ id }: Pick<StoredStep, "id">): StepDetail {
    return unpacked(this.read<StoredDetail>("select data from details where step = ?", id) ?? { spans: [] });
  }

  unendedCalls(): UnendedCall[] {
    if (formatOf(this.database) < 2) return [];
    return (
      this.read("select json_group_array(json_remove(data, '$.value', '$.seals', '$.spans', '$.line')) from calls") ??
      []
    );
  }

  step(id: number): Step | undefined {
    return this.read<Step>("select data from steps where id = ?", id);
  }

  close(): void {
    this.database.close();
  }

  #page(from: number, size: number): Entry[] {
    const rows = this.read<[RunCase, [number, Step][]][]>(selectEntries, from, size) ?? [];
    const stored = ([id, step]: [number, Step]): StoredStep => Object.assign(step, { id });
    // SQLite promises no order within group_concat.
    return rows
      .map(([runCase, steps]) => Object.assign(runCase, { steps: steps.map(stored).sort((a, b) => a.id - b.id) }))
      .sort((a, b) => a.position - b.position);
  }

  /** The JSON that a query gives. A damaged file is the user's to replace, and no fault of ours. */
  read<T>(sql: string, ...values: (number | string)[]): T | undefined {
    try {
      return this.database.json<T>(sql, ...values);
    } catch (error) {
      throw unreadable(this.file, error);
    }
  }
}
