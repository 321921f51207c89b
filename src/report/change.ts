import { triesOf } from "../core/gate.ts";
import { count, grouped, some } from "../core/wording.ts";
import { commandLine } from "../io/shell.ts";
import { type ChangedCase, type ChangeKind, changeKinds } from "../results/change.ts";
import { diagnoses } from "../results/diagnosis.ts";
import type { ReviewedRow } from "../results/reviewed-rows.ts";
import type { Summary } from "../results/summary.ts";

export const kindWords: Readonly<Record<ChangeKind, string>> = {
  regressed: "regressed",
  new: "new and failing",
  failing: "failing",
  error: "with an error",
  unstable: "unstable",
  fixed: "fixed",
  known: "known",
};

type Compared = Pick<Summary, "change" | "gates" | "answers">;

/** The counts that a report opens on. None is claimed to have regressed only once a baseline gate has passed. */
export function changeCounts({ change, gates }: Compared): string[] {
  const baselines = gates.filter((gate) => "baseline" in gate);
  const isCleared = baselines.length > 0 && baselines.every(({ status }) => status === "passed");
  return changeKinds
    .filter((kind) => change.counts[kind] > 0 || (kind === "regressed" && isCleared))
    .map((kind) => `${grouped(change.counts[kind])} ${kindWords[kind]}`);
}

/** What those counts leave out, and would be misread without. */
function changeCaveats({ change, gates, answers }: Compared): string[] {
  const isOpen = gates.some((gate) => "baseline" in gate && gate.status === "inconclusive");
  const failed = gates.filter(({ status }) => status === "failed").length;
  return [
    answers.pending > 0 && "unfinished",
    isOpen && answers.pending === 0 && `undecided against ${change.baseline}`,
    failed > 0 && change.counts.regressed === 0 && `${count(failed, "gate")} failed`,
  ].filter((caveat) => caveat !== false);
}

/** As in "1 regressed, 1 fixed, 1 known". Absent when there is no baseline, and no case to speak of. */
export function describeChange(summary: Compared): string | undefined {
  const counts = changeCounts(summary);
  if (counts.length === 0 && summary.change.baseline === undefined) return undefined;
  return [counts.join(", "), ...changeCaveats(summary)].filter(Boolean).join("; ") || undefined;
}

/** The same with the names of the cases, for a list of runs. Absent without a baseline. */
export function describeMoves(summary: Compared): string | undefined {
  if (summary.change.baseline === undefined) return undefined;
  const named = (["regressed", "new", "fixed"] as const).flatMap((kind) => {
    const ids = casesOfKind(summary, kind).map(({ id }) => id);
    return ids.length > 0 ? `${kindWords[kind]}: ${some(ids)}` : [];
  });
  return [describeChange(summary), named.length > 0 && `(${named.join("; ")})`].filter(Boolean).join(" ") || undefined;
}

const brief = (score: number): number => Number(score.toFixed(2));

function describeMove({ metric, part, before, now }: ChangedCase): string | undefined {
  if (metric === undefined || metric === "pass" || triesOf(metric) || now === undefined) return undefined;
  const score = `${metric}${part ? ` of ${part}` : ""} ${brief(now)}`;
  return before === undefined || before === now ? score : `${score}, was ${brief(before)}`;
}

/** What is wrong with a case, without its kind. */
export function describeFault(change: ChangedCase): string {
  const { diagnosis, kind } = change;
  const cause = diagnosis === "error" ? "has an error" : diagnosis && diagnoses[diagnosis];
  const faults = [cause, describeMove(change)].filter(Boolean);
  return faults.join("; ") || (kind === "known" ? "is under the top of its scale" : "fails when asked again");
}

/** The same after its kind, where that says more than the fault does. */
export function describeCase(change: ChangedCase): string {
  const isPlain = change.kind === "failing" || change.kind === "error";
  return isPlain ? describeFault(change) : `${kindWords[change.kind]} (${describeFault(change)})`;
}

/** A known failure, and why it is no news. A mark must not hide that the case did better in the baseline. */
export function describeKnown(change: ChangedCase, { change: { baseline } }: Pick<Summary, "change">): string {
  const { knownFailure, metric, before, now } = change;
  if (knownFailure === undefined) {
    const share = metric === "pass" && before ? `, ${Math.round((1 - before) * 100)}% of the time` : "";
    return `${describeCase(change)}: it fails in ${baseline} too${share}`;
  }
  const fell = Number(before) > Number(now) ? `, though it did better in ${baseline}` : "";
  return `${describeCase(change)}${fell}, marked "${knownFailure}"`;
}

/** What a fixed case did, and what is left to do about its mark. */
export function describeFix(change: ChangedCase): string {
  const gain = describeMove(change) ?? "passes now";
  return change.knownFailure === undefined
    ? gain
    : `${gain}. Remove its known_failure ("${change.knownFailure}"), so that the gates guard it`;
}

export function lockCommand({ change: { lock } }: Pick<Summary, "change">): string | undefined {
  return lock && commandLine(lock);
}

export const lockIntro = "To lock the gain in";

export const casesOfKind = ({ change }: Pick<Summary, "change">, wanted: ChangeKind): ChangedCase[] =>
  change.cases.filter(({ kind }) => kind === wanted);

/** Whether a row is shown in full. An old failure takes one line, unless it blocks. */
export const isNews = ({ change, blocks }: ReviewedRow): boolean => blocks || change.kind !== "known";

/** How many cases would be shown in full, errors aside, if there were room for all. */
export function countNews({ change: { counts, cases, blocking } }: Pick<Summary, "change">): number {
  const blocks = new Set(blocking);
  const old = cases.filter(({ id, kind, diagnosis }) => kind === "known" && diagnosis !== "error" && blocks.has(id));
  return counts.regressed + counts.new + counts.failing + counts.unstable + old.length;
}
