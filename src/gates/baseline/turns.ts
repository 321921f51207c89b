import type { Baseline, BaselineCase } from "../../core/baseline.ts";
import { isConversation } from "../../core/case.ts";
import { ok } from "../../core/outcome.ts";
import { type Attempt, type Mark, noRule, type RunMetric, scoreOf, sourcesOf } from "../../results/attempts.ts";
import { turnsOf, wholeOf } from "../../results/turns.ts";

/**
 * One broken turn hardly moves a conversation's mean, and does not move a `pass` that another turn fails. So a baseline
 * keeps the scores of its parts too, under names such as "judge, turn 2".
 */
export const partKey = (metric: string, part: string): string => `${metric}, ${part}`;

/**
 * A conversation's marks on a metric, by part and then by attempt. A simulated user's turns differ from run to run, so
 * the part "whole" is the worst of them and of what was scored on the whole conversation.
 */
export function marksByPart(
  attempts: readonly Attempt[],
  metric: string,
  metrics: readonly RunMetric[],
): Map<string, Mark[]> {
  const byPart = new Map<string, Mark[]>();
  const add = (part: string, mark: Mark): void => void byPart.set(part, [...(byPart.get(part) ?? []), mark]);
  for (const attempt of attempts.filter(({ entry }) => isConversation(entry.case))) {
    const marks = [...turnsOf(attempt, metrics), wholeOf(attempt, metrics)].map(({ marks }) => marks[metric] as Mark);
    const scripted = marks.splice(0, Math.min(attempt.entry.case.turns?.length ?? 0, marks.length - 1));
    for (const [index, mark] of scripted.entries()) add(`turn ${index + 1}`, mark);
    add("whole", marks.reduce(worse));
  }
  return byPart;
}

/**
 * For a case that does not always pass, whether it meets each of its pass rules, by the name of the metric. A case that
 * fails already has no `pass` left to lose when it begins to leak as well.
 */
export function marksByRule(
  attempts: readonly Attempt[],
  metric: string,
  metrics: readonly RunMetric[],
): Map<string, Mark[]> {
  if (metric !== "pass" || attempts.every((attempt) => scoreOf(attempt, "pass") === 1)) return new Map();
  const verdictOf = (mark: Mark): Mark => {
    if (mark.status !== "ok" || mark.value.doubt?.pass) return mark;
    return mark.value.pass === undefined ? noRule : ok({ value: Number(mark.value.pass) });
  };
  const rules = sourcesOf("pass", metrics)
    .map(({ name }): [string, Mark[]] => [name, attempts.map(({ marks }) => verdictOf(marks[name] as Mark))])
    .filter(([, marks]) => marks.some(({ status }) => status !== "skipped"));
  return new Map(rules.length > 1 ? rules : []);
}

export const isTurnOrWhole = (part: string): boolean => /^(turn \d+|whole)$/.test(part);

function worse(one: Mark, other: Mark): Mark {
  const rank = (mark: Mark): number =>
    mark.status === "skipped" ? Infinity : mark.status === "ok" && !mark.value.doubt ? mark.value.value : -Infinity;
  return rank(other) < rank(one) ? other : one;
}

/** The scores that a baseline has for the parts of a case, on one metric. */
export function storedParts({ scores }: BaselineCase, metric: string): [part: string, scores: readonly number[]][] {
  const lead = partKey(metric, "");
  return Object.entries(scores).flatMap(([key, all]) => (key.startsWith(lead) ? [[key.slice(lead.length), all]] : []));
}

/** How many of a baseline's cases and parts could fall by chance, and how often each was measured. */
export function sizeOf({ cases, metrics, repeats }: Baseline): { cases: number; repeats: number } {
  const partsOf = (one: BaselineCase): number => Math.max(0, ...metrics.map((name) => storedParts(one, name).length));
  return { cases: cases.reduce((sum, one) => sum + 1 + partsOf(one), 0), repeats };
}
