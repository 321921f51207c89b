import type { BaselineRule } from "../../core/gate.ts";
import type { Plan } from "../../core/run.ts";
import { count, some } from "../../core/wording.ts";
import type { BaselineResult } from "../../results/gate-result.ts";
import { extraRepeats, type GateDecision } from "./decision.ts";

interface Context {
  readonly gate: BaselineRule;
  readonly plan: Plan;
  readonly ruling: GateDecision;
  /** The judges' model versions that answered in this run. */
  readonly versions: readonly string[];
  readonly isWorthless: boolean;
  /** The compared metrics on which no case has a score. */
  readonly unscored: readonly string[];
}

/** Why a baseline gate came out as it did, a finding a line, with what to do about each. */
export function explain(result: BaselineResult, context: Context): string | undefined {
  const lines = [...findings(result, context), ...(context.gate.replacing ? [] : gaps(result, context))];
  if (result.extraAnswers > 0) lines.push(`${count(result.extraAnswers, "extra answer")} asked, counted in no score`);
  return lines.filter(Boolean).join("\n") || undefined;
}

function findings(
  { toAsk }: BaselineResult,
  { ruling, plan: { repeats, rescored } }: Context,
): (string | false | undefined)[] {
  const first = ruling.fallen.find((fall) => fall.confirmed);
  const idsOf = (falls: GateDecision["fallen"]): string[] => [...new Set(falls.map(({ id }) => id))];
  const confirmed = idsOf(ruling.fallen.filter(({ confirmed, metric }) => confirmed && metric === first?.metric));
  const others = idsOf(ruling.fallen).filter((id) => !confirmed.includes(id));
  return [
    first &&
      `${some(confirmed)}: ${first.metric === "pass" ? `always passed before, and failed all ${first.answers} answers now` : `${first.metric} is under the baseline's on all ${first.answers} answers`}`,
    others.length > 0 && `${some(others)}: fell on every answer so far`,
    ...ruling.drops.map(
      ({ metric, p, significant }) =>
        `${metric} looked low, and over ${repeats + extraRepeats} repeats it is ${significant ? "lower than in the baseline" : "within chance of the baseline"} (p = ${Number(p.toPrecision(2))})`,
    ),
    toAsk > 0 &&
      `cases must be asked again before it can be decided${rescored ? ", which a rescored run cannot do" : ": resume this run"}`,
    toAsk === 0 &&
      ruling.status === "inconclusive" &&
      `the steps that failed or gave no score could decide it either way${ruling.doubted.length > 0 ? `: ${some(ruling.doubted)}` : ""}`,
  ];
}

function gaps(result: BaselineResult, { gate, plan, versions, isWorthless, unscored }: Context): (string | false)[] {
  const { added, removed, edited, unaccepted, skipped, changedScorers } = result;
  const known = Object.values(gate.content.scorers).flatMap(({ versions = [] }) => versions);
  const moved = versions.filter((version) => known.length > 0 && !known.includes(version));
  const blocking = new Set(unaccepted);
  const fine = (ids: readonly string[]): string[] => ids.filter((id) => !blocking.has(id));
  const unwatched = plan.scorers.filter(
    ({ name, kind }) =>
      !gate.metrics &&
      ["retrieval", "judge", "grounded"].includes(kind) &&
      !gate.content.scorers[name] &&
      !changedScorers.includes(name),
  );
  const news = {
    "new, and so not compared": fine(added),
    "edited, and so not compared": fine(edited),
    "removed, and so not compared": removed,
    [`${count(skipped.length, "case")} now skipped by a scorer`]: skipped,
    "not in the baseline, and so not watched": unwatched.map(({ name }) => name),
  };
  return [
    isWorthless &&
      "nothing passes in this baseline, so it protects nothing: mend the assistant, then run `bareme baseline SUITE`",
    !isWorthless &&
      unaccepted.length > 0 &&
      `${some(unaccepted)}: new or edited since the baseline, and not passing now. Mend that, or accept it with \`${acceptance(unaccepted)}\``,
    changedScorers.length > 0 &&
      `${some(changedScorers)} changed since the baseline, so scores cannot be compared: measure it again with \`bareme baseline\``,
    changedScorers.length === 0 &&
      moved.length > 0 &&
      `the judge answered as ${some(moved)}, and as ${some(known)} in the baseline`,
    unscored.length > 0 && `no case of this run has a score on ${some(unscored)}`,
    gate.content.metrics.length === 0 && "the baseline holds no score",
    ...Object.entries(news).map(([what, names]) => names.length > 0 && `${what}: ${some(names)}`),
  ];
}

/** A few cases are measured alone, if a shell takes their ids as they are. */
function acceptance(ids: readonly string[]): string {
  const few = ids.length <= 3 && ids.every((id) => /^[\p{L}\p{N}_.-]+$/u.test(id));
  return ["bareme baseline SUITE --accept", ...(few ? ids.map((id) => `--only id=${id}`) : [])].join(" ");
}
