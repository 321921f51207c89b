import {
  type AgreementGate,
  declaredMetric,
  fewestLabels,
  type Gate,
  isLatency,
  latencyMetrics,
  passMetric,
  type ThresholdGate,
  triesOf,
} from "../core/gate.ts";
import type { Plan, RunInfo, Step } from "../core/run.ts";
import { isUsersOwn, type Metric } from "../core/scorer.ts";
import { matcher } from "../core/where.ts";
import { count, some } from "../core/wording.ts";
import { type Attempt, metricsOf, type RunMetric, sourcesOf } from "../results/attempts.ts";
import { type Bounds, Tally } from "../results/figure.ts";
import { type AgreementResult, type GateDecider, type GateResult, withKnownFailures } from "../results/gate-result.ts";
import { LatencyTally } from "../results/latency.ts";
import { ChanceTally } from "../results/pass-k.ts";
import { meanOf, Sample } from "../results/statistics.ts";
import { knownFailureOf } from "../text/known-failure.ts";
import { BaselineGate } from "./baseline/gate.ts";
import { Shortfalls, statusOf } from "./shortfalls.ts";

export function deciderOf(gate: Gate, info: RunInfo): GateDecider {
  if ("baseline" in gate) return new BaselineGate(gate, info);
  if ("minAgreement" in gate) return { add: () => undefined, decide: () => decideAgreement(gate) };
  return thresholdDecider(gate, info);
}

export function decideAgreement({ metric, minAgreement, measured }: AgreementGate): AgreementResult {
  const result = {
    metric,
    minAgreement,
    value: measured?.agreement ?? null,
    scored: measured?.labelled ?? 0,
    errors: 0,
  };
  if (measured && measured.labelled >= fewestLabels) {
    const { agreement } = measured;
    return { ...result, status: statusOf({ metric, min: minAgreement }, { lowest: agreement, highest: agreement }) };
  }
  const evidence = measured ? `only ${count(measured.labelled, "case")}` : "no case";
  const reason = `this judge, as it stands, was compared with people on ${evidence}; \`bareme calibrate\` needs ${fewestLabels} or more`;
  return { ...result, status: "inconclusive", reason };
}

function thresholdDecider(gate: ThresholdGate, info: RunInfo): GateDecider {
  const concerns = matcher(gate.where);
  const start = (): GateDecider =>
    isLatency(gate.metric)
      ? latencyDecider(gate, gate.metric, info.plan)
      : scoreDecider(gate, metricsOf(info), info.plan);
  const decider = start();
  const marked = new Map<string, GateResult>();
  return {
    ...decider,
    marked,
    add(attempts) {
      const testCase = attempts[0]?.entry.case;
      if (!testCase || !concerns(testCase)) return;
      const isMarked = knownFailureOf(testCase, info.plan) !== undefined;
      const taker = isMarked ? start() : decider;
      taker.add(attempts);
      if (isMarked) marked.set(testCase.id, taker.decide());
    },
    decide: () => withKnownFailures(decider.decide(), marked.size),
  };
}

function scoreDecider(gate: ThresholdGate, metrics: readonly RunMetric[], { selection }: Plan): GateDecider {
  const tries = triesOf(gate.metric);
  const name = tries ? passMetric.name : gate.metric;
  const { scale = [0, 1] } = declaredMetric(name, metrics) ?? {};
  const metric: Metric = { name, kind: "score", scale };
  const tally = new Tally(metric);
  const shortfalls = new Shortfalls(gate, metric, (attempts) => caseBounds(gate.metric, scale, attempts));
  const chances = tries && new ChanceTally(tries.kind, tries.k);
  const own = sourcesOf(name, metrics).filter(({ scorer }) => scorer && isUsersOwn(scorer));
  const skipping = new Set<string>();
  let skipped = 0;
  return {
    add(attempts) {
      tally.add(attempts);
      chances?.add(attempts);
      shortfalls.add(attempts);
      for (const { marks } of own.length > 0 ? attempts : []) {
        const silent = own.filter(({ name }) => marks[name]?.status === "skipped");
        for (const { name } of silent) skipping.add(name);
        if (silent.length > 0) skipped++;
      }
    },
    decide() {
      const { bounds } = chances ?? tally;
      const { mean, scored, errors, pending, missing } = tally.figure;
      const value = chances ? chances.mean : mean;
      const status = bounds ? statusOf(gate, bounds) : "inconclusive";
      const range = [bounds?.lowest, bounds?.highest].map((bound) => Number(bound?.toFixed(3))).join(" to ");
      const cause =
        lacking(errors, pending, missing, "score") ||
        (chances?.isShort ? "too few repeats" : "failed members of the panel");
      const reasons = [
        bounds === undefined &&
          `no case of this run has such a score${selection.only || selection.limit ? ", as it took only some of the suite's cases" : ""}`,
        bounds && bounds.lowest !== bounds.highest && `with ${cause}, the value could be anything from ${range}`,
        skipped > 0 && `${some([...skipping])} skipped ${count(skipped, "answer")}`,
      ];
      const reason = reasons.filter(Boolean).join("\n") || undefined;
      return { ...gate, value, status, scored, errors, missing, skipped, reason };
    },
    blocking: ({ status }, isOld) => shortfalls.blocking(status, tally.figure.cases, isOld),
  };
}

/** One case's value for a gate, with missing evidence at the worst and at the best. Absent if it was skipped. */
export function caseBounds(name: string, scale: Metric["scale"], attempts: readonly Attempt[]): Bounds | undefined {
  const tries = triesOf(name);
  const tally = tries ? new ChanceTally(tries.kind, tries.k) : new Tally({ name, scale, kind: "rate" });
  tally.add(attempts);
  return tally.bounds;
}

function latencyDecider(gate: ThresholdGate, metric: keyof typeof latencyMetrics, plan: Plan): GateDecider {
  const [time, statistic] = latencyMetrics[metric];
  const isWhole = time === "seconds";
  const [tally, soonest, latest] = [new LatencyTally(time), new Sample(), new Sample()];
  const of = (sample: Sample): number =>
    statistic === "mean" ? sample.mean : sample.quantile(quantileShares[statistic]);
  const unanswered: string[] = [];
  let missing = 0;
  return {
    blocking: ({ status }) => (status === "inconclusive" ? unanswered.map((id) => ({ id })) : []),
    add(attempts) {
      tally.add(attempts);
      const failed = attempts.find(({ answered }) => answered?.error !== undefined);
      if (failed) unanswered.push(failed.entry.case.id);
      const times = timeBounds(attempts, time, plan);
      if (times === undefined) return;
      missing += times.missing;
      soonest.add(times.lowest);
      latest.add(times.highest);
    },
    decide() {
      const { [statistic]: value, scored, errors, pending } = tally.figure;
      const result = { ...gate, value, scored, errors, missing, skipped: 0 };
      if (value === null && errors + pending === 0)
        return {
          ...result,
          status: "inconclusive",
          reason: `no answer was ${isWhole ? "timed" : "streamed"} in this run`,
        };
      const status = statusOf(gate, { lowest: of(soonest), highest: of(latest) });
      const cause = lacking(errors, pending, missing, isWhole ? "time" : "time to first token");
      // A target that fails is often quick about it, and its speed is then no comfort.
      const doubted = status === "passed" && errors + pending > 0;
      return {
        ...result,
        status: doubted ? "inconclusive" : status,
        reason: cause ? `the target has ${cause}` : undefined,
      };
    },
  };
}

export const quantileShares = { p50: 0.5, p95: 0.95 };

/** The worst latency, kept finite so that it can be averaged and interpolated. */
const forever = Number.MAX_SAFE_INTEGER;

/** A case's mean time, and how many of its answers lack one. Absent when none of them is timed by design. */
export function timeBounds(
  attempts: readonly Attempt[],
  time: "seconds" | "firstToken",
  plan: Plan,
): (Bounds & { readonly missing: number }) | undefined {
  const steps = attempts
    .map(({ answered }) => answered)
    .filter((step) => !(time === "seconds" && isWarmUp(step, plan)));
  if (steps.length === 0) return undefined;
  const times = steps.map((step) => (step?.answer ? step[time] : null));
  return {
    lowest: meanOf(times.map((seconds) => seconds ?? 0)),
    highest: meanOf(times.map((seconds) => seconds ?? forever)),
    missing: steps.filter((step) => step?.answer && typeof step[time] !== "number").length,
  };
}

/** The first answers of a program that does not say when it is ready are never timed, whatever they are. */
function isWarmUp(step: Step | undefined, { target, answersFrom }: Plan): boolean {
  return (
    step?.answer !== undefined &&
    step.seconds === null &&
    "command" in target.identity &&
    (!step.reused || !!answersFrom)
  );
}

function lacking(errors: number, pending: number, missing: number, what: string): string {
  return [
    errors && count(errors, "error"),
    missing && `${count(missing, "answer")} without a ${what}`,
    pending && `${count(pending, "step")} to do`,
  ]
    .filter(Boolean)
    .join(" and ");
}
