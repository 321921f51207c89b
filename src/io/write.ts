import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../core/errors.ts";
import { explainSystemError } from "./system-error.ts";

type Pieces = Iterable<string> | AsyncIterable<string> | AsyncIterable<Uint8Array>;

interface WriteOptions {
  /** Set for a file that is its owner's alone, from its first byte. */
  readonly isPrivate?: boolean;
}

const charactersPerWrite = 1 << 16;

/** Writes a file whole or not at all: whatever fails, a reader finds the earlier content or the new one. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array | Pieces,
  { isPrivate }: WriteOptions = {},
): Promise<void> {
  let sourceError: unknown;
  const data =
    typeof content === "string" || content instanceof Uint8Array
      ? content
      : batched(content, (error) => {
          sourceError = error;
        });
  try {
    const existing = await statIfAny(path);
    // A device or a pipe, such as /dev/stdout, must be written to and never replaced.
    if (existing && !existing.isFile()) return await writeFile(path, data);
    const destination = await destinationOf(path, existing);
    await makeFolder(dirname(destination));
    const draft = draftBeside(destination);
    try {
      await writeFile(draft, data, { mode: isPrivate ? 0o600 : existing?.mode, flush: true });
      await rename(draft, destination);
    } finally {
      await rm(draft, { force: true });
    }
  } catch (error) {
    throw error === sourceError ? error : explainSystemError(error, "written", path);
  }
}

export function statIfAny(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error) => (codeOf(error) === "ENOENT" ? undefined : Promise.reject(error)));
}

/** A link is written through, not replaced. */
export async function destinationOf(path: string, existing: Stats | undefined): Promise<string> {
  return existing ? realpath(path) : path;
}

export const draftBeside = (destination: string): string => join(dirname(destination), `.${randomUUID()}.partial`);

/** Makes a folder and those above it, and tells of each that was not there. */
export async function makeFolder(folder: string, onMade?: (folder: string) => void): Promise<void> {
  if (await statIfAny(folder)) return;
  if (dirname(folder) !== folder) await makeFolder(dirname(folder), onMade);
  try {
    await mkdir(folder);
    onMade?.(folder);
  } catch (error) {
    // Another shard of the run may have made it meanwhile.
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

/** Joins short texts, since a write for each row of a report would cost more than making the rows. */
async function* batched(pieces: Pieces, onError: (error: unknown) => void): AsyncIterable<string | Uint8Array> {
  let batch = "";
  try {
    for await (const piece of pieces) {
      if (typeof piece === "string") batch += piece;
      else yield piece;
      if (batch.length >= charactersPerWrite) {
        yield batch;
        batch = "";
      }
    }
  } catch (error) {
    // A source that fails, such as a download, is no fault of the destination's.
    onError(error);
    throw error;
  }
  yield batch;
}
