import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, relative, resolve, sep } from "node:path";
import { codeOf, invalid, messageOf } from "../core/errors.ts";
import { nearest } from "../core/names.ts";

/** A file that a target is made of. */
export interface TargetFile {
  readonly path: string;
  /** Its path from the suite's folder, the same on every machine. */
  readonly name: string;
  readonly hash: string;
}

export async function targetFile(given: string, folder: string): Promise<TargetFile> {
  const path = resolve(folder, given);
  const hash = createHash("sha256");
  try {
    // Git may check a file out with either line ending, and a shard on Windows is still the same target.
    for await (const chunk of createReadStream(path, "latin1")) hash.update(chunk.replaceAll("\r", ""), "latin1");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw invalid(`the target's file "${given}" cannot be read: ${messageOf(error)}`);
    const likely = nearest(basename(path), await readdir(dirname(path)).catch(() => []));
    const fix = likely ? `did you mean "${likely}"?` : "its path is relative to the suite file";
    throw invalid(`the target's file "${given}" does not exist`, { fix });
  }
  return { path, name: relative(folder, path).replaceAll(sep, "/"), hash: hash.digest("hex").slice(0, 32) };
}
