import { accessSync, chmodSync, constants, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { codeOf } from "../core/errors.ts";

/** A run, and the files that SQLite keeps beside it. It gives them the run's own permissions. */
export const filesOfRun = (run: string): string[] => ["", "-journal", "-wal", "-shm"].map((suffix) => run + suffix);

/** Makes a folder, and those above it, for their owner alone. One that exists is the user's, and stays as it is. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Makes an empty file for its owner alone, before SQLite makes one that anyone could open and go on reading. */
export function makePrivateFile(file: string): void {
  try {
    // A file that exists is never opened: closing it would lift the locks that this process holds on it.
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    restrict(file);
  }
}

/** Takes a run that others can read back for its owner. */
export function restrictRun(run: string): void {
  for (const file of filesOfRun(realpathSync(run))) restrict(file);
}

/** Whether a file's permissions keep this user from reading it. */
export function isDenied(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return false;
  } catch (error) {
    return codeOf(error) === "EACCES";
  }
}

function restrict(file: string): void {
  const found = statSync(file, { throwIfNoEntry: false });
  try {
    if (found && found.mode & 0o077) chmodSync(file, found.mode & 0o700);
  } catch (error) {
    // Its owner has shared it with this user, or the disk has no permissions, as a mounted bucket.
    if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(codeOf(error) ?? "")) throw error;
  }
}
