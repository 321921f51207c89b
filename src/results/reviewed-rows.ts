import type { EarlierAnswer, Entry, RunReader } from "../core/run.ts";
import { Attempts } from "./attempts.ts";
import { type Change, type ChangedCase, changeKinds, type SortedCases } from "./change.ts";
import { causeOf, withShortResults } from "./failures.ts";
import { reportedEntries } from "./random-order.ts";
import { type Row, rowOf } from "./rows.ts";

/** A row that did badly, with what that means for the run. */
export interface ReviewedRow extends Row {
  readonly change: ChangedCase;
  /** Whether it keeps the run from passing. */
  readonly blocks: boolean;
  /** For a regression, what the target answered when the case last did well. */
  readonly earlier?: EarlierAnswer;
}

/** A row for each case that did badly: regressions first, then whatever else blocks, then the others. */
function* reviewedRows(
  run: RunReader,
  { change: { blocking }, cases, positions }: SortedCases,
): Generator<ReviewedRow> {
  const [attempts, blocks] = [new Attempts(run.info), new Set(blocking)];
  const rankOf = ({ id, kind }: ChangedCase): number =>
    changeKinds.indexOf(kind) + (kind === "regressed" || blocks.has(id) ? 0 : changeKinds.length);
  const bad = cases.filter(({ kind }) => kind !== "fixed").sort((a, b) => rankOf(a) - rankOf(b));
  for (const change of bad) {
    const { id, kind, repeat } = change;
    const row = rowOf(run, attempts, attempts.at(run.entry(Number(positions.get(id))) as Entry, repeat));
    const earlier = kind === "regressed" ? run.info.earlier?.find((one) => one.id === id) : undefined;
    yield { ...row, change, blocks: blocks.has(id), earlier };
  }
}

const mostInSummary = 50;

/** The first of them, without the cases that have only errors. */
export function firstFailures(run: RunReader, sorted: SortedCases): ReviewedRow[] {
  const rows: ReviewedRow[] = [];
  const cases = sorted.cases.filter(({ kind, diagnosis }) => kind === "regressed" || diagnosis !== "error");
  for (const row of reviewedRows(run, { ...sorted, cases })) {
    if (rows.push(withShortResults(row)) === mostInSummary) break;
  }
  return rows;
}

/** All of them, where a summary has only the first. */
export function* allReviewedRows(run: RunReader, change: Change): Generator<ReviewedRow> {
  if (Object.values(change.counts).every((cases) => cases === 0)) return;
  const attempts = new Attempts(run.info);
  const listed = new Map(change.cases.map((one) => [one.id, one]));
  const cases: ChangedCase[] = [];
  const positions = new Map<string, number>();
  for (const entry of reportedEntries(run)) {
    const { id } = entry.case;
    const cause = listed.has(id) ? undefined : causeOf(run, attempts, attempts.of(entry));
    const changed = cause ? { id, kind: cause.diagnosis === "error" ? "error" : "failing", ...cause } : listed.get(id);
    if (changed === undefined) continue;
    cases.push(changed as ChangedCase);
    positions.set(id, entry.position);
  }
  yield* reviewedRows(run, { change, cases, positions });
}
