import { createReadStream } from "node:fs";
import { limits, pastLimit } from "./limits.ts";
import { explainSystemError } from "./system-error.ts";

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
