import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { readText, type TextOptions } from "./text.ts";

export async function readEnvFile(path: string, options: TextOptions): Promise<Record<string, string>> {
  return existsSync(path) ? (parseEnv(await readText(path, options)) as Record<string, string>) : {};
}
