import {
  type BaselineRule,
  isLatency,
  isThreshold,
  latencyMetrics,
  passMetric,
  type ThresholdGate,
  triesOf,
} from "../core/gate.ts";
import type { RunCase, RunInfo } from "../core/run.ts";
import { matcher } from "../core/where.ts";
import { type Attempt, Attempts, appliesTo, metricsOf, type RunMetric } from "../results/attempts.ts";
import { MeanAbove } from "../results/confidence-sequence.ts";
import type { Bounds } from "../results/figure.ts";
import type { Status } from "../results/gate-result.ts";
import { knownFailureOf } from "../text/known-failure.ts";
import { BaselineGate } from "./baseline/gate.ts";
import { caseBounds, quantileShares, timeBounds } from "./gates.ts";
import { slack } from "./shortfalls.ts";

/** The chance that anything which `--until-decided` says of a run, or of a whole matrix, is wrong. */
export const totalRisk = 0.01;

/** Reads the parts that gates name, such as `recall.vector`, before any answer has brought them. */
export function gateReader(info: RunInfo): Attempts {
  const known = metricsOf(info).map(({ name }) => name);
  const named = info.plan.gates.filter(isThreshold).map(({ metric }) => metric);
  return new Attempts({ ...info, parts: [...info.parts, ...new Set(named.filter((name) => !known.includes(name)))] });
}

/** Which cases a gate's value rests on. That is known before any answer. */
export function populationOf(gate: ThresholdGate, metrics: readonly RunMetric[]): (runCase: RunCase) => boolean {
  const concerns = matcher(gate.where);
  const applies = isLatency(gate.metric) ? () => true : appliesTo(scoredMetric(gate.metric), metrics);
  return (runCase) => applies(runCase) && concerns(runCase.case) && knownFailureOf(runCase.case) === undefined;
}

const scoredMetric = (name: string): string => (triesOf(name) ? passMetric.name : name);

/** A case's score as a share of the scale, with missing evidence at the bottom and at the top. Absent if it was skipped. */
export function shareBounds(name: string, scale: RunMetric["scale"], attempts: readonly Attempt[]): Bounds | undefined {
  const bounds = caseBounds(name, scale, attempts);
  return bounds && { lowest: shareOf(bounds.lowest, scale), highest: shareOf(bounds.highest, scale) };
}

const shareOf = (value: number, [min, max]: RunMetric["scale"]): number => (value - min) / (max - min);
const flipped = ({ lowest, highest }: Bounds): Bounds => ({ lowest: 1 - highest, highest: 1 - lowest });

/** A gate's `min` or `max`, as a mean of values from 0 to 1: it holds above one bar, and fails under the other. */
interface Limit {
  readonly holdsAbove: number;
  readonly failsUnder: number;
  boundsOf(attempts: readonly Attempt[]): Bounds | undefined;
}

/** A `max` is a `min` on the scale turned over. */
function bothLimits({ min, max }: ThresholdGate, atLeast: (threshold: number) => Limit): Limit[] {
  const atMost = ({ holdsAbove, failsUnder, boundsOf }: Limit): Limit => ({
    holdsAbove: 1 - failsUnder,
    failsUnder: 1 - holdsAbove,
    boundsOf(attempts) {
      const bounds = boundsOf(attempts);
      return bounds && flipped(bounds);
    },
  });
  return [
    ...(min === undefined ? [] : [atLeast(min - slack)]),
    ...(max === undefined ? [] : [atMost(atLeast(max + slack))]),
  ];
}

function limitsOf(gate: ThresholdGate, { plan }: RunInfo, metrics: readonly RunMetric[], size: number): Limit[] {
  if (!isLatency(gate.metric)) {
    const { scale = [0, 1] } = metrics.find(({ name }) => name === scoredMetric(gate.metric)) ?? {};
    return bothLimits(gate, (threshold) => ({
      holdsAbove: shareOf(threshold, scale),
      failsUnder: shareOf(threshold, scale),
      boundsOf: (attempts) => shareBounds(gate.metric, scale, attempts),
    }));
  }
  const [time, statistic] = latencyMetrics[gate.metric];
  // One slow answer can move a mean time by any amount, so no sample decides it.
  if (statistic === "mean") return [];
  // A quantile is over a time when enough cases are. It lies between two of them, which the margin allows for.
  const [slower, margin] = [1 - quantileShares[statistic], 2 / size];
  return bothLimits(gate, (seconds) => ({
    holdsAbove: slower + margin,
    failsUnder: slower - margin,
    boundsOf(attempts) {
      const times = timeBounds(attempts, time, plan);
      return times && { lowest: Number(times.lowest > seconds), highest: Number(times.highest > seconds) };
    },
  }));
}

/** Decides a threshold gate as all its `size` cases would, from the first of them in a random order. */
export class SequentialGate {
  readonly #tests: (Limit & { readonly holds: MeanAbove; readonly fails: MeanAbove })[];
  readonly #isLatency: boolean;
  #hasValue = false;
  #hasFailedAnswer = false;

  constructor(gate: ThresholdGate, info: RunInfo, metrics: readonly RunMetric[], size: number) {
    const { variants = 1 } = info.order ?? {};
    // In a matrix, the other half is for the variants that are said to be beaten.
    const risk = totalRisk / (variants > 1 ? 2 * variants : 1) / info.plan.gates.filter(isThreshold).length;
    const limits = limitsOf(gate, info, metrics, size);
    // A pass is wrong only if the one limit that fails is shown to hold, but either limit can give a wrong failure.
    this.#tests = limits.map((limit) => ({
      ...limit,
      holds: new MeanAbove(limit.holdsAbove, size, risk),
      fails: new MeanAbove(1 - limit.failsUnder, size, risk / limits.length),
    }));
    this.#isLatency = isLatency(gate.metric);
  }

  add(attempts: readonly Attempt[]): void {
    this.#hasFailedAnswer ||= attempts.some(({ answered }) => !answered?.answer);
    for (const { boundsOf, holds, fails } of this.#tests) {
      const bounds = boundsOf(attempts);
      this.#hasValue ||= bounds !== undefined;
      holds.add(bounds?.lowest);
      fails.add(bounds && flipped(bounds).lowest);
    }
  }

  /** On all the cases added: later ones can take back what the first had shown. */
  get status(): Status {
    if (!this.#hasValue) return "inconclusive";
    if (this.#tests.some(({ fails }) => fails.isShown)) return "failed";
    if (this.#isLatency && this.#hasFailedAnswer) return "inconclusive";
    return this.#tests.every(({ holds }) => holds.isShown) ? "passed" : "inconclusive";
  }
}

/** A baseline gate for some of a run's cases. As on a shard, it looks for fallen cases and leaves the total alone. */
export function fallenCaseGate(rule: BaselineRule, info: RunInfo): BaselineGate {
  return new BaselineGate(rule, { ...info, plan: { ...info.plan, selection: { shard: { index: 1, count: 1 } } } });
}
