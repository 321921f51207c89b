import { constants } from "node:fs";
import { access, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, sep } from "node:path";
import { type InvalidInput, invalid } from "../core/errors.ts";
import { explainSystemError } from "./system-error.ts";
import { destinationOf, draftBeside, makeFolder, statIfAny } from "./write.ts";

/** In a folder with this bit, such as /tmp, only a file's owner may replace it. */
const sticky = 0o1000;

/**
 * Does work that ends in writing these files, unless one of them could not be written. Their folders are made first,
 * and removed again if they stay empty.
 */
export async function withWritable<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
  const made: string[] = [];
  const refusing = (path: string) => (error: unknown) => Promise.reject(explainSystemError(error, "written", path));
  try {
    for (const path of paths) await makeFolder(dirname(path), (folder) => made.unshift(folder)).catch(refusing(path));
    for (const path of paths) await rehearse(path).catch(refusing(path));
    return await work();
  } finally {
    // This refuses a folder that holds anything.
    for (const folder of made) await rmdir(folder).catch(() => undefined);
  }
}

/** Takes the steps of `writeAtomically`, short of replacing the file. Permissions alone do not tell of a full disk. */
async function rehearse(path: string): Promise<void> {
  const existing = await statIfAny(path);
  if (existing?.isDirectory() || path.endsWith("/") || path.endsWith(sep)) {
    throw unwritable(path, "it is a folder, not a file", "give the path of a file");
  }
  if (existing && !existing.isFile()) return access(path, constants.W_OK);
  const destination = await destinationOf(path, existing);
  const folder = await stat(dirname(destination));
  if (existing && folder.mode & sticky && ![0, folder.uid, existing.uid].includes(process.geteuid?.() ?? 0)) {
    throw unwritable(path, "it belongs to another user", "choose another name");
  }
  const draft = draftBeside(destination);
  try {
    await writeFile(draft, "\n");
  } finally {
    await rm(draft, { force: true });
  }
}

function unwritable(file: string, cause: string, fix: string): InvalidInput {
  return invalid(`cannot be written: ${cause}`, { file, fix });
}
