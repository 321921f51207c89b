import { checklist, type PointRule } from "./checklist.ts";
import type { AuditEvidence } from "./evidence.ts";
import { obstacleIn } from "./obstacle.ts";

export interface AuditPoint {
  readonly topic: string;
  /** The first or the second point of its row. */
  readonly level: 1 | 2;
  readonly rule: string;
  /** `declared` rests in part on the suite's key of that name. `waiting` is met, but its row's first point is not. */
  readonly status: "earned" | "declared" | "waiting" | "missing";
  readonly earned: boolean;
  /** What was found on disk. */
  readonly evidence: readonly string[];
  /** What is left to do. */
  readonly missing: readonly string[];
}

/** What `audit` found. */
export interface Audit {
  readonly format: 1;
  readonly suite: string;
  readonly score: number;
  readonly max: number;
  /** Whether the score is high enough, and nothing else stands in the way. */
  readonly ready: boolean;
  /** What does, whatever the score: a proof, a run or a calibration that did not pass, or a hole that marks leave. */
  readonly obstacle: string | null;
  /** How many cases are marked `reviewed: false`. */
  readonly unreviewed: number;
  /** The ids of the cases marked `known_failure`, which earn no point. */
  readonly knownFailures: readonly string[];
  readonly points: readonly AuditPoint[];
  /** The next thing to improve; null when there is none. */
  readonly next: string | null;
}

export const readyAt = 10;

export function gradeSuite(evidence: AuditEvidence): Audit {
  const points = Object.entries(checklist).flatMap(([topic, [first, second]]) => {
    const one = pointOf({ topic, level: 1 }, first, evidence);
    return [one, pointOf({ topic, level: 2 }, second, evidence, one.earned)];
  });
  const score = points.filter(({ earned }) => earned).length;
  // First points come first, since a second point counts only with its first.
  const next = points.filter(({ status }) => status === "missing").sort((a, b) => a.level - b.level)[0];
  const obstacle = obstacleIn(evidence);
  const advice = next ? `${next.topic}: ${next.missing[0]}` : null;
  return {
    format: 1,
    suite: evidence.name,
    score,
    max: points.length,
    ready: score >= readyAt && !obstacle,
    obstacle: obstacle?.name ?? null,
    unreviewed: evidence.unreviewed,
    knownFailures: evidence.marked.map((runCase) => runCase.case.id),
    points,
    next: obstacle ? `${obstacle.topic}: ${obstacle.remedy}` : advice,
  };
}

function pointOf(
  point: Pick<AuditPoint, "topic" | "level">,
  [rule, check]: PointRule,
  found: AuditEvidence,
  mayCount = true,
): AuditPoint {
  const conditions = check(found);
  const missing = conditions.filter(({ state }) => state === "missing").map(({ text }) => text);
  const evidence = conditions.filter(({ state }) => state !== "missing").map(({ text }) => text);
  const met = conditions.some(({ state }) => state === "declared") ? "declared" : "earned";
  const status = missing.length > 0 ? "missing" : mayCount ? met : "waiting";
  return { ...point, rule, status, earned: status === met, evidence, missing };
}
