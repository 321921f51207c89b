import { type Json, textOf, valueAt } from "../core/json.ts";
import type { Tokens } from "./provider.ts";

export function textAt(reply: Json | undefined, path: string): string | undefined {
  const value = valueAt(reply, path);
  return typeof value === "string" ? value : undefined;
}

export function tokensAt(reply: Json, ...paths: [input: string, output: string, cached?: string]): Tokens | undefined {
  const [input, output, cached] = paths.map((path) => path && valueAt(reply, path));
  if (typeof input !== "number" || typeof output !== "number") return undefined;
  return { input, output, cacheRead: typeof cached === "number" ? cached : undefined };
}

/** A reply of status 200 that is not in its provider's form. */
export class UnreadableReply extends Error {
  constructor(expected: string, reply: Json) {
    super(`the reply has no ${expected}: ${textOf(reply) || "it is empty"}`);
  }
}
