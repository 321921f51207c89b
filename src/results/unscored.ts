import type { Attempt, RunMetric } from "./attempts.ts";

/** Keeps why metrics lack scores, so that none which the suite declares is left out of a report in silence. */
export class Unscored {
  readonly #metrics: readonly RunMetric[];
  readonly #first = { missing: new Map<string, string>(), skipped: new Map<string, string>() };

  constructor(metrics: readonly RunMetric[]) {
    this.#metrics = metrics.filter(({ scorer }) => scorer);
  }

  add(attempts: readonly Attempt[]): void {
    for (const { marks } of attempts) {
      for (const { name } of this.#metrics) {
        const mark = marks[name];
        if (mark?.status !== "missing" && mark?.status !== "skipped") continue;
        if (!this.#first[mark.status].has(name)) this.#first[mark.status].set(name, mark.reason);
      }
    }
  }

  /** A scorer that concerned no case is told of by its first metric. The checks that a set has no use for are not. */
  reasons(applied: (metric: string) => boolean): Record<string, string> {
    const reasons = this.#metrics.flatMap(({ name, scorer }) => {
      const isIdle = scorer?.metrics[0]?.name === name && !scorer.metrics.some((metric) => applied(metric.name));
      const reason = this.#first[isIdle ? "skipped" : "missing"].get(name);
      return reason === undefined ? [] : [[name, reason]];
    });
    return Object.fromEntries(reasons);
  }
}
