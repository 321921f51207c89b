import { hashOf } from "./hash.ts";
import { isWebAddress } from "./http.ts";
import type { JsonObject } from "./json.ts";
import type { PlannedPart } from "./run.ts";

type IdentifiedPart = Pick<PlannedPart, "identity" | "portable" | "formerly">;

/** A part's identity without its models' addresses, which differ between a laptop, CI and a worker. */
export function portableIdentity({ identity }: IdentifiedPart): JsonObject {
  return JSON.parse(JSON.stringify(identity, (key, value) => (isAddress(key, value) ? undefined : value)));
}

/** Tells whether two parts, on any two machines, are the same. */
export function portableHash(part: IdentifiedPart): string {
  return part.portable ?? hashOf(portableIdentity(part)).slice(0, 16);
}

/** Whether a stored `portableHash`, of this version or of 0.1, is that of this part. */
export function isKnownAs(part: IdentifiedPart, hash: string | undefined): boolean {
  return hash !== undefined && (hash === portableHash(part) || hash === part.formerly);
}

/** A user's criterion, or a property of their schema, may be named `address` too. */
function isAddress(key: string, value: unknown): boolean {
  return key === "address" && typeof value === "string" && (isWebAddress(value) || value.startsWith("${"));
}
