import {
  type Comparison,
  compareRuns,
  comparisonVerdict,
  type Difference,
  describeMismatches,
  describeNextSteps,
  distinguishingSettings,
  type ScoreChange,
} from "../features/compare/index.ts";
import { legible } from "../report/pages/answer-view.ts";
import { type Paging, pageOf } from "../report/pages/case-list.ts";
import type { TextSegment } from "../report/pages/segments.ts";
import type { Facts } from "../report/phrases.ts";
import { type Attempt, Attempts, scoreOf } from "../results/attempts.ts";
import { answerOf, type Row, rowOf } from "../results/rows.ts";
import { Memo } from "./memo.ts";
import type { OpenRun, RunCatalog } from "./run-catalog.ts";
import { markDifferences } from "./text-diff.ts";

type CaseChange = "regressed" | "fixed" | "other";

export interface ComparePage extends Paging, Pick<Comparison, "headline" | "verdict"> {
  readonly sentences: readonly string[];
  /** For each side, what sets its target apart from the other's, such as a prompt or a temperature. */
  readonly settings: readonly string[];
  readonly metrics: readonly (readonly [name: string, Difference])[];
  /** The headline metric in each category. */
  readonly categories: readonly (readonly [name: string, Difference])[];
  readonly mismatches: Facts;
  readonly counts: Readonly<Record<CaseChange | "all", number>>;
  readonly cases: readonly ComparedCase[];
}

export interface ComparedCase {
  readonly id: string;
  readonly change: CaseChange;
  /** Its mean in each run, when they differ. */
  readonly move?: ScoreChange;
  readonly question: string;
  readonly sides: readonly ComparedAnswer[];
  /** `unlike` answers have too little in common for their differences to be marked. */
  readonly answers?: "identical" | "unlike";
}

interface ComparedAnswer extends Pick<Row, "repeat" | "status"> {
  readonly answer?: readonly TextSegment[];
  readonly reasons: readonly string[];
}

export interface CompareQuery {
  readonly metric?: string;
  readonly change?: string;
  readonly page?: string;
}

type ListEntry = Pick<ComparedCase, "id" | "change" | "move">;
type RunPair = readonly [a: OpenRun, b: OpenRun];

const casesPerPage = 20;
const mostCategories = 200;

export class ComparePages {
  readonly #catalog: RunCatalog;
  readonly #comparisons = new Memo<Comparison>(2);

  constructor(catalog: RunCatalog) {
    this.#catalog = catalog;
  }

  page(runs: RunPair, { metric, change, page }: CompareQuery): ComparePage {
    const [a, b] = runs;
    const basis = {
      key: JSON.stringify([a.key, b.key, metric]),
      stamp: a.stamp + b.stamp,
      running: a.running || b.running,
    };
    const comparison = this.#comparisons.get(basis, () => compareRuns(a.file, b.file, { metric }));
    const { headline, verdict, regressed, fixed, cases } = comparison;
    const listed = this.#list(b, comparison).filter((one) => !change || one.change === change);
    const [shown, paging] = pageOf(listed, page, casesPerPage);
    const categories = Object.entries(comparison.categories).flatMap(([name, own]) => {
      const difference = headline === null ? undefined : own[headline];
      return difference ? [[name, difference] as const] : [];
    });
    return {
      ...paging,
      headline,
      verdict,
      sentences: [...comparisonVerdict(comparison), ...describeNextSteps(comparison)],
      settings: distinguishingSettings(runs.map(({ file }) => file.info.plan)),
      metrics: Object.entries(comparison.metrics),
      categories: categories.slice(0, mostCategories),
      mismatches: describeMismatches(comparison),
      counts: { all: cases, regressed: regressed.length, fixed: fixed.length, other: cases - comparison.moves.length },
      cases: shown.map((one) => this.#sideBySide(runs, one, headline)),
    };
  }

  /** The largest fall first, then the cases that were fixed, then the rest. */
  #list(b: OpenRun, { moves, added, edited }: Comparison): ListEntry[] {
    const excluded = new Set([...moves.map(({ id }) => id), ...added, ...edited]);
    const others = this.#catalog.digest(b).lines.filter(({ id }) => !excluded.has(id));
    return [
      ...moves.map((move): ListEntry => ({ id: move.id, change: move.b < move.a ? "regressed" : "fixed", move })),
      ...others.map(({ id }): ListEntry => ({ id, change: "other" })),
    ];
  }

  #sideBySide([a, b]: RunPair, listed: ListEntry, metric: string | null): ComparedCase {
    // Of several repeats, each side shows the one that shows the change most.
    const direction = { regressed: 1, fixed: -1, other: 0 }[listed.change];
    const [before, after] = [this.#side(a, listed.id, metric, direction), this.#side(b, listed.id, metric, -direction)];
    const [old, fresh] = [before.text, after.text];
    const comparable = old !== undefined && fresh !== undefined;
    const marked = comparable && old !== fresh ? markDifferences(old, fresh) : undefined;
    return {
      ...listed,
      question: legible(after.row.input),
      answers: !comparable || marked ? undefined : old === fresh ? "identical" : "unlike",
      sides: [before, after].map(({ row, text }, index) => ({
        repeat: row.repeat,
        status: row.status,
        answer: marked?.[index] ?? (text === undefined ? undefined : [{ text }]),
        reasons: reasonsIn(row, metric),
      })),
    };
  }

  #side(run: OpenRun, id: string, metric: string | null, direction: number): { row: Row; text?: string } {
    const reader = new Attempts(run.file.info);
    const rank = (attempt: Attempt): number => {
      const score = metric === null ? undefined : scoreOf(attempt, metric);
      return score === undefined ? -Number.MAX_VALUE : direction * score;
    };
    const attempt = reader
      .of(this.#catalog.entry(run, id))
      .reduce((best, one) => (rank(one) > rank(best) ? one : best));
    return { row: rowOf(run.file, reader, attempt), text: answerOf(run.file, attempt)?.text };
  }
}

function reasonsIn({ failed, reasons, errors }: Row, metric: string | null): string[] {
  const relevant = Object.entries(reasons).filter(([name]) => name === metric || failed.includes(name));
  return [...relevant, ...Object.entries(errors)].map(([name, text]) => `${name}: ${text}`);
}
