import type { Case } from "../core/case.ts";
import type { BaselineRule, Gate } from "../core/gate.ts";
import { nameKey } from "../core/names.ts";
import type { RunCase } from "../core/run.ts";
import { matcher } from "../core/where.ts";
import { some } from "../core/wording.ts";
import { knownFailureOf } from "../text/known-failure.ts";

type Gates = readonly (Gate | Pick<BaselineRule, "baseline">)[];

/** Whether gates count a case. */
export const isUnmarked = (runCase: RunCase): boolean => knownFailureOf(runCase.case) === undefined;

/** Watches the cases go by, to name those marked `known_failure` and what only they would have guarded. */
export class MarkedCases {
  readonly ids: string[] = [];
  readonly #selections: readonly (readonly [name: string, takes: (testCase: Case) => boolean])[];
  /** By a category, a gate's selection or a metric: whether any of its cases has no mark. */
  readonly #isGuarded = new Map<string, boolean>();

  constructor(gates: Gates) {
    this.#selections = gates.flatMap((gate, at) =>
      "where" in gate ? [[`gate ${at + 1}`, matcher(gate.where)] as const] : [],
    );
  }

  add(runCase: RunCase): void {
    const { id, category } = runCase.case;
    const isCounted = isUnmarked(runCase);
    if (!isCounted) this.ids.push(id);
    const groups = [
      ...(category === undefined ? [] : [`the category ${nameKey(category)}`]),
      ...this.#selections.flatMap(([name, takes]) => (takes(runCase.case) ? name : [])),
      ...runCase.applies.map((metric) => `the metric ${metric}`),
    ];
    for (const group of groups) if (!this.#isGuarded.get(group)) this.#isGuarded.set(group, isCounted);
  }

  /** What no gate can guard for the marks, if there is any such thing. */
  get hole(): string | undefined {
    const open = [...this.#isGuarded].flatMap(([group, isGuarded]) => (isGuarded ? [] : group));
    return open.length > 0 ? `known_failure marks every case of ${some(open)}` : undefined;
  }
}

export const holeRemedy = "mend one and remove its mark, or add one that passes";

export function markedAmong(cases: Iterable<RunCase>, gates: Gates): MarkedCases {
  const marked = new MarkedCases(gates);
  for (const runCase of cases) marked.add(runCase);
  return marked;
}
