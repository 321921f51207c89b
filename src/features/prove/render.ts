import { count, grouped, some } from "../../core/wording.ts";
import { describeGate, describeUsage, none } from "../../report/phrases.ts";
import { drawLabelled, drawTable, inert, joinBlocks, oneLine, paint, type Screen, wrap } from "../../report/screen.ts";
import { marks } from "../../report/terminal.ts";
import { degradations } from "./degrade/index.ts";
import type { DegradationResult, Proof } from "./proof.ts";

const results: Readonly<Record<DegradationResult["result"], string>> = {
  caught: `${marks.passed.sign} blocked`,
  through: `${marks.failed.sign} got through`,
  inconclusive: `${marks.inconclusive.sign} undecided`,
  unfit: `${none} fits no case`,
};

/** A block by gates that could not be decided is told apart, since such a run exits 3 and not 1. */
function resultOf({ result, gates }: Pick<DegradationResult, "result" | "gates">): string {
  return results[result] + (result === "caught" && gates[0]?.status === "inconclusive" ? " (exit 3)" : "");
}

/** A proof on one screen: what to mend first, then the table and the verdict, which stay in view. */
export function drawProof(
  { suite, run, status, reason, kinds, knownFailures = [], judged }: Proof,
  screen: Screen,
): string {
  const rows = kinds.map(({ kind, result, cases, noticed, gates }) => [
    degradations[kind],
    resultOf({ result, gates }),
    some(gates.map(describeGate), gates.length, 1),
    result === "unfit" ? none : `${grouped(noticed)} of ${grouped(cases)}`,
  ]);
  const { sign, colour } = marks[status];
  const spending = judged.usage ? `: ${describeUsage(judged.usage)}` : "";
  return joinBlocks([
    ...kinds.map((trial) => drawWeakness(trial, screen)),
    [`${paint(screen, "bold", oneLine(suite))}  ${paint(screen, "dim", `the answers of run ${run}`)}`],
    rows.length > 0 && drawTable(screen, { head: ["Degradation", "Result", "Gate", "Cases that noticed"], rows }, 3),
    knownFailures.length > 0 && drawMarked(knownFailures, screen),
    judged.calls > 0 && [`${count(judged.calls, "judge call")} on degraded answers${spending}`],
    [`${paint(screen, colour, paint(screen, "bold", `${sign} ${status.toUpperCase()}`))}  ${inert(reason)}.`],
  ]);
}

export function drawMarked(ids: readonly string[], screen: Screen): string[] {
  const said = `Marked known_failure, and so guarding nothing: ${some(ids, ids.length, 20)}`;
  return ids.length > 0 ? wrap(oneLine(said), screen.width) : [];
}

function drawWeakness(
  { kind, result, cases, unnoticed, unscored, lost, errors, error, gates, example, add }: DegradationResult,
  screen: Screen,
): string[] {
  const [before, after] = example ? fromFirstDifference(example.before, example.after) : [];
  const lines: [string, string | false | undefined][] = [
    ["would not notice", unnoticed.length > 0 && some(unnoticed, unnoticed.length, 20)],
    [`${example?.id}${example?.turn ? `, turn ${example.turn},` : ""} said`, before],
    ["and passes with", example && (after || "(empty)")],
    ["would lose a score", unscored.length > 0 && `${some(unscored)} (${lost})`],
    ["give those cases", add.check],
    ["add the gate", add.gate && `{ metric: ${add.gate.metric}, min: ${add.gate.min} }`],
    ["fits only", result === "through" && cases === 0 && "cases marked known_failure, which no gate counts"],
    ["then add", result === "through" && cases > 0 && !add.gate && "a gate on that score, unless the suite has one"],
    ["had an error", errors.length > 0 && `${some(errors)}: ${error}`],
    ["undecided", gates[0]?.status === "inconclusive" && gates[0].reason],
  ];
  const said = lines.filter((line): line is [string, string] => Boolean(line[1]));
  if (said.length === 0) return [];
  const title = paint(
    screen,
    result === "through" ? "red" : "yellow",
    `${degradations[kind]}  ${resultOf({ result, gates })}`,
  );
  return [title, ...drawLabelled(screen, said, 2, 3)];
}

/** Two texts from a few words before they differ, since only their first lines are shown. */
function fromFirstDifference(before: string, after: string): string[] {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const lead = [...before.slice(0, shared)]
    .slice(0, -60)
    .join("")
    .replace(/\S{0,20}$/u, "");
  return [before, after].map((text) => (lead ? `…${text.slice(lead.length)}` : text));
}
