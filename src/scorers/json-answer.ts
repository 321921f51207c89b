import { isDeepStrictEqual } from "node:util";
import type { Answer } from "../core/answer.ts";
import { messageOf } from "../core/errors.ts";
import { type Json, jsonIn } from "../core/json.ts";
import { decimal } from "../text/phrase/decimal.ts";

export type Parsed = { readonly value: Json } | { readonly fault: string };

/** An answer as JSON. A code fence around the whole of it is allowed, and nothing is repaired. */
export function parseAnswer({ text, value }: Answer): Parsed {
  if (value !== undefined) return { value };
  try {
    return { value: JSON.parse(unfenced(text)) };
  } catch (error) {
    return { fault: `is not JSON: ${messageOf(error)}` };
  }
}

function unfenced(text: string): string {
  const trimmed = text.trim();
  return trimmed.startsWith("```") && trimmed.endsWith("```") ? trimmed.slice(3, -3).replace(/^json/i, "") : trimmed;
}

/** Whether two texts are the same JSON, whatever their layout and order of keys. */
export function sameJson(given: string, expected: string): boolean {
  const texts = [unfenced(given), expected];
  if (texts.some((text) => jsonIn(text) === undefined)) return false;
  const [a, b] = texts.map((text) => JSON.parse(text.replace(scalar, tagged)));
  return isDeepStrictEqual(a, b);
}

const scalar = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?)([\d.]+)(?:e([+-]?\d+))?/gi;

/** Numbers are compared as text, since a float takes 2^53 + 1 for 2^53. A tag keeps them apart from strings. */
function tagged(token: string, sign?: string, digits?: string, exponent = "0"): string {
  if (digits === undefined) return `"text ${token.slice(1)}`;
  const value = decimal(digits, Number(exponent));
  return `"number ${value === "0" ? "" : sign}${value}"`;
}
