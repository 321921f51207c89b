import { existsSync, rmSync } from "node:fs";
import { codeOf, invalid } from "../core/errors.ts";
import { Database } from "./database.ts";
import { isDenied, makePrivateFile } from "./privacy.ts";

const lockFile = (run: string): string => `${run}.lock`;

/**
 * Claims a run for writing, and returns how to let go. The claim is SQLite's own lock on an empty file beside the
 * run: the system lifts it when the process dies, however it dies, so a lock is never stale.
 */
export function lockRun(file: string): () => void {
  makePrivateFile(lockFile(file));
  const lock = new Database(lockFile(file), { patienceMs: 300 });
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock.close();
    if (codeOf(error) !== "SQLITE_BUSY") throw error;
    throw invalid("another process is writing this run", { file, fix: "wait for it to end, or stop it, then resume" });
  }
  return () => {
    lock.attempt("rollback");
    lock.close();
    rmSync(lockFile(file), { force: true });
  };
}

/** False for another user's run, whose lock cannot be tried. */
export function isBeingWritten(file: string): boolean {
  if (!existsSync(lockFile(file)) || isDenied(lockFile(file))) return false;
  const lock = new Database(lockFile(file), { patienceMs: 0 });
  const free = lock.attempt("pragma schema_version");
  lock.close();
  return !free;
}
