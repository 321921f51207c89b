import { type Json, textOf, valueAt } from "../core/json.ts";
import type { Tokens } from "./provider.ts";

export function textAt(reply: Json | undefined, path: string): string | undefined {
  const value = valueAt(reply, path);
  return typeof value === "string" ? value : undefined;
}

export function tokensAt(reply: Json, inputPath: string, outputPath: string): Tokens | undefined {
  const [input, output] = [valueAt(reply, inputPath), valueAt(reply, outputPath)];
  return typeof input === "number" && typeof output === "number" ? { input, output } : undefined;
}

/** A reply of status 200 that is not in its provider's form. */
export class UnreadableReply extends Error {
  constructor(expected: string, reply: Json) {
    super(`the reply has no ${expected}: ${textOf(reply) || "it is empty"}`);
  }
}
