import type { BaselineRule } from "../../core/gate.ts";
import type { Plan } from "../../core/run.ts";
import { count, some } from "../../core/wording.ts";
import { commandLine } from "../../io/shell.ts";
import type { BaselineResult } from "../../results/gate-result.ts";
import { extraRepeats, type GateDecision } from "./decision.ts";
import { measureCommand, mostNamed } from "./measure-command.ts";

/** What keeps a baseline gate from being green, though nothing has regressed. */
export interface Gaps {
  /** The cases that the baseline cannot vouch for and that fail, or err. */
  readonly failing: readonly string[];
  readonly erring: readonly string[];
  /** The suite's metrics that the baseline lacks, and those of them on which a case fails. */
  readonly unwatched: readonly string[];
  readonly unmeasured: readonly string[];
  /** The compared metrics on which no case has a score. */
  readonly unscored: readonly string[];
  /** Set when most cases have been replaced, and there are only grades to go by. */
  readonly mostlyNew: boolean;
  readonly isWorthless: boolean;
  /** Set when marks leave only cases that had the worst score already. */
  readonly isAllMarked: boolean;
}

interface Circumstances {
  readonly rule: BaselineRule;
  readonly plan: Plan;
  readonly decision: GateDecision;
  readonly gaps: Gaps;
  /** The judges' model versions that answered in this run. */
  readonly versions: readonly string[];
  /** Whether `--only` would take a case of the baseline along with this one, as it ignores letter case and accents. */
  hasLookalike(id: string): boolean;
}

type Lines = (string | false | undefined)[];

/** Why a baseline gate came out as it did, a finding a line, with what to do about each. */
export function explain(result: BaselineResult, circumstances: Circumstances): string | undefined {
  const lines = [
    ...regressions(result, circumstances),
    ...(circumstances.rule.replacing ? [] : [...obstacles(result, circumstances), ...news(result, circumstances)]),
    result.extraAnswers > 0 && `${count(result.extraAnswers, "extra answer")} asked, counted in no score`,
  ];
  return lines.filter(Boolean).join("\n") || undefined;
}

function regressions({ toAsk }: BaselineResult, { decision, plan: { repeats, answersFrom } }: Circumstances): Lines {
  const { fallen, drops, doubted, status } = decision;
  const first = fallen.find((fall) => fall.confirmed);
  const sure = fallen.filter(({ confirmed, metric }) => confirmed && metric === first?.metric);
  const ids = new Set(sure.map(({ id }) => id));
  const [confirmed, others] = [namesOf(sure), namesOf(fallen.filter(({ id }) => !ids.has(id)))];
  return [
    first?.metric === "pass" && `${some(confirmed)}: always passed before, and failed all ${first.answers} answers now`,
    first &&
      first.metric !== "pass" &&
      `${some(confirmed)}: ${first.metric} is under the baseline's on all ${first.answers} answers`,
    others.length > 0 && `${some(others)}: fell on every answer so far`,
    ...drops.map(({ metric, p, significant }) => {
      const finding = significant ? "lower than in the baseline" : "within chance of the baseline";
      return `${metric} looked low, and over ${repeats + extraRepeats} repeats it is ${finding} (p = ${Number(p.toPrecision(2))})`;
    }),
    toAsk > 0 &&
      `cases must be asked again before it can be decided${answersFrom ? ", which a rescored run cannot do" : ": resume this run"}`,
    toAsk === 0 &&
      status === "inconclusive" &&
      `the steps that failed or gave no score could decide it either way${doubted.length > 0 ? `: ${some(doubted)}` : ""}`,
  ];
}

/** Each case once, with the first of its parts that fell. */
function namesOf(falls: GateDecision["fallen"]): string[] {
  const parts = new Map<string, string | undefined>();
  for (const { id, part } of falls) parts.set(id, parts.get(id) ?? part);
  return [...parts].map(([id, part]) => (part ? `${id} (${part})` : id));
}

function obstacles({ changedScorers }: BaselineResult, { rule, plan, gaps, hasLookalike }: Circumstances): Lines {
  const measureAgain = `measure it again with \`${commandLine(measureCommand(plan))}\``;
  // `--accept` must reach no other case. Without it, `baseline` records new failures and refuses a regression.
  const acceptance = (ids: readonly string[]): string => {
    const isNarrow = ids.length <= mostNamed && !ids.some(hasLookalike);
    return commandLine(isNarrow ? measureCommand(plan, ids, "--accept") : measureCommand(plan));
  };
  const { failing, erring, unmeasured, unscored, mostlyNew, isWorthless } = gaps;
  const changed = "new or edited since the baseline";
  return [
    isWorthless && `nothing passes in this baseline, so it protects nothing: mend the assistant, and ${measureAgain}`,
    !isWorthless &&
      failing.length > 0 &&
      `${some(failing)}: ${changed}, and failing now. Mend that, or accept it with \`${acceptance(failing)}\``,
    !isWorthless &&
      erring.length > 0 &&
      `${some(erring)}: ${changed}, with an error now. Once they get a score, \`${acceptance(erring)}\` accepts it`,
    changedScorers.length > 0 &&
      `${some(changedScorers)} changed since the baseline, so scores cannot be compared: ${measureAgain}`,
    unmeasured.length > 0 &&
      `the baseline has no ${some(unmeasured)}, on which cases do badly: mend them, or ${measureAgain}`,
    gaps.isAllMarked && "every case that did well in the baseline is marked known_failure, so none is guarded",
    mostlyNew && `most cases are new, and their grades have nothing to be compared with: ${measureAgain}`,
    unscored.length > 0 && `no case of this run has a score on ${some(unscored)}`,
    rule.content.metrics.length === 0 && "the baseline holds no score",
  ];
}

function news(result: BaselineResult, { rule, gaps, versions }: Circumstances): Lines {
  const { added, removed, edited, unaccepted, skipped, changedScorers, metrics } = result;
  const known = Object.values(rule.content.scorers).flatMap(({ versions = [] }) => versions);
  const moved = versions.filter((version) => known.length > 0 && !known.includes(version));
  const told = new Set(unaccepted);
  const grades = metrics.filter((metric) => metric !== "pass");
  const lists = {
    "new, and so not compared": added.filter((id) => !told.has(id)),
    [`edited, and so ${grades.length > 0 ? `compared only on ${some(grades)}` : "not compared"}`]: edited.filter(
      (id) => !told.has(id),
    ),
    "removed, and so not compared": removed,
    [`${count(skipped.length, "case")} now skipped by a scorer`]: skipped,
    "not in the baseline, and so not compared": gaps.unwatched.filter((metric) => !gaps.unmeasured.includes(metric)),
  };
  return [
    changedScorers.length === 0 &&
      moved.length > 0 &&
      `the judge answered as ${some(moved)}, and as ${some(known)} in the baseline`,
    ...Object.entries(lists).map(([what, names]) => names.length > 0 && `${what}: ${some(names)}`),
  ];
}
