import {
  type AgreementGate,
  declaredMetric,
  type Gate,
  isLatency,
  latencyMetrics,
  type ThresholdGate,
} from "../core/gate.ts";
import type { RunInfo } from "../core/run.ts";
import type { Metric } from "../core/scorer.ts";
import { matcher } from "../core/where.ts";
import { count } from "../core/wording.ts";
import { type Attempt, metricsOf } from "./attempts.ts";
import { BaselineKeeper, type BaselineResult } from "./baseline/keeper.ts";
import { fewestLabels } from "./calibrate/terms.ts";
import { Tally } from "./figure.ts";
import { LatencyTally } from "./latency.ts";

export type Status = "passed" | "failed" | "inconclusive";

/** What every kind of gate says. */
export interface GateOutcome {
  readonly metric: string;
  readonly value: number | null;
  readonly status: Status;
  /** The steps that the value rests on, and those that failed. */
  readonly scored: number;
  readonly errors: number;
  /** Why it could not be decided, or how it was despite errors. */
  readonly reason?: string;
}

export type ThresholdResult = ThresholdGate & GateOutcome;
export type AgreementResult = Pick<AgreementGate, "minAgreement"> & GateOutcome;
export type GateResult = ThresholdResult | BaselineResult | AgreementResult;

/** Watches a run's cases go by, then decides one gate. */
export interface GateKeeper {
  add(attempts: readonly Attempt[]): void;
  decide(): GateResult;
}

/** Sums of tenths are inexact, and 27 of 30 must meet 0.9. */
const slack = 1e-9;

/** A gate passes if it holds wherever the value may lie, and fails if it holds nowhere. */
function statusOf({ min = -Infinity, max = Infinity }: ThresholdGate, lowest: number, highest: number): Status {
  if (lowest >= min - slack && highest <= max + slack) return "passed";
  return highest < min - slack || lowest > max + slack ? "failed" : "inconclusive";
}

export function keeperOf(gate: Gate, info: RunInfo): GateKeeper {
  if ("baseline" in gate) return new BaselineKeeper(gate, info);
  if ("minAgreement" in gate) return { add: () => undefined, decide: () => decideAgreement(gate) };
  return thresholdKeeper(gate, metricsOf(info));
}

function decideAgreement({ metric, minAgreement, measured }: AgreementGate): AgreementResult {
  const result = {
    metric,
    minAgreement,
    value: measured?.agreement ?? null,
    scored: measured?.labelled ?? 0,
    errors: 0,
  };
  if (measured && measured.labelled >= fewestLabels) {
    return { ...result, status: statusOf({ metric, min: minAgreement }, measured.agreement, measured.agreement) };
  }
  const evidence = measured ? `only ${count(measured.labelled, "case")}` : "no case";
  const reason = `this judge, as it stands, was compared with people on ${evidence}; \`bareme calibrate\` needs ${fewestLabels} or more`;
  return { ...result, status: "inconclusive", reason };
}

function thresholdKeeper(gate: ThresholdGate, metrics: readonly Metric[]): GateKeeper {
  const concerns = matcher(gate.where);
  const keeper = isLatency(gate.metric) ? latencyKeeper(gate, latencyMetrics[gate.metric]) : scoreKeeper(gate, metrics);
  return {
    add: (attempts) => (attempts[0] && concerns(attempts[0].entry.case) ? keeper.add(attempts) : undefined),
    decide: keeper.decide,
  };
}

function scoreKeeper(gate: ThresholdGate, metrics: readonly Metric[]): GateKeeper {
  const { scale = [0, 1] } = declaredMetric(gate.metric, metrics) ?? {};
  const tally = new Tally({ name: gate.metric, kind: "score", scale });
  return {
    add: (attempts) => tally.add(attempts),
    decide() {
      const { bounds } = tally;
      const { mean: value, scored, errors, pending } = tally.figure;
      if (bounds === undefined) {
        return {
          ...gate,
          value,
          status: "inconclusive",
          scored,
          errors,
          reason: "no case of this run has such a score",
        };
      }
      const result = { ...gate, value, status: statusOf(gate, bounds.lowest, bounds.highest), scored, errors };
      if (bounds.lowest === bounds.highest) return result;
      const range = [bounds.lowest, bounds.highest].map((bound) => Number(bound.toFixed(3))).join(" to ");
      const cause = missing(errors, pending) || "failed members of the panel";
      return { ...result, reason: `with ${cause}, the value could be anything from ${range}` };
    },
  };
}

function latencyKeeper(gate: ThresholdGate, statistic: "mean" | "p50" | "p95"): GateKeeper {
  const tally = new LatencyTally();
  return {
    add: (attempts) => tally.add(attempts),
    decide() {
      const { [statistic]: value, scored, errors, pending } = tally.figure;
      const undecided = { ...gate, value, status: "inconclusive", scored, errors } as const;
      if (errors + pending > 0) return { ...undecided, reason: `the target has ${missing(errors, pending)}` };
      if (value === null) return { ...undecided, reason: "no answer was timed in this run" };
      return { ...undecided, status: statusOf(gate, value, value) };
    },
  };
}

function missing(errors: number, pending: number): string {
  return [errors && count(errors, "error"), pending && `${count(pending, "step")} to do`].filter(Boolean).join(" and ");
}
