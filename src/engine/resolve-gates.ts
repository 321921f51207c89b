import { invalid, type Problem } from "../core/errors.ts";
import type { AgreementGate, BaselineRule, Gate } from "../core/gate.ts";
import { suggest } from "../core/names.ts";
import { planScorer } from "../core/plan.ts";
import type { Suite } from "../suite/load.ts";
import { collectProblems } from "../suite/parts.ts";

/** A suite's gates with the evidence that they read from disk, and what is wrong with that evidence. */
export interface ResolvedGates {
  readonly gates: readonly Gate[];
  readonly problems: readonly Problem[];
}

export async function resolveGates(suite: Suite, withBaseline: boolean): Promise<ResolvedGates> {
  const gates: Gate[] = [];
  const problems: Problem[] = [];
  for (const [index, gate] of suite.gates.entries()) {
    if (!("baseline" in gate)) gates.push(gate);
    else if (withBaseline) {
      await collectProblems(problems, suite.document.placeOf(["gates", index]), async () =>
        gates.push(await baselineGate(suite, gate)),
      );
    }
  }
  await collectProblems(problems, { file: suite.file }, async () => gates.push(...(await agreementGates(suite))));
  return { gates, problems };
}

async function baselineGate(suite: Suite, gate: Omit<BaselineRule, "content">): Promise<BaselineRule> {
  const { readBaseline } = await import("../gates/baseline/file.ts");
  const content = await readBaseline(suite.resources.resolve(gate.baseline));
  const unknown = gate.metrics?.find((metric) => !content.metrics.includes(metric));
  if (unknown !== undefined)
    throw invalid(`the baseline has no metric "${unknown}"`, { fix: suggest(unknown, content.metrics) });
  return { ...gate, content };
}

async function agreementGates({ config, scorers, secrets, folder, hasAllScorers }: Suite): Promise<AgreementGate[]> {
  const gates: AgreementGate[] = [];
  for (const [index, entry] of (hasAllScorers ? (config.scorers ?? []) : []).entries()) {
    const minAgreement = typeof entry === "object" && "judge" in entry ? entry.judge?.minAgreement : undefined;
    const scorer = scorers[index];
    if (minAgreement === undefined || scorer === undefined) continue;
    const { agreementOf } = await import("../gates/calibration-file.ts");
    gates.push({ metric: scorer.name, minAgreement, measured: await agreementOf(folder, planScorer(scorer, secrets)) });
  }
  return gates;
}
