import { isLatency, latencyMetrics, passMetric, triesOf } from "../../core/gate.ts";
import type { CaseQuery } from "../../results/case-query.ts";
import type { GateResult, Status } from "../../results/gate-result.ts";
import type { Summary } from "../../results/summary.ts";
import { describeGate, gateValue } from "../phrases.ts";

export interface GateView {
  readonly rule: string;
  readonly value: string;
  readonly status: Status;
  readonly reason?: string;
  /** Set when some cases keep it from passing. */
  readonly cases?: GateCases;
}

interface GateCases {
  /** What they have in common, as it follows the word "cases". */
  readonly which: string;
  /** The list of them, the worst first. */
  readonly query: Pick<CaseQuery, "gate" | "sort">;
  /** The metric to show beside each. */
  readonly metric: string;
}

export function gateViews(summary: Summary): GateView[] {
  return summary.gates.map((gate, index) => {
    const which = whichCases(gate, summary);
    const metric = triesOf(gate.metric) ? passMetric.name : gate.metric;
    return {
      rule: describeGate(gate),
      value: gateValue(gate, summary),
      status: gate.status,
      reason: gate.reason,
      cases: which ? { which, metric, query: { gate: String(index + 1), sort: worstFirst(gate, metric) } } : undefined,
    };
  });
}

function whichCases(gate: GateResult, { answers, metrics, earlyStop }: Summary): string | false {
  if (gate.status === "passed" || "minAgreement" in gate) return false;
  const lacksSteps = gate.errors + answers.pending > 0;
  if ("baseline" in gate) {
    const isNamed = gate.status === "failed" || gate.regressed.length + gate.unaccepted.length > 0;
    const lacksScores = gate.metrics.some((name) => metrics[name]?.missing || metrics[name]?.errors);
    return isNamed ? "that hold it back" : (lacksSteps || lacksScores) && "that lack evidence";
  }
  if (gate.status === "failed") return "that fall short";
  return (lacksSteps || gate.missing > 0 || (gate.scored > 0 && !earlyStop)) && "that lack evidence";
}

function worstFirst(gate: GateResult, metric: string): string | undefined {
  if (gate.status !== "failed" || !("missing" in gate)) return undefined;
  const sign = gate.min === undefined || Number(gate.value) > Number(gate.max) ? "-" : "";
  if (!isLatency(metric)) return `${sign}metric:${metric}`;
  return latencyMetrics[metric][0] === "seconds" ? `${sign}latency` : undefined;
}
