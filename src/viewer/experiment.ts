import { invalid } from "../core/errors.ts";
import { experimentOf, type LeaderboardPage, leaderboardPage } from "../features/compare/index.ts";
import { summarise } from "../gates/summarise.ts";
import { experimentSteps, type NextStep } from "../report/next-step.ts";
import { type CacheKey, Memo } from "./memo.ts";
import type { OpenRun, RunCatalog } from "./run-catalog.ts";

export interface ExperimentQuery {
  readonly id?: string;
  readonly metric?: string;
}

export interface ExperimentPage extends LeaderboardPage {
  readonly running: boolean;
}

export class ExperimentPages {
  readonly #catalog: RunCatalog;
  readonly #pages = new Memo<LeaderboardPage>(4);
  readonly #steps = new Memo<NextStep[]>(4);

  constructor(catalog: RunCatalog) {
    this.#catalog = catalog;
  }

  page({ id = "", metric }: ExperimentQuery): Promise<ExperimentPage> {
    const lines = this.#catalog.runs().runs.filter(({ experiment }) => experiment === id);
    if (lines.length === 0) throw invalid(`there is no experiment "${id}"`);
    return this.#withRuns(lines.map(({ run }) => run).sort(), (runs) => {
      const running = runs.some((run) => run.running);
      const basis = { key: JSON.stringify([id, metric]), stamp: runs.map(({ stamp }) => stamp).join(), running };
      const files = runs.map(({ file }) => file);
      const page = this.#pages.get(basis, () => leaderboardPage(experimentOf(files, { metric })));
      return { ...page, running, nextSteps: running ? [] : this.#nextSteps(id, runs, basis) };
    });
  }

  #nextSteps(id: string, runs: readonly OpenRun[], basis: CacheKey): NextStep[] {
    const files = runs.map(({ file }) => file);
    return this.#steps.get(basis, () =>
      experimentSteps(
        id,
        files,
        files.map((file) => summarise(file)),
      ),
    );
  }

  async #withRuns<T>([name, ...rest]: readonly string[], read: (runs: readonly OpenRun[]) => T): Promise<T> {
    if (name === undefined) return read([]);
    return this.#catalog.with(name, (run) => this.#withRuns(rest, (others) => read([run, ...others])));
  }
}
