import type { Plan, RunReader } from "../core/run.ts";
import { type Attempt, metricsOf } from "../results/attempts.ts";
import { type CaseLine, lineOf } from "../results/case-lines.ts";
import { hasStoppedEarly } from "../results/random-order.ts";
import { computeSummary, type Summary } from "../results/summary.ts";
import { DigestWriter, readLines, readWhole } from "../store/digest.ts";
import type { RunJournal } from "../store/run-journal.ts";
import { measureCommand } from "./baseline/measure-command.ts";
import { earlySummary } from "./early-summary.ts";
import { deciderOf } from "./gates.ts";

/**
 * A run's summary with its gates decided, and for `onLine` each case's line. It is read from the run's digest while
 * that holds, since working it out takes seconds for 100,000 cases.
 */
export function summarise(run: RunReader, onLine?: (line: CaseLine) => void): Summary {
  return withLock(readOrCompute(run, onLine), run.info.plan);
}

/** Adds the command that records the fixed cases. Its paths depend on the reader's folder, so it is made anew each time. */
function withLock(summary: Summary, plan: Plan): Summary {
  const { change } = summary;
  const gains = change.cases.flatMap(({ id, kind, before }) => (kind === "fixed" && before !== undefined ? id : []));
  if (gains.length === 0 || plan.purpose === "baseline") return summary;
  return { ...summary, change: { ...change, lock: measureCommand(plan, gains) } };
}

function readOrCompute(run: RunReader, onLine?: (line: CaseLine) => void): Summary {
  const kept = readWhole<Summary>(run);
  const lines = kept && onLine ? readLines<CaseLine>(run, kept.earlyStop && kept.asked) : [];
  if (kept && lines) {
    for (const line of lines) onLine?.(line);
    return kept;
  }
  const { info } = run;
  const metrics = metricsOf(info);
  const onCase = onLine && ((attempts: readonly Attempt[]) => onLine(lineOf(run, metrics, attempts)));
  const early = info.order && hasStoppedEarly(run) && earlySummary(run, info.order.seed, onCase);
  if (early) return early;
  // A shard decides no gate, and needs its baseline only to tell what changed.
  const gates = info.plan.gates.filter((gate) => "baseline" in gate || !info.plan.selection.shard);
  return computeSummary(
    run,
    gates.map((gate) => deciderOf(gate, info)),
    onCase,
  );
}

/** Summarises a run anew, and keeps the result as its digest. */
export function keepSummary(run: RunJournal): Summary {
  const digest = new DigestWriter<Summary, CaseLine>(run);
  const summary = summarise(run, (line) => digest.add(line));
  if (run.info.earlyStop && !summary.earlyStop) run.update({ earlyStop: undefined });
  digest.end(summary);
  return summary;
}
