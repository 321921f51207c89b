import type { Case } from "../core/case.ts";
import { type Json, textOf } from "../core/json.ts";
import type { Plan } from "../core/run.ts";
import { booleanOf } from "./cells.ts";

export const namesKnownFailure = (name: string): boolean => /^\s*known[\s_-]*failure\s*$/i.test(name);

/** What people and their tools put in the other rows of such a column. Read as a mark, it would lift every gate. */
const nothingToSay = new Set(
  `f na none null nil nan undefined nope notknown noneknown notapplicable nolonger ok pass passes passed passing works
  fixed resolved closed done aucun aucune ras néant rien nonapplicable sansobjet corrigé résolu fermé
  なし 無 無し 特になし 該当なし 解決 解決済み`.split(/\s+/),
);

/** A case's `known_failure` as it is written. It is an ordinary field, so that a mark is no edit to a baseline. */
export function writtenKnownFailure({ fields }: Pick<Case, "fields">): Json | undefined {
  const name = Object.keys(fields).find(namesKnownFailure);
  return name === undefined ? undefined : fields[name];
}

/** Why a case is known to fail, and so is left out of gates. A run of version 0.1.0 keeps its verdicts, and has none. */
export function knownFailureOf(testCase: Pick<Case, "fields">, plan?: Pick<Plan, "strict">): string | undefined {
  const written = writtenKnownFailure(testCase);
  if (written === undefined || typeof written === "object" || (plan && !plan.strict)) return undefined;
  const text = textOf(written).trim();
  const isMarked = booleanOf(text.replace(/\.0*$/, ""));
  if (isMarked !== undefined) return isMarked ? "no reason is given" : undefined;
  const letters = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
  return letters === "" || nothingToSay.has(letters) ? undefined : text;
}
