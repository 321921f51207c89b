import type { ThresholdGate } from "../core/gate.ts";
import type { Metric } from "../core/scorer.ts";
import type { Attempt } from "../results/attempts.ts";
import type { Bounds } from "../results/figure.ts";
import type { Blocker, Status } from "../results/gate-result.ts";

/** Sums of tenths are inexact, and 27 of 30 must meet 0.9. */
export const slack = 1e-9;

/** A gate passes if it holds wherever the value may lie, and fails if it holds nowhere. */
export function statusOf({ min = -Infinity, max = Infinity }: ThresholdGate, { lowest, highest }: Bounds): Status {
  if (lowest >= min - slack && highest <= max + slack) return "passed";
  return highest < min - slack || lowest > max + slack ? "failed" : "inconclusive";
}

/** The cases of a threshold gate that would not meet it by themselves, from which it tells those that block. */
export class Shortfalls {
  readonly #gate: ThresholdGate;
  readonly #metric: Metric;
  readonly #boundsOf: (attempts: readonly Attempt[]) => Bounds | undefined;
  readonly #short = new Map<string, Bounds & { position: number; repeat: number }>();

  /** `boundsOf` gives one case's value, as the gate counts it. */
  constructor(gate: ThresholdGate, metric: Metric, boundsOf: (attempts: readonly Attempt[]) => Bounds | undefined) {
    this.#gate = gate;
    this.#metric = metric;
    this.#boundsOf = boundsOf;
  }

  add(attempts: readonly Attempt[]): void {
    const { min = -Infinity, max = Infinity } = this.#gate;
    const isFine = ({ marks: { [this.#metric.name]: mark } }: Attempt): boolean =>
      mark?.status === "ok" && !mark.value.doubt && mark.value.value >= min && mark.value.value <= max;
    const first = attempts.find((attempt) => !isFine(attempt));
    const bounds = first && this.#boundsOf(attempts);
    if (!first || !bounds || statusOf(this.#gate, bounds) === "passed") return;
    this.#short.set(first.entry.case.id, { ...bounds, position: first.entry.position, repeat: first.repeat });
  }

  /**
   * An undecided gate waits for the cases that lack a score. A failed one is held back by those that fall short, but
   * not by the old failures among them if mending the others would be enough. `size` is how many cases it has.
   */
  blocking(status: Status, size: number, isOld: (id: string) => boolean): Blocker[] {
    const short = [...this.#short];
    if (status === "inconclusive")
      return short.flatMap(([id, { lowest, highest }]) => (lowest < highest ? { id } : []));
    const failed = short.filter(([, bounds]) => statusOf(this.#gate, bounds) === "failed");
    const best = this.#metric.scale[this.#gate.min === undefined ? 0 : 1];
    const lost = failed.reduce((sum, [id, { lowest }]) => sum + (isOld(id) ? lowest - best : 0), 0);
    const mended = best + lost / size;
    const isEnough =
      failed.some(([id]) => !isOld(id)) && statusOf(this.#gate, { lowest: mended, highest: mended }) === "passed";
    const { metric } = this.#gate;
    return failed.flatMap(([id, { position, repeat, lowest: now }]) =>
      isEnough && isOld(id) ? [] : { id, shortfall: { position, repeat, metric, now } },
    );
  }
}
