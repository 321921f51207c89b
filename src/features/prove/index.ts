export type { Proof } from "./proof.ts";
export { prove } from "./prove.ts";
export { fingerprintOf, isWholeSuite, lastProof, type ProofRecord, proofStore } from "./record.ts";
export { drawMarked } from "./render.ts";
