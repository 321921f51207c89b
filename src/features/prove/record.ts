import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { hashOf } from "../../core/hash.ts";
import { portableHash } from "../../core/portable.ts";
import type { Plan, RunCase, RunReader } from "../../core/run.ts";
import type { StoreOptions } from "../../engine/options.ts";
import { writeAtomically } from "../../io/write.ts";
import { Store } from "../../store/store.ts";
import type { Suite } from "../../suite/load.ts";
import type { Proof } from "./proof.ts";

const outcomeSchema = z.object({ status: z.string(), reason: z.string() });
const recordSchema = outcomeSchema.extend({
  format: z.literal(1),
  fingerprint: z.string(),
  run: z.string(),
  /** An earlier proof that did not pass, when this one is not of the whole suite and so cannot undo it. */
  unmended: outcomeSchema.optional(),
});

/** What is kept of a suite's last proof. */
export type ProofRecord = z.output<typeof recordSchema>;

/** A hash of what a proof depends on: cases, scorers and gates. A change of target does not outdate it. */
export function fingerprintOf({ scorers, gates }: Pick<Plan, "scorers" | "gates">, cases: Iterable<RunCase>): string {
  return hashOf([Array.from(cases, ({ hash }) => hash), scorers.map(portableHash), gates]);
}

/** A folder of the store for one suite's proofs, whose runs are not listed with the others. */
export function proofStore({ source, name }: Suite, { store }: StoreOptions): Store {
  return new Store(join(new Store(store).folder, "proofs", hashOf(source ?? name).slice(0, 16)));
}

const fileIn = (store: Store): string => join(store.folder, "proof.json");

/** Whether a run takes all the cases, and the suite as its file has it. */
export function isWholeSuite({ selection, overrides, variant }: Plan): boolean {
  return [...Object.values({ ...selection, ...overrides }), variant].every((value) => value === undefined);
}

/** `real` is the run whose answers the proof degraded. */
export function keepProof(store: Store, real: RunReader, { run, status, reason }: Proof): Promise<void> {
  const { plan } = real.info;
  const earlier = isWholeSuite(plan) ? undefined : lastProof(store);
  const unmended = earlier?.status === "passed" ? earlier.unmended : earlier && outcomeSchema.parse(earlier);
  const fingerprint = fingerprintOf(plan, real.entries());
  const record: ProofRecord = { format: 1, fingerprint, run, status, reason, unmended };
  return writeAtomically(fileIn(store), `${JSON.stringify(record, null, 2)}\n`);
}

/** A record that is missing or unreadable is no evidence, and the next proof replaces it. */
export function lastProof(store: Store): ProofRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(fileIn(store), "utf8")));
  } catch {
    return undefined;
  }
}

export function discardRuns(store: Store, ids: readonly string[]): void {
  for (const id of ids) for (const suffix of ["", "-wal", "-shm"]) rmSync(store.fileOf(id) + suffix, { force: true });
}
