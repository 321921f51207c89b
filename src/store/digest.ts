import { hashOf } from "../core/hash.ts";
import type { RunReader } from "../core/run.ts";
import { version } from "../core/version.ts";
import { RunFile } from "./run-file.ts";
import type { RunJournal } from "./run-journal.ts";

/**
 * A digest is what was worked out from a run, kept in its file so that readers need not work it out again: one `whole`
 * and a line per case. It is disposable, and holds only while the run's stamp is the one that it was written with.
 */
const schema = "create table digest (page integer primary key, stamp text not null, data text not null)";

const linesPerPage = 1000;

/** Raised when summaries or lines gain a field, since two checkouts may have the same version. */
const layout = 3;

/** Changes with every step and call, with what the run says of itself, and with the version of Barème that reads it. */
export function stampOf(run: RunFile): string {
  return hashOf([
    version,
    layout,
    run.database.value("select max(id) from steps"),
    run.unendedCalls().length,
    run.info,
  ]);
}

/** Takes the place of a run's digest. One that cannot be written, on a full disk say, is done without. */
export class DigestWriter<Whole, Line> {
  readonly #run: RunJournal;
  readonly #lines: Line[] = [];
  #pages = 0;
  #intact: boolean;

  constructor(run: RunJournal) {
    this.#run = run;
    this.#intact = run.database.attempt(`drop table if exists digest; ${schema}`);
  }

  add(line: Line): void {
    if (this.#lines.push(line) === linesPerPage) this.#write(++this.#pages, this.#lines.splice(0));
  }

  /** The stamp comes last, so that finding it on one page proves the others to be there. */
  end(whole: Whole): void {
    this.#write(++this.#pages, this.#lines);
    this.#write(0, whole);
    this.#attempt("update digest set stamp = ?", stampOf(this.#run));
  }

  #write(page: number, data: unknown): void {
    this.#attempt("insert into digest values (?, '', ?)", page, JSON.stringify(data));
  }

  #attempt(sql: string, ...values: (number | string)[]): void {
    try {
      if (this.#intact) this.#run.database.run(sql, ...values);
    } catch {
      this.#intact = false;
    }
  }
}

export function readWhole<Whole>(run: RunReader): Whole | undefined {
  return run instanceof RunFile && hasDigest(run) ? readPage(run, 0, stampOf(run)) : undefined;
}

export function readLines<Line>(run: RunReader, count = run.info.cases): Line[] | undefined {
  if (!(run instanceof RunFile && hasDigest(run))) return undefined;
  const stamp = stampOf(run);
  const lines: Line[] = [];
  for (let page = 1; lines.length < count; page++) {
    const more = readPage<Line[]>(run, page, stamp);
    if (more === undefined) return undefined;
    lines.push(...more);
  }
  return lines;
}

function hasDigest({ database }: RunFile): boolean {
  return database.value(`select 1 from ${database.name}.sqlite_master where name = 'digest'`) === 1;
}

function readPage<T>({ database }: RunFile, page: number, stamp: string): T | undefined {
  return database.json<T>("select data from digest where page = ? and stamp = ?", page, stamp);
}
