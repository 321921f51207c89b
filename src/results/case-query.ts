import type { CaseLine, CaseStatus } from "./case-lines.ts";

/** A choice of cases and their order, as it stands in an address. */
export interface CaseQuery {
  /** A case's status, or `unstable`. */
  readonly status?: string;
  readonly category?: string;
  readonly diagnosis?: string;
  /** The number of a gate, from 1, for the cases that keep it from passing. */
  readonly gate?: string;
  /** The number of a kind of error, from 1, or `other`. */
  readonly error?: string;
  /** Words that a case's id, messages or calls must hold. */
  readonly search?: string;
  /** `status`, `category`, `latency` or `metric:NAME`, after a minus sign for the highest first. */
  readonly sort?: string;
}

export interface CaseSelection {
  readonly lines: readonly CaseLine[];
  /** How many cases each status would leave, given the other filters. */
  readonly counts: Readonly<Record<CaseStatus | "unstable" | "all", number>>;
}

/** The lines of a run, or of a part of it, in the suite's order, with the names of their scores. */
export interface CaseTable {
  readonly metrics: readonly string[];
  readonly lines: readonly CaseLine[];
  /** Needed only by a query that names a gate or an error. */
  readonly groups?: () => CaseGroups;
}

/** The positions of the cases behind each gate and kind of error, by its key. */
export type CaseGroups = Readonly<Record<string, readonly number[]>>;

export const gateKey = (number: number | string): string => `gate ${number}`;
export const errorKey = (number: number | string): string => `error ${number}`;
export const otherErrors = "other";

type Rank = (line: CaseLine) => number | undefined;

const statusRanks: Record<CaseStatus, number> = { failed: 0, error: 1, pending: 2, scored: 3, passed: 4 };

/** Filters and sorts a table whose lines have been searched already. */
export function selectCases(table: CaseTable, query: CaseQuery): CaseSelection {
  const { status, category, diagnosis, gate, error, sort = "" } = query;
  const keys = [gate && gateKey(gate), error && errorKey(error)].flatMap((key) => key || []);
  const groups = keys.map((key) => new Set(table.groups?.()[key]));
  const counts = { all: 0, failed: 0, error: 0, pending: 0, passed: 0, scored: 0, unstable: 0 };
  const lines: CaseLine[] = [];
  for (const line of table.lines) {
    if ((category && line.category !== category) || (diagnosis && line.diagnosis !== diagnosis)) continue;
    if (!groups.every((group) => group.has(line.position))) continue;
    counts.all++;
    counts[line.status]++;
    if (line.unstable) counts.unstable++;
    if (!status || (status === "unstable" ? line.unstable : line.status === status)) lines.push(line);
  }
  if (sort === "") return { lines, counts };
  return { lines: sorted(lines, rankBy(sort.replace(/^-/, ""), table), sort.startsWith("-") ? -1 : 1), counts };
}

/** Ties keep the suite's order, and a case without a value comes last either way. */
function sorted(lines: readonly CaseLine[], rankOf: Rank, direction: number): CaseLine[] {
  const ranked = lines.map((line) => ({ line, rank: direction * (rankOf(line) ?? direction * Number.MAX_VALUE) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ line }) => line);
}

function rankBy(key: string, { metrics, lines }: CaseTable): Rank {
  if (key === "status") return ({ status }) => statusRanks[status];
  if (key === "latency") return ({ latency }) => latency;
  if (key === "category") {
    const names = [...new Set(lines.map(({ category }) => category))].filter((name) => name !== undefined);
    const ranks = new Map(names.sort(new Intl.Collator().compare).map((name, rank) => [name, rank]));
    return ({ category }) => (category === undefined ? undefined : ranks.get(category));
  }
  const column = metrics.findIndex((name) => key === `metric:${name}`);
  if (column < 0) return ({ position }) => position;
  return ({ scores: { [column]: score } }) => (typeof score === "number" ? score : undefined);
}
