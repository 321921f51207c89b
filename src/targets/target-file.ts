import { createHash, type Hash } from "node:crypto";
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
    for await (const chunk of createReadStream(path, "latin1")) hash.update(withoutReturns(chunk), "latin1");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw invalid(`the target's file "${given}" cannot be read: ${messageOf(error)}`);
    const likely = nearest(basename(path), await readdir(dirname(path)).catch(() => []));
    const fix = likely ? `did you mean "${likely}"?` : "its path is relative to the suite file";
    throw invalid(`the target's file "${given}" does not exist`, { fix });
  }
  return { path, name: portableName(path, folder), hash: digestOf(hash) };
}

export const portableName = (path: string, folder: string): string => relative(folder, path).replaceAll(sep, "/");

/** The hash that `targetFile` gives, of a file that is already read. */
export function hashOfContent(content: Buffer): string {
  return digestOf(createHash("sha256").update(withoutReturns(content.toString("latin1")), "latin1"));
}

/** Git may check a file out with either line ending, and a shard on Windows is still the same target. */
const withoutReturns = (text: string): string => text.replaceAll("\r", "");

const digestOf = (hash: Hash): string => hash.digest("hex").slice(0, 32);
