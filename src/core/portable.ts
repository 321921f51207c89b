import { hashOf } from "./hash.ts";
import { isWebAddress } from "./http.ts";
import type { JsonObject } from "./json.ts";
import type { PlannedPart } from "./run.ts";

/** A part's identity without its models' addresses, which differ between a laptop, CI and a worker. */
export function portableIdentity({ identity }: Pick<PlannedPart, "identity">): JsonObject {
  return JSON.parse(JSON.stringify(identity, (key, value) => (isAddress(key, value) ? undefined : value)));
}

/** Tells whether two parts, on any two machines, are the same. */
export function portableHash(part: Pick<PlannedPart, "identity">): string {
  return hashOf(portableIdentity(part)).slice(0, 16);
}

/** A user's criterion, or a property of their schema, may be named `address` too. */
function isAddress(key: string, value: unknown): boolean {
  return key === "address" && typeof value === "string" && isWebAddress(value);
}
