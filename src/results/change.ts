import type { Plan } from "../core/run.ts";
import { knownFailureOf } from "../text/known-failure.ts";
import { type Attempt, scoreOf } from "./attempts.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { Cause } from "./failures.ts";
import type { GateDecider, GateResult, Move } from "./gate-result.ts";
import { statusOf } from "./rows.ts";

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
  /** In the order of their kinds. Those that are only `failing` or an `error` are not listed, as they may be all. */
  readonly cases: readonly ChangedCase[];
  /** The ids of the cases that keep the run from passing. */
  readonly blocking: readonly string[];
  /** The arguments of the `bareme` command that records the fixed cases in the baseline. */
  readonly lock?: readonly string[];
}

/** What is known of a case that is not plainly fine, before any gate has spoken. */
interface Noted extends Partial<Cause> {
  readonly knownFailure?: string;
  /** Whether every answer passed. */
  readonly passes: boolean;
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
  readonly #noted = new Map<string, Noted>();
  readonly #positions = new Map<string, number>();

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  add(attempts: readonly Attempt[], cause: Cause | undefined): void {
    const { entry } = attempts[0] as Attempt;
    const knownFailure = knownFailureOf(entry.case, this.#plan);
    if (!cause && (knownFailure === undefined || attempts.some(({ pending }) => pending))) return;
    const passes = attempts.every((attempt) => statusOf(attempt) === "passed");
    const fails = attempts.some((attempt) => scoreOf(attempt, "pass") === 0);
    this.#noted.set(entry.case.id, { ...cause, knownFailure, passes, fails });
    this.#positions.set(entry.case.id, entry.position);
  }

  /** `errorsBlock` is for a run whose errors no gate weighs. */
  conclude(gates: readonly DecidedGate[], errorsBlock: boolean): SortedCases {
    const comparisons = gates.flatMap(([decider, result]) => decider.compare?.(result) ?? []);
    const moves = new Map<string, Move>();
    for (const comparison of comparisons) {
      for (const [id, { position, move }] of comparison.cases) {
        if (moves.get(id)?.kind !== "regressed") moves.set(id, move);
        this.#positions.set(id, position);
      }
    }
    const isCompared = (id: string): boolean => comparisons.some(({ compared }) => compared.has(id));
    const cases = [...this.#positions.keys()]
      .flatMap((id) => changeOf(id, this.#noted.get(id), moves.get(id), isCompared(id)) ?? [])
      .sort((a, b) => rankOf(a) - rankOf(b) || Number(this.#positions.get(a.id)) - Number(this.#positions.get(b.id)));
    const having = (wanted: ChangeKind): string[] => cases.flatMap(({ id, kind }) => (kind === wanted ? id : []));
    const known = new Set(having("known"));
    const unpassed = gates.filter(([, { status }]) => status !== "passed" && !this.#plan.selection.shard);
    const blocking = new Set([
      ...unpassed.flatMap(([decider, result]) => decider.blocking?.(result, (id) => known.has(id)) ?? []),
      ...(errorsBlock ? cases.flatMap(({ id, diagnosis }) => (diagnosis === "error" ? id : [])) : []),
    ]);
    const gains = having("fixed").filter((id) => moves.get(id)?.kind === "fixed");
    const change: Change = {
      baseline: comparisons[0]?.baseline,
      counts: Object.fromEntries(changeKinds.map((kind) => [kind, having(kind).length])) as Change["counts"],
      cases: cases.filter(({ kind }) => kind !== "failing" && kind !== "error"),
      blocking: [...blocking],
      lock: gains.length > 0 ? comparisons[0]?.lock(gains) : undefined,
    };
    return { change, cases, positions: this.#positions };
  }
}

const rankOf = ({ kind }: ChangedCase): number => changeKinds.indexOf(kind);

function changeOf(
  id: string,
  noted: Noted | undefined,
  move: Move | undefined,
  isCompared: boolean,
): ChangedCase | undefined {
  const kind = kindOf(noted, move, isCompared);
  if (kind === undefined) return undefined;
  const { diagnosis, knownFailure } = noted ?? {};
  const { metric, part, before, now } = move ?? {};
  const repeat = (diagnosis === "error" ? (move?.repeat ?? noted?.repeat) : (noted?.repeat ?? move?.repeat)) ?? 1;
  return { id, kind, repeat, diagnosis, knownFailure, metric, part, before, now };
}

function kindOf(noted: Noted | undefined, move: Move | undefined, isCompared: boolean): ChangeKind | undefined {
  if (noted?.knownFailure !== undefined)
    return noted.passes || (move?.kind === "fixed" && !noted.diagnosis) ? "fixed" : "known";
  if (move?.kind === "regressed") return "regressed";
  if (noted?.diagnosis === "error") return "error";
  if (move?.kind === "new" || move?.kind === "unstable") return move.kind;
  if (noted === undefined) return move?.kind === "fixed" ? "fixed" : undefined;
  return move?.kind === "known" || (isCompared && !noted.fails) ? "known" : "failing";
}
