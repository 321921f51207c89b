import { clip } from "../../core/wording.ts";
import type { ChangedCase, ChangeKind } from "../../results/change.ts";
import type { ReviewedRow } from "../../results/reviewed-rows.ts";
import type { Summary } from "../../results/summary.ts";
import { casesOfKind, describeChange, describeFault, describeFix, describeKnown, lockCommand } from "../change.ts";
import { describeFailure, rooms, type Section } from "../failure.ts";

/** What a run's page opens on. */
export interface ChangeView {
  readonly baseline?: string;
  readonly title: string;
  readonly regressions: readonly Regression[];
  /** The other cases of each kind that it has, in a line each, and how many are left out. */
  readonly groups: readonly { kind: ChangeKind; lines: readonly ChangeLine[]; more: number }[];
  readonly lock?: string;
}

export interface ChangeLine extends Pick<ChangedCase, "id" | "repeat"> {
  readonly text: string;
}

export interface Regression extends ChangeLine {
  /** The turn that fell, in a conversation. */
  readonly part?: string;
  readonly question: string;
  readonly before?: { readonly run: string; readonly answer: string };
  readonly answer: string;
  readonly why: readonly string[];
}

const most = { regressions: 5, lines: 50, characters: 2000 };

/** Absent for a run that has neither a baseline nor a marked case. */
export function changeView(summary: Summary): ChangeView | undefined {
  const { baseline, cases } = summary.change;
  if (baseline === undefined && cases.length === 0) return undefined;
  const regressions = summary.failures
    .filter(({ change }) => change.kind === "regressed")
    .slice(0, most.regressions)
    .map(regressionOf);
  const describe = (one: ChangedCase): string =>
    one.kind === "fixed" ? describeFix(one) : one.kind === "known" ? describeKnown(one, summary) : describeFault(one);
  const groups = [...new Set(cases.map(({ kind }) => kind))].flatMap((kind) => {
    const others = casesOfKind(summary, kind).filter(({ id }) => !regressions.some((shown) => shown.id === id));
    const lines = others.slice(0, most.lines).map((one) => ({ id: one.id, repeat: one.repeat, text: describe(one) }));
    return lines.length > 0 ? { kind, lines, more: others.length - lines.length } : [];
  });
  const title = describeChange(summary) ?? "No case has moved";
  return { baseline, title, regressions, groups, lock: lockCommand(summary) };
}

function regressionOf(row: ReviewedRow): Regression {
  const sections = describeFailure(row, rooms.screen);
  const having = (wanted: string): Section | undefined =>
    sections.find(({ facts }) => facts.some(([label]) => label === wanted));
  const { facts = [], title } = having("before") ?? having("answer") ?? {};
  const texts = (from: Section["facts"], ...wanted: string[]): string[] =>
    from.flatMap(([label, text]) => (wanted.includes(label) ? clip(text, most.characters) : []));
  const [before] = texts(facts, "before");
  return {
    id: row.id,
    repeat: row.repeat,
    text: describeFault(row.change),
    part: title?.replace(/^\W+ /u, ""),
    question: texts(facts, "question", "user")[0] ?? row.goal ?? "",
    before: row.earlier && before !== undefined ? { run: row.earlier.run, answer: before } : undefined,
    answer: texts(facts, "answer")[0] ?? "",
    why: texts(
      sections.flatMap((section) => section.facts),
      "why",
    ),
  };
}
