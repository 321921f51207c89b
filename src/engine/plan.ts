import type { Case } from "../core/case.ts";
import { hashOf } from "../core/hash.ts";
import type { JsonObject } from "../core/json.ts";
import type { Model } from "../core/model.ts";
import type { PlannedPart, PlannedScorer, PlannedTarget, RunCase, Selection } from "../core/run.ts";
import type { Scorer } from "../core/scorer.ts";
import type { Secrets } from "../core/secrets.ts";
import { questionOf, type SuiteTarget } from "../core/suite.ts";
import { matcher } from "../core/where.ts";

function planPart(name: string, identity: JsonObject, models: readonly Model[] = []): PlannedPart {
  return { name, identity, hash: hashOf([name, identity]).slice(0, 16), models: models.map((model) => model.id) };
}

/** Secrets are hidden before hashing, so that a new key does not make a new target. */
export function planTarget({ name, identity, models, fields }: SuiteTarget, secrets: Secrets): PlannedTarget {
  return { ...planPart(name, secrets.hide({ ...identity, fields }), models), fields };
}

export function planScorer({ name, kind, identity, models, metrics }: Scorer, secrets: Secrets): PlannedScorer {
  return { ...planPart(name, secrets.hide(identity), models), kind, metrics };
}

export function answerKey(target: PlannedTarget, testCase: Case, repeat: number): string {
  return hashOf([target.hash, questionOf(testCase, target.fields), repeat]);
}

export function scoreKey(
  scorer: PlannedPart,
  target: PlannedPart,
  { hash }: RunCase,
  answer: string,
  repeat: number,
): string {
  return hashOf([scorer.hash, target.name, hash, answer, repeat]);
}

/** Says of each case, in order, whether a run takes it. The limit counts before the shards share the cases out. */
export function selector({ only, offset = 0, limit = Infinity, shard }: Selection): (testCase: Case) => boolean {
  const matches = matcher(only);
  let taken = -offset;
  return (testCase) => {
    if (taken >= limit || !matches(testCase)) return false;
    taken++;
    return taken > 0 && (shard === undefined || (taken - 1) % shard.count === shard.index - 1);
  };
}
