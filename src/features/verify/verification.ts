import type { Problem } from "../../core/errors.ts";
import { count, grouped, some } from "../../core/wording.ts";
import { drawProblems } from "../../report/problems.ts";
import { oneLine, paint, type Screen } from "../../report/screen.ts";

/** What `verify` found. */
export interface Verification {
  readonly format: 1;
  readonly suite: string | null;
  /** `invalid` goes with exit code 2, as in every command. */
  readonly status: "passed" | "invalid";
  /** True when no problem is an error. */
  readonly valid: boolean;
  readonly cases: number;
  /** How many of them are conversations, where any is. */
  readonly conversations?: number;
  /** How many of those have a simulated user. */
  readonly simulated?: number;
  /** How many scripted turns they have in all. */
  readonly turns?: number;
  /** How many cases each category has. */
  readonly categories: Readonly<Record<string, number>>;
  /** How many documents the corpus has, where the suite names one. */
  readonly documents?: number;
  /** How many cases are marked `reviewed: false`. */
  readonly unreviewed: number;
  /** How many are marked `known_failure`, where any is. */
  readonly knownFailures?: number;
  /** How many variants were checked, where the suite has a matrix. The counts above are the first one's. */
  readonly variants?: number;
  readonly problems: readonly Problem[];
}

export function drawVerification(
  {
    suite,
    valid,
    cases,
    conversations,
    simulated,
    turns,
    categories,
    documents,
    unreviewed,
    knownFailures,
    variants,
    problems,
  }: Verification,
  screen: Screen,
): string {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;
  const spread = Object.entries(categories).map(([name, size]) => `${name} ${size}`);
  const kinds = [turns && count(turns, "scripted turn"), simulated && `${grouped(simulated)} with a simulated user`];
  const holds = [
    `${count(cases, "case")}${spread.length > 0 ? ` (${some(spread, spread.length, 12)})` : ""}`,
    conversations && `of which ${count(conversations, "conversation")} (${kinds.filter(Boolean).join(", ")})`,
    documents !== undefined && count(documents, "document"),
    variants && `in ${count(variants, "variant")}`,
    unreviewed > 0 && `${unreviewed} that nobody has reviewed`,
    knownFailures && `${knownFailures} marked known_failure`,
  ];
  const found = [errors > 0 && count(errors, "error"), warnings > 0 && count(warnings, "warning")]
    .filter(Boolean)
    .join(" and ");
  const verdict = valid ? paint(screen, "green", "✓ valid") : paint(screen, "red", "✗ invalid");
  const contents = suite === null ? "" : `${oneLine(`${suite}: ${holds.filter(Boolean).join(", ")}`)}\n`;
  return `${drawProblems(problems, screen)}${problems.length > 0 ? "\n" : ""}${contents}${verdict}${found && `, with ${found}`}\n`;
}
