import type { Entry, Plan } from "../core/run.ts";
import type { Usage } from "../core/step.ts";
import { addUsage } from "../core/step.ts";

/** What a run used, failed tries and re-asks included. */
export interface Spending extends Usage {
  readonly target: Usage;
  readonly judge: Usage;
}

const nothing: Usage = { inputTokens: 0, outputTokens: 0, cost: null };

export function spendingOf(target: Usage | undefined, judge: Usage | undefined): Spending {
  return { ...(addUsage(target, judge) ?? nothing), target: target ?? nothing, judge: judge ?? nothing };
}

export class SpendingTally {
  /** By the target's or the scorer's name, the model versions that answered. */
  readonly versions = new Map<string, Set<string>>();
  readonly reused = { answers: 0, scorings: 0 };
  readonly #plan: Plan;
  #target?: Usage;
  #judge?: Usage;

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  add({ steps }: Entry): void {
    for (const { part, usage, reused, versions } of steps) {
      const isAnswer = part === this.#plan.target.hash;
      if (isAnswer) this.#target = addUsage(this.#target, usage);
      else this.#judge = addUsage(this.#judge, usage);
      if (reused) this.reused[isAnswer ? "answers" : "scorings"]++;
      if (versions === undefined) continue;
      const name = isAnswer ? "target" : this.#plan.scorers.find(({ hash }) => hash === part)?.name;
      if (name === undefined) continue;
      const seen = this.versions.get(name) ?? new Set();
      for (const version of versions) seen.add(version);
      this.versions.set(name, seen);
    }
  }

  get figure(): Spending {
    return spendingOf(this.#target, this.#judge);
  }
}
