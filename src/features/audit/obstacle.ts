import { decideAgreement } from "../../gates/gates.ts";
import { holeRemedy } from "../../gates/marked-cases.ts";
import type { AuditEvidence } from "./evidence.ts";

/** What keeps a suite from being ready, whatever its score. */
export interface Obstacle {
  readonly name: string;
  readonly topic: string;
  readonly remedy: string;
}

/** The first to remove: a run cannot pass with a judge that misses its agreement, nor a proof without a run that does. */
export function obstacleIn(evidence: AuditEvidence): Obstacle | undefined {
  return holeByMarks(evidence) ?? missedAgreement(evidence) ?? unpassedRun(evidence) ?? unpassedProof(evidence);
}

function holeByMarks({ hole }: AuditEvidence): Obstacle | undefined {
  return hole === undefined
    ? undefined
    : { name: "known failures leave a hole", topic: "Cases", remedy: `${hole}: ${holeRemedy}` };
}

export function missedAgreement({ gates }: AuditEvidence, judge?: string): Obstacle | undefined {
  for (const gate of gates) {
    if (!("minAgreement" in gate) || (judge ?? gate.metric) !== gate.metric) continue;
    const { status, value, reason } = decideAgreement(gate);
    if (status === "passed") continue;
    const found = reason ?? `it agrees with people on ${Math.round(Number(value) * 100)}% of the labelled cases`;
    return {
      name: "a judge misses its minAgreement",
      topic: "Judge",
      remedy: `bring ${gate.metric} to its minAgreement of ${gate.minAgreement}: ${found}`,
    };
  }
  return undefined;
}

const outcomeOf = (status: string): string => (status === "failed" ? "failed" : "was inconclusive");

function unpassedRun({ last }: AuditEvidence): Obstacle | undefined {
  if (last === undefined || last.status === "passed") return undefined;
  return {
    name: `the last run ${outcomeOf(last.status)}`,
    topic: "Pipeline",
    remedy: `get \`bareme run\` to pass: \`bareme report ${last.run}\` says why it did not`,
  };
}

/** An edit may or may not have mended what a proof found, and only another proof can tell. */
export function unpassedProof({ proof }: AuditEvidence): Obstacle | undefined {
  const unpassed = proof?.status === "passed" ? !proof.current && proof.unmended : proof;
  if (!unpassed) return undefined;
  return {
    name: `prove ${outcomeOf(unpassed.status)}`,
    topic: "Pipeline",
    remedy: proof?.current
      ? `get \`bareme prove\` to pass: ${unpassed.reason}`
      : `run \`bareme prove\` again: the suite has changed since, or the proof was of part of it (${unpassed.reason})`,
  };
}
