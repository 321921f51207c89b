import { type Gate, isThreshold, type ThresholdGate } from "../core/gate.ts";
import type { RunReader } from "../core/run.ts";
import { count, grouped } from "../core/wording.ts";
import type { Attempt } from "../results/attempts.ts";
import { type GateDecider, type GateResult, withKnownFailures } from "../results/gate-result.ts";
import { isAsked, OrderedCases } from "../results/random-order.ts";
import { sampleFigures } from "../results/sample-figures.ts";
import { computeSummary, type Summary } from "../results/summary.ts";
import type { BaselineGate } from "./baseline/gate.ts";
import { deciderOf } from "./gates.ts";
import { fallenCaseGate, gateReader, populationOf, SequentialGate } from "./sequential-gate.ts";

const everyCase = Symbol("every case");

/**
 * The summary of a run that `--until-decided` stopped, unless its other cases have since been asked. Each figure and
 * gate rests on its own cases in the run's order, up to the first that was not asked. Those past it were asked for
 * the sake of another gate, and would bias this one.
 */
export function earlySummary(
  run: RunReader,
  seed: string,
  onCase?: (attempts: readonly Attempt[]) => void,
): Summary | undefined {
  const { info } = run;
  const reader = gateReader(info);
  const thresholds = info.plan.gates.filter(isThreshold);
  const populations = thresholds.map((gate) => populationOf(gate, reader.metrics));
  const onAllCases = new Map(thresholds.map((gate) => [gate, deciderOf(gate, info)]));
  const asked = new Set<number>();
  const categories = new Set<string>();
  const cases = new OrderedCases<Gate | string | symbol>(run, seed, (entry, rank) => {
    const { category } = entry.case;
    const attempts = reader.of(entry);
    if (isAsked(entry)) asked.add(rank);
    if (category !== undefined) categories.add(category);
    for (const decider of onAllCases.values()) decider.add(attempts);
    return [everyCase, category ?? [], thresholds.filter((_, index) => populations[index]?.(entry))].flat();
  });
  if (asked.size === info.cases) return undefined;

  const askedCases = cases.part([...asked]);

  function sampleOf(group: Gate | string | symbol): [sample: RunReader, size: number] {
    const ranks = cases.ranksOf(group);
    const gap = ranks.findIndex((rank) => !asked.has(rank));
    return [cases.part(gap < 0 ? ranks : ranks.slice(0, gap)), ranks.length];
  }

  function decideThreshold(gate: ThresholdGate): GateResult {
    const [sample, size] = sampleOf(gate);
    const [decider, test] = [deciderOf(gate, info), new SequentialGate(gate, info, reader.metrics, size)];
    for (const entry of sample.entries()) {
      const attempts = reader.of(entry);
      decider.add(attempts);
      test.add(attempts);
    }
    const [onSample, onAll, used] = [decider.decide(), onAllCases.get(gate)?.decide(), sample.info.cases];
    const knownFailures = onAll?.knownFailures ?? 0;
    if (used === size) return withKnownFailures(onSample, knownFailures);
    if (onAll && onAll.status !== "inconclusive")
      return withKnownFailures({ ...onAll, reason: "decided whatever the unasked cases would score" }, knownFailures);
    const progress = `${test.status === "inconclusive" ? "undecided after" : "decided on"} ${grouped(used)} of its ${count(size, "case")}`;
    const reason = [progress, used && onSample.reason].filter(Boolean).join("\n");
    return withKnownFailures({ ...onSample, status: test.status, reason }, knownFailures);
  }

  function decideBaseline(gate: BaselineGate): GateResult {
    const result = { ...gate.decide(), toAsk: 0 };
    if (result.status === "failed") return result;
    const reason = `undecided after ${grouped(asked.size)} of its ${count(info.cases, "case")}, since it passes only on all`;
    return { ...result, status: "inconclusive", regressed: [], reason };
  }

  const deciders = info.plan.gates.map((gate): GateDecider => {
    if ("minAgreement" in gate) return deciderOf(gate, info);
    if (isThreshold(gate))
      return { ...onAllCases.get(gate), add: () => undefined, decide: () => decideThreshold(gate) };
    const fallen = fallenCaseGate(gate, info);
    return {
      add: (attempts) => fallen.add(attempts),
      decide: () => decideBaseline(fallen),
      blocking: (result) => fallen.blocking(result),
      compare: (result) => fallen.compare(result),
    };
  });
  const { metrics, turns, passK, latency, firstToken } = sampleFigures(...sampleOf(everyCase));
  return {
    ...computeSummary(askedCases, deciders, onCase),
    ...{ cases: info.cases, earlyStop: info.earlyStop, metrics, turns, passK, latency, firstToken },
    categories: Object.fromEntries([...categories].map((name) => [name, sampleFigures(...sampleOf(name)).metrics])),
  };
}
