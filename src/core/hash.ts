import { hash } from "node:crypto";

/** 128 bits of the SHA-256 of a value's JSON. Stored files hold these, so neither part may change. */
export function hashOf(value: unknown): string {
  return hashOfText(JSON.stringify(value));
}

export function hashOfText(text: string): string {
  return hash("sha256", text, "hex").slice(0, 32);
}

/** The hash of a function's text, whatever its indentation and line ends, which vary with the checkout and the loader. */
export function hashOfCode(fn: (...args: never[]) => unknown): string {
  return hashOf(String(fn).replace(/\s+/g, " "));
}
