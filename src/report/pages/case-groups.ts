import { isLatency, isThreshold, passMetric, type ThresholdGate, triesOf } from "../../core/gate.ts";
import { lastRepeat, type RunInfo, type RunReader } from "../../core/run.ts";
import { matcher } from "../../core/where.ts";
import { deciderOf } from "../../gates/gates.ts";
import { type Attempt, Attempts } from "../../results/attempts.ts";
import { type CaseGroups, errorKey, gateKey, otherErrors } from "../../results/case-query.ts";
import { isInGroup } from "../../results/failures.ts";
import type { BaselineResult, GateResult } from "../../results/gate-result.ts";
import { rowOf } from "../../results/rows.ts";
import type { Summary } from "../../results/summary.ts";
import { knownFailureOf } from "../../text/known-failure.ts";

type CaseTest = (attempts: readonly Attempt[], first: Attempt) => boolean;

/** The cases behind each gate that did not pass and each kind of error. It reads the whole run, so it waits to be asked for. */
export function caseGroups(run: RunReader, { gates, errors, answers, change }: Summary): CaseGroups {
  const reader = new Attempts(run.info);
  const tests = gates.map((result, index) => gateTest(result, index, change, run.info, reader));
  const groups: Record<string, number[]> = {};
  if (answers.errors === 0 && !tests.some(Boolean)) return groups;

  function errorKeys(attempt: Attempt): string[] {
    return Object.entries(attempt.errored ? rowOf(run, reader, attempt).errors : {}).map(([step, message]) =>
      errorKey(errors.findIndex((group) => isInGroup(group, step, message)) + 1 || otherErrors),
    );
  }

  for (const entry of run.entries()) {
    const attempts = reader.of(entry);
    const isGated = knownFailureOf(entry.case, run.info.plan) === undefined;
    const held = tests.flatMap((test, index) =>
      isGated && test?.(attempts, attempts[0] as Attempt) ? gateKey(index + 1) : [],
    );
    for (const key of new Set([...held, ...attempts.flatMap(errorKeys)])) {
      groups[key] ??= [];
      groups[key].push(entry.position);
    }
  }
  return groups;
}

function gateTest(
  result: GateResult,
  index: number,
  change: Summary["change"],
  info: RunInfo,
  reader: Attempts,
): CaseTest | undefined {
  const gate = info.plan.gates[index];
  if (gate === undefined || result.status === "passed") return undefined;
  if ("baseline" in result) return baselineTest(result, change, reader);
  if (!isThreshold(gate)) return undefined;
  return result.status === "failed" ? failsAlone(gate, info) : lacksEvidence(gate, info);
}

function decideAlone(gate: ThresholdGate, info: RunInfo, attempts: readonly Attempt[]): GateResult {
  const decider = deciderOf(gate, info);
  decider.add(attempts);
  return decider.decide();
}

function failsAlone(gate: ThresholdGate, info: RunInfo): CaseTest {
  return (attempts) => decideAlone(gate, info, attempts).status === "failed";
}

function lacksEvidence(gate: ThresholdGate, info: RunInfo): CaseTest {
  const concerns = matcher(gate.where);
  const metric = triesOf(gate.metric) ? passMetric.name : gate.metric;
  const isToDo = ({ answered, marks }: Attempt): boolean =>
    isLatency(metric) ? answered === undefined : marks[metric]?.status === "pending";
  return (attempts, { entry }) => {
    if (!concerns(entry.case)) return false;
    if (attempts.some(isToDo)) return true;
    const alone = decideAlone(gate, info, attempts);
    const isInDoubt = alone.status === "inconclusive" && alone.scored > 0;
    return isInDoubt || alone.errors > 0 || ("missing" in alone && alone.missing > 0);
  };
}

/** Those that the gate names; where the total fell, all that are lower; and while it is undecided, those without a score. */
function baselineTest(result: BaselineResult, { cases }: Summary["change"], reader: Attempts): CaseTest {
  const dropped = result.drops.flatMap(({ metric, significant }) => (significant ? metric : []));
  const lower = cases.filter(({ kind, metric = "" }) => kind === "regressed" && dropped.includes(metric));
  const named = new Set([...result.regressed, ...result.unaccepted, ...lower.map(({ id }) => id)]);
  const lacksScore = ({ marks }: Attempt): boolean =>
    result.metrics.some((metric) => ["error", "missing", "pending"].includes(marks[metric]?.status ?? ""));
  return (attempts, { entry }) => {
    if (named.has(entry.case.id)) return true;
    const last = Math.max(attempts.length, lastRepeat(entry));
    return result.status === "inconclusive" && reader.of(entry, 1, last).some(lacksScore);
  };
}
