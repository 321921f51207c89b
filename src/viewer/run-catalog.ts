import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidInput, invalid } from "../core/errors.ts";
import type { Entry } from "../core/run.ts";
import { summarise } from "../gates/summarise.ts";
import { caseGroups } from "../report/pages/case-groups.ts";
import { type RunLine, runLine } from "../report/pages/run-page.ts";
import type { CaseLine } from "../results/case-lines.ts";
import type { CaseGroups, CaseTable } from "../results/case-query.ts";
import type { Summary } from "../results/summary.ts";
import { readWhole, stampOf } from "../store/digest.ts";
import { experimentNamed } from "../store/experiment.ts";
import { isBeingWritten } from "../store/lock.ts";
import { RunFile } from "../store/run-file.ts";
import type { Store } from "../store/store.ts";
import { type CacheKey, Memo } from "./memo.ts";
import { CaseSearch } from "./search.ts";

/** A run, open for the length of one request. Its key is its name in addresses. */
export interface OpenRun extends CacheKey {
  readonly file: RunFile;
}

export interface Digest extends CaseTable {
  readonly summary: Summary;
  readonly search: CaseSearch;
}

export interface Latest {
  readonly id: string;
  readonly isExperiment?: boolean;
}

export interface RunsPage {
  readonly store: string;
  /** Newest first. */
  readonly runs: readonly RunLine[];
  /** Why some files are not listed. */
  readonly problems: readonly string[];
}

/** The runs that the viewer may show, and what it remembers of them. No file stays open, and none is written to. */
export class RunCatalog {
  readonly #store: Store;
  readonly #guests = new Map<string, string>();
  readonly #lines = new Memo<RunLine>(Infinity);
  readonly #digests = new Memo<Digest>(3);
  readonly #groups = new Memo<CaseGroups>(3);

  constructor(store: Store) {
    this.#store = store;
  }

  /** Takes in a run file, which may lie outside the store, and gives its name. */
  admit(path: string): string {
    const file = RunFile.open(path);
    file.close();
    const [stored] = [...this.#paths()].find(([, other]) => resolve(other) === resolve(path)) ?? [];
    if (stored === undefined) this.#guests.set(file.info.id, path);
    return stored ?? file.info.id;
  }

  /** A name is only ever looked up, never made into a path. */
  async with<T>(name = "", read: (run: OpenRun) => T | Promise<T>): Promise<T> {
    const path = this.#paths().get(name);
    if (path === undefined) throw invalid(`there is no run "${name}" in ${this.#store.folder}`);
    const run = open(name, path);
    try {
      return await read(run);
    } finally {
      run.file.close();
    }
  }

  /** What `latest` means to the commands. `wants` is `run` or `experiment`, for a page that shows only that. */
  latest(wants?: string): Latest {
    const experiment = wants === "run" ? undefined : experimentNamed(this.#store, "latest");
    if (experiment !== undefined) return { id: experiment, isExperiment: true };
    if (wants === "experiment") throw invalid("the latest run is not part of an experiment");
    return { id: this.admit(this.#store.find("latest")) };
  }

  runs(): RunsPage {
    const [runs, problems]: [RunLine[], string[]] = [[], []];
    for (const [name, path] of this.#paths()) {
      const running = isBeingWritten(path);
      try {
        runs.push(
          this.#lines.get({ key: name, stamp: signatureOf(path, running), running }, () => this.#line(name, path)),
        );
      } catch (error) {
        if (!(error instanceof InvalidInput)) throw error;
        // A run does not exist until its cases are stored.
        if (!running && statSync(path, { throwIfNoEntry: false })?.size) problems.push(error.message);
      }
    }
    return { store: this.#store.folder, runs: runs.sort((a, b) => b.created.localeCompare(a.created)), problems };
  }

  /** A kept summary is had without reading the lines. One that must be worked out is remembered with them. */
  summary(run: OpenRun): Summary {
    return { ...(readWhole<Summary>(run.file) ?? this.digest(run).summary), run: run.key };
  }

  digest(run: OpenRun): Digest {
    return this.#digests.get(run, () => {
      const lines: CaseLine[] = [];
      const summary = summarise(run.file, (line) => lines.push(line));
      return { summary, lines, metrics: Object.keys(summary.metrics), search: new CaseSearch(lines) };
    });
  }

  groups(run: OpenRun): CaseGroups {
    return this.#groups.get(run, () => caseGroups(run.file, this.summary(run)));
  }

  entry(run: OpenRun, id: string): Entry {
    const line = this.digest(run).lines.find((line) => line.id === id);
    const entry = line && run.file.entry(line.position);
    if (entry === undefined) throw invalid(`this run has no case "${id}"`);
    return entry;
  }

  #paths(): Map<string, string> {
    return new Map([...this.#store.ids().map((id) => [id, this.#store.fileOf(id)] as const), ...this.#guests]);
  }

  #line(name: string, path: string): RunLine {
    const run = open(name, path);
    try {
      return runLine(this.summary(run), run.file.info.plan, run.running);
    } finally {
      run.file.close();
    }
  }
}

function open(key: string, path: string): OpenRun {
  // Asked first, so that a run which is said to have ended is read whole.
  const running = isBeingWritten(path);
  const file = RunFile.open(path);
  return { key, file, running, stamp: stampOf(file) };
}

/** Tells that a run has not changed without opening it, since the list of runs is asked for again and again. */
function signatureOf(path: string, running: boolean): string {
  const stats = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return String([running && performance.now(), ...stats.flatMap((stat) => [stat?.size, stat?.mtimeMs])]);
}
