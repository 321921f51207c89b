import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensure, median, projectPath, type Sample } from "./measure.ts";

/** A measured figure beside the bound that it should keep. */
export type Finding = { readonly what: string; readonly value: number; readonly unit: string } & (
  | { readonly atMost: number }
  | { readonly atLeast: number }
);

export interface Workload {
  readonly name: string;
  readonly title: string;
  /** Takes minutes or needs another program, so it runs only when named, or with `all`. */
  readonly long?: boolean;
  measure(bench: Bench): Promise<Finding[]>;
}

/** One thing to measure. `folder` is empty, and shared by the contenders of one turn. */
export type Contender = (folder: string) => Promise<Sample>;

export interface Settings {
  readonly runs: number;
  /** The path of promptfoo's command. */
  readonly promptfoo?: string;
  /** Another checkout, built, whose CPU this one's is held against. */
  readonly against?: string;
  show(name: string, medians: Sample): void;
}

/** What workloads are lent: the stand-in server, a scratch folder, and a way to take turns. */
export class Bench {
  readonly settings: Settings;
  readonly folder = mkdtempSync(join(tmpdir(), "bareme-bench-"));
  readonly #server = fork(projectPath("bench/stand-in.js"), { execArgv: [] });
  readonly #listening = once(this.#server, "message");

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** The address at which each call takes this many milliseconds. */
  async url(latency: number): Promise<string> {
    const [{ port }] = (await this.#listening) as [AddressInfo];
    return `http://127.0.0.1:${port}/${latency}`;
  }

  /** Does `work`, which must call the server exactly so many times. */
  async calling<T>(calls: number, work: () => Promise<T>): Promise<T> {
    const count = async (): Promise<number> => Number(await (await fetch(`${await this.url(0)}/calls`)).text());
    const before = await count();
    const result = await work();
    ensure("calls to the server", (await count()) - before, calls);
    return result;
  }

  /** Measures the contenders in turn, so that a change in the machine's load falls on all, and gives their medians. */
  async inTurn<Name extends string>(contenders: Record<Name, Contender>): Promise<Record<Name, Sample>> {
    const lanes = Object.entries<Contender>(contenders).map(([name, take]) => ({
      name,
      take,
      samples: [] as Sample[],
    }));
    for (let turn = 0; turn < this.settings.runs; turn++) {
      const folder = mkdtempSync(join(this.folder, "turn-"));
      for (const { take, samples } of lanes) samples.push(await take(folder));
      rmSync(folder, { recursive: true });
    }
    const medians = lanes.map(({ name, samples }) => {
      const of = (key: keyof Sample): number => median(samples.map((sample) => sample[key]));
      return [name, { wall: of("wall"), cpu: of("cpu"), memory: of("memory") }] as const;
    });
    for (const [name, sample] of medians) this.settings.show(name, sample);
    return Object.fromEntries(medians) as Record<Name, Sample>;
  }

  close(): void {
    this.#server.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
