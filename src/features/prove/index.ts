export type { Proof } from "./proof.ts";
export { prove } from "./prove.ts";
export { fingerprintOf, lastProof, proofStore } from "./record.ts";
