import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Baseline } from "../../core/baseline.ts";
import { fieldsRead } from "../../core/case-identity.ts";
import { invalid } from "../../core/errors.ts";
import { type BaselineRule, triesOf } from "../../core/gate.ts";
import { planScorer, planTarget } from "../../core/plan.ts";
import type { RunCase, RunReader, Selection } from "../../core/run.ts";
import { some } from "../../core/wording.ts";
import type { RunOptions } from "../../engine/options.ts";
import { resolveGates } from "../../engine/resolve-gates.ts";
import type { SuiteSource } from "../../engine/session.ts";
import { baselineText, readReplaced } from "../../gates/baseline/file.ts";
import {
  changedScorers,
  coverageOf,
  protectsNothing,
  scorersBehind,
  userChanged,
  userName,
} from "../../gates/baseline/metrics.ts";
import { agreementOf } from "../../gates/calibration-file.ts";
import { shownPath } from "../../io/paths.ts";
import { readText } from "../../io/text.ts";
import { withWritable } from "../../io/writable.ts";
import { writeAtomically } from "../../io/write.ts";
import { Attempts, metricsOf } from "../../results/attempts.ts";
import type { Summary } from "../../results/summary.ts";
import type { Suite } from "../../suite/load.ts";
import { inspectSuite } from "../../suite/verify.ts";
import { knownFailureOf } from "../../text/known-failure.ts";
import { runWith } from "../run/index.ts";
import { withGeneratedPart } from "./generated-part.ts";
import { baselineOf, metricsKept } from "./measure.ts";
import { overviewOf } from "./overview.ts";
import { baselineFrame, baselinePage } from "./page.ts";
import { type BaselineChanges, type BaselineUpdate, updated } from "./update.ts";

export interface BaselineOptions extends Omit<RunOptions, "shard"> {
  /** Replaces the baseline even with a worse one. */
  readonly accept?: boolean;
}

/** The summary of a baseline's run. */
export type BaselineSummary = Summary & BaselineUpdate;

/**
 * Asks every case three times, as often as a gate on pass^k needs, or `repeats` times, and writes `baseline.json` and `BASELINE.md` beside the suite, unless
 * they would replace better results. With `only` or `limit`, the other cases keep their scores.
 */
export function baseline(source: SuiteSource, options: BaselineOptions = {}): Promise<BaselineSummary> {
  return measureWith(source, options, 3).catch((error) => {
    if (error instanceof TooFewRepeats) return measureWith(source, options, error.needed);
    throw error;
  });
}

/** A run's repeats are chosen before its suite is read, and only the suite tells of a gate such as `pass^5`. */
class TooFewRepeats extends Error {
  readonly needed: number;

  constructor(needed: number) {
    super(`a gate needs ${needed} repeats`);
    this.needed = needed;
  }
}

function measureWith(source: SuiteSource, options: BaselineOptions, repeats: number): Promise<BaselineSummary> {
  const { accept = false } = options;
  let earlier: Baseline | undefined;
  return runWith(source, options, {
    name: "baseline",
    repeats,
    async gates(suite, selection) {
      const needed = Math.max(0, ...suite.gates.flatMap((gate) => ("metric" in gate && triesOf(gate.metric)?.k) || []));
      if (needed > repeats && options.repeats === undefined) throw new TooFewRepeats(needed);
      const { data, page } = filesOf(suite);
      await withWritable([data, page], async () => undefined);
      // A damaged file has no cases to keep, so only a whole measurement replaces it.
      earlier = await readReplaced(data, accept && !isPartial(selection));
      const { gates, problems } = await resolveGates(suite, false);
      if (earlier && isPartial(selection)) checkSameScorers(earlier, suite);
      // The suite's own gates speak of all its cases.
      const own = isPartial(selection) ? [] : gates;
      return { gates: earlier && !accept ? [replacing(earlier, suite), ...own] : own, problems };
    },
    after: (summary, run, suite) => conclude(summary, run, suite, earlier),
  });
}

const isPartial = ({ only, limit, offset, shard }: Selection): boolean => Boolean(only ?? limit ?? offset ?? shard);

function checkSameScorers(earlier: Baseline, { scorers, secrets, target }: Suite): void {
  const changed = [...changedScorers(earlier, { scorers: scorers.map((one) => planScorer(one, secrets)) }).keys()];
  if (target && userName in earlier.scorers && userChanged(earlier, planTarget(target, secrets)))
    changed.push(userName);
  if (changed.length === 0) return;
  throw invalid(`${some(changed)} changed since the baseline, so its other cases cannot keep their scores`, {
    fix: "measure them all: leave out --only and --limit",
  });
}

function replacing(content: Baseline, suite: Suite): BaselineRule {
  const { metrics } = suite.gates.find((gate) => "baseline" in gate) ?? {};
  const held = metrics?.filter((metric) => content.metrics.includes(metric));
  return { baseline: filesOf(suite).named, metrics: held, content, replacing: true };
}

/** A preset lives in the package, so its baseline goes to the working folder. */
function filesOf({ gates, folder, isPreset }: Suite): { named: string; data: string; page: string } {
  const named = gates.find((gate) => "baseline" in gate)?.baseline ?? "baseline.json";
  const home = isPreset ? "." : folder;
  return { named, data: shownPath(resolve(home, named)), page: shownPath(join(home, "BASELINE.md")) };
}

async function conclude(
  given: Summary,
  run: RunReader,
  suite: Suite,
  earlier: Baseline | undefined,
): Promise<BaselineSummary> {
  if (given.stopped || (given.answers.errors > 0 && hasUnmarkedError(run)))
    return { ...given, status: "inconclusive", written: [] };
  const summary: Summary = given.gates.every(({ status }) => status === "passed")
    ? { ...given, status: "passed" }
    : given;
  const { baseline: next, changes } = await measure(summary, run, suite, earlier);
  const check = summary.gates.find((gate) => "baseline" in gate);
  if (check && check.status !== "passed") return { ...summary, changes, written: [] };
  // Another case file is for a trial more often than it is the new golden set.
  if (check && run.info.plan.overrides.cases && changes?.removed.length)
    return { ...summary, status: "failed", changes, written: [] };

  const { data, page } = filesOf(suite);
  // The page tells of one run of all the cases.
  const text = changes?.kept ? undefined : await pageOf(summary, run, suite, next);
  await writeAtomically(data, baselineText(next));
  if (text !== undefined) await writeAtomically(page, text);
  const written = text === undefined ? [data] : [data, page];
  // A case that passed once it was asked again has not regressed.
  const told =
    changes && check ? { ...changes, regressed: [], worse: [...changes.regressed, ...changes.worse] } : changes;
  const [lead] = coverageOf(replacing(next, suite), run.info.plan, metricsOf(run.info)).watched;
  if (lead && !protectsNothing(next, lead)) return { ...summary, changes: told, written };
  const status = summary.status === "passed" ? "inconclusive" : summary.status;
  return { ...summary, status, changes: told, written, protectsNothing: true };
}

/** A case that is known to crash must not keep the others from being measured. */
function hasUnmarkedError(run: RunReader): boolean {
  const attempts = new Attempts(run.info);
  for (const entry of run.entries()) {
    if (knownFailureOf(entry.case) === undefined && attempts.of(entry).some(({ errored }) => errored)) return true;
  }
  return false;
}

async function measure(
  summary: Summary,
  run: RunReader,
  suite: Suite,
  earlier: Baseline | undefined,
): Promise<{ baseline: Baseline; changes?: BaselineChanges }> {
  const { plan } = run.info;
  const kept = isPartial(plan.selection) ? earlier : undefined;
  const metrics = kept?.metrics ?? metricsKept(run, summary);
  const measured = baselineOf(
    run,
    summary,
    metrics,
    kept?.reads ?? fieldsRead(plan, Object.keys(scorersBehind(plan, metrics))),
  );
  if (earlier === undefined) return { baseline: measured };
  return updated(earlier, {
    baseline: kept ? { ...measured, scorers: { ...measured.scorers, ...kept.scorers } } : measured,
    cases: kept ? await allCases(suite) : Array.from(run.entries(), ({ steps: _, ...runCase }) => runCase),
    seen: plan.target.fields,
    watched: coverageOf(replacing(earlier, suite), plan, metricsOf(run.info)).watched,
    isPartial: kept !== undefined,
  });
}

async function allCases(suite: Suite): Promise<RunCase[]> {
  const cases: RunCase[] = [];
  await inspectSuite(suite, { offline: true, onCase: (runCase) => cases.push(runCase), onDownload: () => undefined });
  return cases;
}

async function pageOf(summary: Summary, run: RunReader, suite: Suite, { metrics }: Baseline): Promise<string> {
  const { named, page } = filesOf(suite);
  const judges = await Promise.all(
    run.info.plan.scorers
      .filter(({ models }) => models.length > 0)
      .map(async (scorer) => ({
        name: scorer.name,
        models: scorer.models,
        agreement: await agreementOf(suite.folder, scorer),
      })),
  );
  const generated = baselinePage(summary, overviewOf(run, summary, metrics), judges, named);
  return withGeneratedPart(existsSync(page) ? await readText(page, suite.resources) : "", generated, baselineFrame);
}
