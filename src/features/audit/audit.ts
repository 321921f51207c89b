import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InvalidInput } from "../../core/errors.ts";
import { bearsOnAnswers } from "../../core/gate.ts";
import { planScorer } from "../../core/plan.ts";
import type { RunCase } from "../../core/run.ts";
import type { StoreOptions, SuiteOptions } from "../../engine/options.ts";
import { resolveGates } from "../../engine/resolve-gates.ts";
import { isError, type SuiteSource, withSuite } from "../../engine/session.ts";
import { readBaseline } from "../../gates/baseline/file.ts";
import { agreementOf } from "../../gates/calibration-file.ts";
import { isUnmarked, markedAmong } from "../../gates/marked-cases.ts";
import { summarise } from "../../gates/summarise.ts";
import { shownPath } from "../../io/paths.ts";
import { readText } from "../../io/text.ts";
import type { Summary } from "../../results/summary.ts";
import { isMovingAlias } from "../../scorers/judge/judge-model.ts";
import { Store } from "../../store/store.ts";
import type { Suite } from "../../suite/load.ts";
import { inspectSuite } from "../../suite/verify.ts";
import { fingerprintOf, isWholeSuite, lastProof, proofStore } from "../prove/index.ts";
import type { AuditEvidence } from "./evidence.ts";
import { type Audit, gradeSuite } from "./grade.ts";
import { pipelinesOf } from "./pipeline-files.ts";

/** Grades a suite out of 14 from what is on disk, offline, and names the next thing to improve. */
export function audit(source: SuiteSource, options: SuiteOptions & StoreOptions = {}): Promise<Audit> {
  return withSuite(source, options, "check", async ({ suite }) => {
    const { name, config, folder, resources } = suite;
    const home = suite.isPreset ? resolve(".") : folder;
    const { cases, unreviewed } = await readCases(suite);
    const scorers = suite.scorers.map((scorer) => planScorer(scorer, suite.secrets));
    const { gates } = await resolveGates(suite, true);
    const judges = scorers
      .filter(({ models }) => models.length > 0)
      .map(async (scorer) => ({
        name: scorer.name,
        aliases: scorer.models.filter(isMovingAlias),
        agreement: await agreementOf(folder, scorer),
      }));
    const page = shownPath(join(home, "BASELINE.md"));
    const fingerprint = fingerprintOf({ scorers, gates }, cases);
    const proof = lastProof(proofStore(suite, options));
    const store = new Store(options.store);
    return gradeSuite({
      ...{ name, unreviewed, scorers, gates },
      cases: cases.filter(isUnmarked),
      marked: cases.filter((runCase) => !isUnmarked(runCase)),
      hole: markedAmong(cases, gates).hole,
      counts: config.verify?.counts,
      declared: config.declared ?? {},
      judges: await Promise.all(judges),
      userAliases: [suite.target?.user?.model.id ?? []].flat().filter(isMovingAlias),
      baseline: await baselineIn(home, suite),
      page: existsSync(page) ? await readText(page, resources) : undefined,
      pipelines: pipelinesOf(suite, home),
      proof: proof && { ...proof, current: proof.fingerprint === fingerprint },
      last: lastRun(store, suite),
      ...storedRuns(store, cases.length, fingerprint),
    });
  });
}

/** Unmet counts cost a point. Any other fault of the cases leaves nothing to grade. */
async function readCases(suite: Suite): Promise<Pick<AuditEvidence, "cases" | "unreviewed">> {
  const cases: RunCase[] = [];
  const config = { ...suite.config, verify: { ...suite.config.verify, counts: undefined } };
  const { problems, unreviewed } = await inspectSuite(
    { ...suite, config },
    { offline: true, onCase: (runCase) => cases.push(runCase), onDownload: () => undefined },
  );
  if (problems.some(isError)) throw new InvalidInput(problems);
  return { cases, unreviewed };
}

async function baselineIn(home: string, { gates }: Suite): Promise<AuditEvidence["baseline"]> {
  const file = shownPath(resolve(home, gates.find((gate) => "baseline" in gate)?.baseline ?? "baseline.json"));
  try {
    return { file, content: await readBaseline(file) };
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return { file, fault: error.problems[0]?.message };
  }
}

function lastRun(store: Store, { source, name }: Suite): Summary | undefined {
  for (const run of store.runs()) {
    const { plan } = run.info;
    if ((plan.source ?? plan.suite) !== (source ?? name) || plan.answersFrom || !isWholeSuite(plan)) continue;
    const summary = summarise(run);
    if (!summary.stopped) return summary;
  }
  return undefined;
}

function storedRuns(store: Store, cases: number, fingerprint: string): Pick<AuditEvidence, "latest" | "blocked"> {
  let latest: Summary | undefined;
  for (const run of store.runs()) {
    if (run.info.cases !== cases || fingerprintOf(run.info.plan, run.entries()) !== fingerprint) continue;
    const summary = summarise(run);
    if (summary.stopped) continue;
    const isAnswered = !summary.errors.some(({ step }) => step === "target" || step === "user");
    if (!summary.earlyStop && isAnswered) latest ??= summary;
    if (summary.gates.some((gate) => gate.status === "failed" && bearsOnAnswers(gate)))
      return { latest, blocked: summary.run };
  }
  return { latest };
}
