import { readFile } from "node:fs/promises";
import { explainSystemError } from "./system-error.ts";

export interface TextOptions {
  readonly encoding?: string;
  notify(message: string): void;
}

export async function readText(path: string, _options: TextOptions): Promise<string> {
  try {
    return (await readFile(path, "utf8")).replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  } catch (error) {
    throw explainSystemError(error, "read", path);
  }
}
