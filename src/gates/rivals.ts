import { MeanAbove } from "../results/confidence-sequence.ts";
import type { Bounds } from "../results/figure.ts";
import { slack } from "./shortfalls.ts";

/** A variant of a matrix, as its rivals see it. */
export interface Rival {
  /** Its cases' scores as shares of the scale, in the order that all share. The list grows, or is replaced by a new one. */
  readonly scores: readonly (Bounds | undefined)[];
}

export interface Loss<Variant> {
  readonly by: Variant;
  /** How many cases it took. */
  readonly after: number;
}

interface Pairing<Variant> {
  readonly leader: Variant;
  readonly other: Variant;
  readonly lists: readonly [Rival["scores"], Rival["scores"]];
  readonly test: MeanAbove;
  cases: number;
}

/** Finds the variants that another surely beats on the same `size` cases, by their paired differences. */
export class Rivals<Variant extends Rival> {
  readonly beaten = new Map<Variant, Loss<Variant>>();
  readonly #variants: readonly Variant[];
  readonly #size: number;
  readonly #risk: number;
  #pairings: Pairing<Variant>[];

  /** `risk` is that of each claim that one variant beats another. */
  constructor(variants: readonly Variant[], size: number, risk: number) {
    this.#variants = variants;
    this.#size = size;
    this.#risk = risk;
    this.#pairings = variants.flatMap((leader) =>
      variants.filter((other) => other !== leader).map((other) => this.#pair(leader, other)),
    );
  }

  /** Whether at least two variants are not beaten. */
  get isOpen(): boolean {
    return this.#variants.length - this.beaten.size > 1;
  }

  /** Takes in the cases that both of a pair now have. It goes a case at a time over all pairs, as asking did. */
  update(): void {
    this.#pairings = this.#pairings.flatMap((pairing) => {
      const { leader, other, lists } = pairing;
      if (this.beaten.has(other)) return [];
      return lists[0] === leader.scores && lists[1] === other.scores ? pairing : this.#pair(leader, other);
    });
    for (let moving = this.#pairings; moving.length > 0; ) moving = moving.filter((pairing) => this.#step(pairing));
  }

  #pair(leader: Variant, other: Variant): Pairing<Variant> {
    const test = new MeanAbove(0.5 + slack, this.#size, this.#risk);
    return { leader, other, lists: [leader.scores, other.scores], test, cases: 0 };
  }

  /** Missing evidence counts against the leader and for the other, so errors neither win nor lose. */
  #step(pairing: Pairing<Variant>): boolean {
    const { leader, other, lists, test, cases } = pairing;
    if (!this.isOpen || this.beaten.has(other) || lists.some(({ length }) => length <= cases)) return false;
    const [ahead, behind] = [lists[0][cases], lists[1][cases]];
    test.add(ahead && behind && (1 + ahead.lowest - behind.highest) / 2);
    pairing.cases++;
    if (test.isShown) this.beaten.set(other, { by: leader, after: pairing.cases });
    return true;
  }
}
