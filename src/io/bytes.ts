import { createReadStream } from "node:fs";
import { limits, pastLimit } from "./limits.ts";
import { explainSystemError } from "./system-error.ts";

const signatures: Readonly<Record<string, RegExp>> = {
  "a zip archive, such as an xlsx or docx file": /^504b0304/,
  "an Office file that has a password or an old format (xls, doc)": /^d0cf11e0/,
  "a PDF": /^255044462d/,
  "a Parquet file": /^5041523115/,
  "a gzip archive": /^1f8b08/,
  "an image": /^(89504e47|ffd8ff|47494638)/,
  "an RTF document": /^7b5c727466/,
};

/** What a file is, when its first bytes show that it is not plain text. */
export function binaryKind(head: Buffer): string | undefined {
  const start = head.toString("hex", 0, 8);
  return Object.entries(signatures).find(([, signature]) => signature.test(start))?.[0];
}

export async function* streamBytes(file: string): AsyncIterable<Buffer> {
  try {
    yield* createReadStream(file);
  } catch (error) {
    throw explainSystemError(error, "read", file);
  }
}

export async function readHead(file: string): Promise<Buffer> {
  for await (const chunk of streamBytes(file)) return chunk;
  return Buffer.alloc(0);
}

export async function readChunks(file: string): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of streamBytes(file)) {
    size += chunk.length;
    if (size > limits.file) throw pastLimit("file", { file });
    chunks.push(chunk);
  }
  return chunks;
}

export async function readBytes(file: string): Promise<Buffer> {
  return Buffer.concat(await readChunks(file));
}
