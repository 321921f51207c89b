import { hash } from "node:crypto";

/** 128 bits of the SHA-256 of a value's JSON. Stored files hold these, so neither part may change. */
export function hashOf(value: unknown): string {
  return hash("sha256", JSON.stringify(value), "hex").slice(0, 32);
}
