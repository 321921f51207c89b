import { describePlace, type Problem } from "../core/errors.ts";
import { count, some } from "../core/wording.ts";
import { inert, oneLine, pad, paint, type Screen, widthOf } from "./screen.ts";

/** Each problem with its file, line and case, and the fix under it. */
export function drawProblems(problems: readonly Problem[], screen: Screen): string {
  const places = problems.map((problem) => oneLine(describePlace(problem)));
  const placeWidth = Math.min(
    40,
    places.reduce((widest, place) => Math.max(widest, widthOf(place)), 0),
  );
  return problems
    .map(({ severity, id, message, fix }, index) => {
      const place = places[index] ?? "";
      const head = [place && pad(place, placeWidth), id && oneLine(id)]
        .filter(Boolean)
        .map((part) => `${part}  `)
        .join("");
      const label = paint(screen, severity === "error" ? "red" : "yellow", `${severity}:`);
      const indent = " ".repeat(widthOf(head) > 44 ? 4 : widthOf(head) || 2);
      const lines = [`${label} ${inert(message)}`, ...(fix ? [paint(screen, "cyan", inert(fix))] : [])];
      return `${paint(screen, "bold", head)}${lines.join("\n").replaceAll("\n", `\n${indent}`)}\n`;
    })
    .join("");
}

/** What `verify` found. */
export interface Verification {
  readonly format: 1;
  readonly suite: string | null;
  /** `invalid` goes with exit code 2, as in every command. */
  readonly status: "passed" | "invalid";
  /** True when no problem is an error. */
  readonly valid: boolean;
  readonly cases: number;
  /** How many cases each category has. */
  readonly categories: Readonly<Record<string, number>>;
  /** How many documents the corpus has, where the suite names one. */
  readonly documents?: number;
  /** How many cases are marked `reviewed: false`. */
  readonly unreviewed: number;
  readonly problems: readonly Problem[];
}

export function drawVerification(
  { suite, valid, cases, categories, documents, unreviewed, problems }: Verification,
  screen: Screen,
): string {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;
  const spread = Object.entries(categories).map(([name, size]) => `${name} ${size}`);
  const holds = [
    `${count(cases, "case")}${spread.length > 0 ? ` (${some(spread, spread.length, 12)})` : ""}`,
    documents !== undefined && count(documents, "document"),
    unreviewed > 0 && `${unreviewed} that nobody has reviewed`,
  ];
  const found = [errors > 0 && count(errors, "error"), warnings > 0 && count(warnings, "warning")]
    .filter(Boolean)
    .join(" and ");
  const verdict = valid ? paint(screen, "green", "✓ valid") : paint(screen, "red", "✗ invalid");
  const contents = suite === null ? "" : `${oneLine(`${suite}: ${holds.filter(Boolean).join(", ")}`)}\n`;
  return `${drawProblems(problems, screen)}${problems.length > 0 ? "\n" : ""}${contents}${verdict}${found && `, with ${found}`}\n`;
}
