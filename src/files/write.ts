import { randomUUID } from "node:crypto";
import { mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { explainSystemError } from "./system-error.ts";

type Pieces = Iterable<string> | AsyncIterable<string> | AsyncIterable<Uint8Array>;

const charactersPerWrite = 1 << 16;

/** Writes a file whole or not at all: whatever fails, a reader finds the earlier content or the new one. */
export async function writeAtomically(path: string, content: string | Uint8Array | Pieces): Promise<void> {
  let sourceError: unknown;
  const data =
    typeof content === "string" || content instanceof Uint8Array
      ? content
      : batched(content, (error) => {
          sourceError = error;
        });
  try {
    const existing = await stat(path).catch(() => undefined);
    // A device or a pipe, such as /dev/stdout, must be written to and never replaced.
    if (existing && !existing.isFile()) return await writeFile(path, data);
    const destination = existing ? await realpath(path) : path;
    await mkdir(dirname(destination), { recursive: true });
    const draft = join(dirname(destination), `.${randomUUID()}.partial`);
    try {
      await writeFile(draft, data, { mode: existing?.mode, flush: true });
      await rename(draft, destination);
    } finally {
      await rm(draft, { force: true });
    }
  } catch (error) {
    throw error === sourceError ? error : explainSystemError(error, "written", path);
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
