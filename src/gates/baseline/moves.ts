import type { BaselineResult, Move } from "../../results/gate-result.ts";
import { meanOf } from "../../results/statistics.ts";
import { hasFallen, isFall, type Series, type Trial, type Watched } from "./decision.ts";

/** When a case moves on several metrics, the first of these is what it did. */
const gravestFirst: readonly Move["kind"][] = ["regressed", "unstable", "known", "fixed"];

/** By id, how cases differ from their baseline. One that passes as it did is left out. */
export function movesOf(series: readonly Series[], { drops }: Pick<BaselineResult, "drops">): Map<string, Move> {
  const moves = new Map<string, Move>();
  for (const one of series) {
    const hasDropped = drops.some(({ metric, significant }) => significant && metric === one.metric);
    for (const trial of [...one.trials, ...(one.parts ?? [])]) {
      const [move, other] = [moveOf(trial, one, hasDropped), moves.get(trial.id)];
      if (move && (!other || gravestFirst.indexOf(move.kind) < gravestFirst.indexOf(other.kind)))
        moves.set(trial.id, move);
    }
  }
  return moves;
}

function moveOf(trial: Trial, watched: Watched, hasDropped: boolean): Move | undefined {
  const { metric, scale } = watched;
  const scores = trial.now.filter((mark) => typeof mark === "number");
  if (scores.length === 0) return undefined;
  const earlier = trial.before.length > 0 ? trial.before : [scale[1]];
  const [lowest, before, now] = [Math.min(...scores), meanOf(earlier), meanOf(scores)];
  const as = (kind: Move["kind"]): Move => ({
    ...{ kind, metric, before, now },
    repeat: trial.now.indexOf(lowest) + 1,
    part: trial.part,
  });
  // When the total has dropped, the cases that pulled it down are the regression, though none fell by itself.
  if (hasFallen(trial, watched, scale[1]) || (hasDropped && !trial.part && now < before)) return as("regressed");
  if (isFall(Math.min(...earlier), lowest, watched)) return as("unstable");
  if (trial.part) return undefined;
  if (scores.length === trial.now.length && isFall(lowest, Math.max(...earlier), watched)) return as("fixed");
  return metric === "pass" && lowest < 1 ? as("known") : undefined;
}
