import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const projectPath = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** What a whole process took: seconds of wall time, seconds of CPU, and its peak of resident memory in MB. */
export interface Sample {
  readonly wall: number;
  readonly cpu: number;
  readonly memory: number;
}

export interface Started {
  readonly child: ChildProcess;
  /** Rejects unless the exit code is the one expected. */
  readonly ended: Promise<Sample & { readonly stdout: string }>;
}

/** Starts a Node program in a bare environment, so that no key, proxy or option of the machine bears on it. */
export function start(
  folder: string,
  [program = "", ...args]: readonly string[],
  env: NodeJS.ProcessEnv = {},
  expectedCode = 0,
): Started {
  const usage = join(folder, `usage-${randomUUID()}.jsonl`);
  const { PATH, SystemRoot } = process.env;
  const NODE_OPTIONS = `--require ${JSON.stringify(projectPath("bench/usage.cjs"))}`;
  const began = performance.now();
  const child = spawn(program, args, {
    cwd: folder,
    env: { PATH, SystemRoot, HOME: folder, NODE_OPTIONS, BENCH_USAGE: usage, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const ended = once(child, "close").then(([code]) => {
    const wall = (performance.now() - began) / 1000;
    if (code !== expectedCode)
      throw new Error(`${program} ${args.join(" ")} ended with ${code}\n${output.stderr}${output.stdout}`);
    const processes = readFileSync(usage, "utf8").trim().split("\n");
    const total = (key: keyof Sample): number => processes.reduce((sum, line) => sum + JSON.parse(line)[key], 0);
    return { wall, cpu: total("cpu"), memory: total("memory"), stdout: output.stdout };
  });
  return { child, ended };
}

export const node = (script: string, ...args: string[]): string[] => [process.execPath, projectPath(script), ...args];
export const commandIn = (checkout: string): string => join(checkout, "dist/bareme.js");
export const bareme = (...args: string[]): string[] => node("dist/bareme.js", ...args);

/** A figure counts only if the work behind it was done. */
export function ensure(what: string, actual: unknown, expected: unknown): void {
  if (actual !== expected) throw new Error(`${what}: expected ${expected}, found ${actual}`);
}

export async function countLines(file: string, counts: (line: string) => boolean): Promise<number> {
  let found = 0;
  for await (const line of createInterface({ input: createReadStream(file) })) if (counts(line)) found++;
  return found;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (Number(sorted[Math.floor(middle)]) + Number(sorted[Math.ceil(middle)])) / 2;
}
