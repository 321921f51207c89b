import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, invalid } from "../core/errors.ts";
import { explainSystemError } from "../io/system-error.ts";
import { Database } from "../store/database.ts";
import { makePrivateFile } from "../store/privacy.ts";

const [patienceMs, pauseMs] = [10_000, 10];

let lastTurn: Promise<unknown> = Promise.resolve();

/** Changes a file while no other viewer does. Those of one process take their turns in order. */
export function withFileLock(file: string, change: () => Promise<void>): Promise<void> {
  async function turn(): Promise<void> {
    const lock = openLock(file);
    try {
      const deadline = performance.now() + patienceMs;
      while (!tryToTake(lock)) {
        if (performance.now() > deadline) {
          throw invalid("another viewer is holding this file", { file, fix: "stop it, then try again" });
        }
        await sleep(pauseMs);
      }
      await change();
    } finally {
      lock.attempt("rollback");
      lock.close();
    }
  }
  const done = lastTurn.then(turn, turn);
  lastTurn = done;
  return done;
}

/**
 * The lock is SQLite's own on an empty file, which the system lifts however its holder dies. That file is never removed:
 * a process that had it open would then lock one file while the next process locks another.
 */
function openLock(file: string): Database {
  try {
    makePrivateFile(`${file}.lock`);
  } catch (error) {
    throw explainSystemError(error, "written", file);
  }
  return new Database(`${file}.lock`, { patienceMs: 0 });
}

function tryToTake(lock: Database): boolean {
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
    return true;
  } catch (error) {
    if (codeOf(error) === "SQLITE_BUSY") return false;
    throw error;
  }
}
