import { createHash, type Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { relative, sep } from "node:path";

/** A file's path from a folder, the same on every machine. */
export const portableName = (path: string, folder: string): string => relative(folder, path).replaceAll(sep, "/");

export async function hashOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, "latin1")) hash.update(withoutReturns(chunk), "latin1");
  return digestOf(hash);
}

/** The hash that `hashOfFile` gives, of a file that is already read. */
export function hashOfContent(content: Buffer): string {
  return digestOf(createHash("sha256").update(withoutReturns(content.toString("latin1")), "latin1"));
}

/** Git may check a file out with either line ending, and a shard on Windows is still the same target. */
const withoutReturns = (text: string): string => text.replaceAll("\r", "");

const digestOf = (hash: Hash): string => hash.digest("hex").slice(0, 32);
