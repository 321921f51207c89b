import { isLatency } from "../core/gate.ts";
import type { Plan } from "../core/run.ts";
import { knownFailureOf } from "../text/known-failure.ts";
import { type Attempt, type RunMetric, scoreOf, scoresOf } from "./attempts.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { Cause } from "./failures.ts";
import type { BaselineComparison, Blocker, GateDecider, GateResult, Move } from "./gate-result.ts";

/**
 * In the order in which a reviewer wants them. `new` fails and was added or edited since the baseline, `failing` has
 * no baseline to be set against, and `unstable` fell on some answers only. `known` fails in the baseline too, or is
 * marked `known_failure`.
 */
export const changeKinds = ["regressed", "new", "failing", "error", "unstable", "fixed", "known"] as const;
export type ChangeKind = (typeof changeKinds)[number];

export interface ChangedCase extends Partial<Pick<Move, "metric" | "part" | "before" | "now">> {
  readonly id: string;
  readonly kind: ChangeKind;
  /** The repeat that shows it best. */
  readonly repeat: number;
  readonly diagnosis?: Diagnosis;
  /** The case's `known_failure`. */
  readonly knownFailure?: string;
}

/** How a run differs from what its suite expected: from the baseline, and from the marks of `known_failure`. */
export interface Change {
  /** The file of the baseline, if the run has one. */
  readonly baseline?: string;
  readonly counts: Readonly<Record<ChangeKind, number>>;
  /** In the order of their kinds. Errors, and failures of a pass rule that are only `failing`, are not listed. */
  readonly cases: readonly ChangedCase[];
  /** The ids of the cases that keep the run from passing. */
  readonly blocking: readonly string[];
  /** The arguments of the `bareme` command that records the fixed cases in the baseline. */
  readonly lock?: readonly string[];
}

/** What is known of a case that is not plainly fine, before any gate has spoken. */
interface Noted extends Partial<Cause> {
  readonly knownFailure?: string;
  /** Whether every answer passed or, without a pass rule, has the top score. */
  readonly isBest: boolean;
  /** Whether any failed. A case without a pass rule has a diagnosis and no failure. */
  readonly fails: boolean;
}

/** A change with all its cases, listed or not, and their positions by id. */
export interface SortedCases {
  readonly change: Change;
  readonly cases: readonly ChangedCase[];
  readonly positions: ReadonlyMap<string, number>;
}

export type DecidedGate = readonly [decider: GateDecider, result: GateResult];

/** Sorts a run's cases into the kinds of change. */
export class ChangeTally {
  readonly #plan: Plan;
  readonly #metrics: readonly RunMetric[];
  readonly #noted = new Map<string, Noted>();
  readonly #positions = new Map<string, number>();

  constructor(plan: Plan, metrics: readonly RunMetric[]) {
    this.#plan = plan;
    this.#metrics = metrics;
  }

  add(attempts: readonly Attempt[], cause: Cause | undefined): void {
    const { entry } = attempts[0] as Attempt;
    const knownFailure = knownFailureOf(entry.case, this.#plan);
    if (!cause && (knownFailure === undefined || attempts.some(({ pending }) => pending))) return;
    const lead = this.#metrics.find(({ name, neutral }) => !neutral && scoresOf(attempts, name).length > 0);
    const isBest = !cause && !!lead && attempts.every((attempt) => scoreOf(attempt, lead.name) === lead.scale[1]);
    this.#noted.set(entry.case.id, { ...cause, knownFailure, isBest, fails: scoresOf(attempts, "pass").includes(0) });
    this.#positions.set(entry.case.id, entry.position);
  }

  /** `errorsBlock` is for a run whose errors no gate weighs. */
  conclude(gates: readonly DecidedGate[], errorsBlock: boolean): SortedCases {
    const comparisons = gates.flatMap(([decider, result]) => decider.compare?.(result) ?? []);
    const moves = this.#movesIn(comparisons);
    const byId = new Map<string, ChangedCase>();
    for (const id of this.#positions.keys()) {
      const alone = gates.flatMap(([decider]) => decider.marked?.get(id) ?? []);
      const isCompared = comparisons.some(({ compared }) => compared.has(id));
      const changed = changeOf(id, { noted: this.#noted.get(id), move: moves.get(id), alone, isCompared });
      if (changed) byId.set(id, changed);
    }
    const blockers = gates
      .filter(([, { status }]) => status !== "passed" && !this.#plan.selection.shard)
      .flatMap(([decider, result]) => decider.blocking?.(result, (id) => byId.get(id)?.kind === "known") ?? []);
    for (const blocker of blockers) this.#addShortfall(byId, blocker);

    const positionOf = ({ id }: ChangedCase): number => Number(this.#positions.get(id));
    const cases = [...byId.values()].sort((a, b) => rankOf(a) - rankOf(b) || positionOf(a) - positionOf(b));
    const having = (wanted: ChangeKind): string[] => cases.flatMap(({ id, kind }) => (kind === wanted ? id : []));
    const errors = errorsBlock ? cases.filter(({ diagnosis }) => diagnosis === "error") : [];
    const change: Change = {
      baseline: comparisons[0]?.baseline,
      counts: Object.fromEntries(changeKinds.map((kind) => [kind, having(kind).length])) as Change["counts"],
      cases: cases.filter(({ kind, metric }) => kind !== "error" && (kind !== "failing" || metric !== undefined)),
      blocking: [...new Set([...blockers, ...errors].map(({ id }) => id))],
    };
    return { change, cases, positions: this.#positions };
  }

  /** `baseline` writes the first gate's file, so any other baseline adds only what blocks. */
  #movesIn(comparisons: readonly BaselineComparison[]): Map<string, Move> {
    const moves = new Map<string, Move>();
    for (const [index, { cases }] of comparisons.entries()) {
      for (const [id, { position, move }] of cases) {
        const blocks = move.kind === "regressed" || move.kind === "new";
        if (index > 0 && (!blocks || moves.get(id)?.kind === "regressed")) continue;
        moves.set(id, move);
        this.#positions.set(id, position);
      }
    }
    return moves;
  }

  /** A case may hold a threshold back without failing any pass rule: by its recall, or by its grade. */
  #addShortfall(byId: Map<string, ChangedCase>, { id, shortfall }: Blocker): void {
    const changed = byId.get(id);
    if (shortfall === undefined || this.#noted.get(id)?.fails || (changed?.metric && changed.kind !== "fixed")) return;
    const { position, ...score } = shortfall;
    byId.set(id, {
      id,
      kind: changed?.kind === "known" ? "known" : "failing",
      diagnosis: changed?.diagnosis,
      ...score,
    });
    this.#positions.set(id, position);
  }
}

const rankOf = ({ kind }: ChangedCase): number => changeKinds.indexOf(kind);

/** All that a case's kind rests on. */
interface Findings {
  readonly noted?: Noted;
  readonly move?: Move;
  /** For a marked case, what each threshold would say of it. */
  readonly alone: readonly GateResult[];
  readonly isCompared: boolean;
}

function changeOf(id: string, findings: Findings): ChangedCase | undefined {
  const { noted, move, alone } = findings;
  const kind = noted?.knownFailure === undefined ? kindOf(findings) : isMended(findings) ? "fixed" : "known";
  if (kind === undefined) return undefined;
  const { diagnosis, knownFailure } = noted ?? {};
  const short = alone.find(({ status }) => status === "failed");
  const scores = move ?? (short && { metric: short.metric, now: short.value ?? undefined });
  const { metric, part, before, now }: Partial<Move> = scores ?? {};
  const repeat = (diagnosis === "error" ? (move?.repeat ?? noted?.repeat) : (noted?.repeat ?? move?.repeat)) ?? 1;
  return { id, kind, repeat, diagnosis, knownFailure, metric, part, before, now };
}

function kindOf({ noted, move, isCompared }: Findings): ChangeKind | undefined {
  if (move?.kind === "regressed") return "regressed";
  if (noted?.diagnosis === "error") return "error";
  if (move?.kind === "new" || move?.kind === "unstable") return move.kind;
  if (noted === undefined) return move?.kind === "fixed" ? "fixed" : undefined;
  return move?.kind === "known" || (isCompared && !noted.fails) ? "known" : "failing";
}

/** A mark can go once nothing speaks against its case, and something speaks for it. */
function isMended({ noted, move, alone }: Findings): boolean {
  if (noted?.diagnosis || (move && move.kind !== "fixed") || alone.some(({ status }) => status === "failed"))
    return false;
  const meetsScore = alone.some(({ status, metric }) => status === "passed" && !isLatency(metric));
  return Boolean(noted?.isBest || move || meetsScore);
}
