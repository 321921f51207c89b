import type { Answer } from "../core/answer.ts";
import { messageOf } from "../core/errors.ts";
import type { Json } from "../core/json.ts";

export type Parsed = { readonly value: Json } | { readonly fault: string };

/** An answer as JSON. A code fence around the whole of it is allowed, and nothing is repaired. */
export function parseAnswer({ text, value }: Answer): Parsed {
  if (value !== undefined) return { value };
  const trimmed = text.trim();
  const fenced = trimmed.startsWith("```") && trimmed.endsWith("```");
  try {
    return { value: JSON.parse(fenced ? trimmed.slice(3, -3).replace(/^json/i, "") : trimmed) };
  } catch (error) {
    return { fault: `is not JSON: ${messageOf(error)}` };
  }
}
