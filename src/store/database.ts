import { createRequire } from "node:module";
import type Libsql from "libsql";

// Importing a CommonJS package first compiles a WebAssembly lexer to find its exports, which takes longer than the package.
const Connection: typeof Libsql = createRequire(import.meta.url)("libsql");

/** libsql aborts the process on a boolean and cuts text at a NUL, so only numbers and JSON are ever bound. */
type Value = number | string;

/** A statement is prepared for each number of rows up to this one. */
export const rowsAtOnce = 32;

/** The little of SQLite that the store needs. */
export class Database {
  /** What a pragma calls the file. */
  readonly name: "main" | "attached";
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement>();

  /** libsql holds its own file open until every statement is collected. A reader attaches it, so as to let go at once. */
  constructor(file: string, { readOnly = false, patienceMs = 5000 } = {}) {
    this.name = readOnly ? "attached" : "main";
    this.#connection = new Connection(readOnly ? ":memory:" : file);
    this.exec(`pragma busy_timeout = ${patienceMs}`);
    if (readOnly) this.exec(`attach '${file.replaceAll("'", "''")}' as attached; pragma query_only = on`);
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  run(sql: string, ...values: Value[]): void {
    this.#prepared(sql, false).run(values);
  }

  /** Completes a statement such as `insert into steps`. A call into libsql costs more than a row does. */
  insert(into: string, rows: readonly (readonly Value[])[]): void {
    for (let from = 0; from < rows.length; from += rowsAtOnce) {
      const some = rows.slice(from, from + rowsAtOnce);
      const row = `(${some[0]?.map(() => "?")})`;
      this.run(`${into} values ${row}${`,${row}`.repeat(some.length - 1)}`, ...some.flat());
    }
  }

  /** The first column of the first row. Lists are read as one JSON text: libsql's cursors hold memory until collected. */
  value(sql: string, ...values: Value[]): unknown {
    return (this.#prepared(sql, true).get(values) as unknown[] | undefined)?.[0];
  }

  json<T>(sql: string, ...values: Value[]): T | undefined {
    const text = this.value(sql, ...values);
    return typeof text === "string" ? (JSON.parse(text) as T) : undefined;
  }

  /** Runs housekeeping that may fail without harm, and says whether it worked. */
  attempt(sql: string): boolean {
    try {
      this.exec(sql);
      return true;
    } catch {
      return false;
    }
  }

  /** The same, tried again for about a second. */
  insist(sql: string): void {
    const neverWoken = new Int32Array(new SharedArrayBuffer(4));
    for (let tries = 1; !this.attempt(sql) && tries < 200; tries++) Atomics.wait(neverWoken, 0, 0, 5);
  }

  close(): void {
    if (this.name === "attached") this.attempt("detach attached");
    this.#statements.clear();
    this.#connection.close();
  }

  #prepared(sql: string, reads: boolean): Libsql.Statement {
    let statement = this.#statements.get(sql);
    if (statement === undefined) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, reads ? statement.raw() : statement);
    }
    return statement;
  }
}
