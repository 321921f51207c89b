import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InvalidInput, invalid, type Problem } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import { isObject, type Json } from "../../core/json.ts";
import { isKnownAs, portableHash, portableIdentity } from "../../core/portable.ts";
import type { PlannedPart } from "../../core/run.ts";
import { some } from "../../core/wording.ts";
import type { StoreOptions } from "../../engine/options.ts";
import { differences, unseenChange } from "../../engine/resume.ts";
import { RunFile } from "../../store/run-file.ts";
import { Store } from "../../store/store.ts";

/** Every shard of one run, once each and in order. */
export type Shards = readonly [RunFile, ...RunFile[]];

const shardOf = ({ info }: RunFile): { index: number; count: number } =>
  info.plan.selection.shard ?? { index: 0, count: 0 };
const nameOf = (run: RunFile): string => `${shardOf(run).index}/${shardOf(run).count}`;
const problem = (message: string, fix: string, file?: string): Problem => ({ severity: "error", file, message, fix });

/** Opens the runs for the length of `read`, once sure that they make a whole. */
export async function withShards<T>(
  runs: readonly string[],
  { store }: StoreOptions,
  read: (shards: Shards) => Promise<T>,
): Promise<T> {
  const opened: RunFile[] = [];
  try {
    for (const run of runs) {
      if (statSync(run, { throwIfNoEntry: false })?.isDirectory()) openFolder(run, opened);
      else opened.push(RunFile.open(new Store(store).find(run)));
    }
    const [first, ...others] = opened.sort((a, b) => shardOf(a).index - shardOf(b).index);
    if (first === undefined) {
      throw invalid(`there is no shard in ${some(runs) || "an empty list"}`, {
        fix: "make them with `bareme run SUITE --shard I/N`",
      });
    }
    for (const check of [notShards, strangers, gapsAndDoubles]) {
      const problems = check([first, ...others]);
      if (problems.length > 0) throw new InvalidInput(problems);
    }
    return await read([first, ...others]);
  } finally {
    for (const run of opened) run.close();
  }
}

/** A folder may hold whole runs too, such as an earlier merge. */
function openFolder(folder: string, opened: RunFile[]): void {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    if (!name.endsWith(".sqlite")) continue;
    const run = RunFile.open(join(folder, name));
    if (run.info.plan.selection.shard) opened.push(run);
    else run.close();
  }
}

function notShards(runs: Shards): Problem[] {
  return runs
    .filter(({ info }) => !info.plan.selection.shard)
    .map(({ file }) =>
      problem(
        "this run is not a shard",
        "merge joins runs made with --shard I/N; `bareme compare` sets whole runs side by side",
        file,
      ),
    );
}

/** Each shard is held against every earlier one, since two may each match a shard of version 0.1 and not one another. */
function strangers(runs: Shards): Problem[] {
  return runs.flatMap((run, index) => {
    const first = runs.slice(0, index).find((other) => changesBetween(other, run).length > 0) ?? runs[0];
    const changes = changesBetween(first, run);
    if (changes.length === 0) return run.info.shardOf === first.info.shardOf ? [] : differentCases(first, run).problems;
    const message = `shard ${nameOf(run)} is of a different suite than shard ${nameOf(first)}: ${some(changes)}`;
    return [problem(message, "run every shard from the same files, with the same options", run.file)];
  });
}

function changesBetween(first: RunFile, run: RunFile): string[] {
  const tell = (there: string, here: string): string => `is ${there} there and ${here} here`;
  const [theirs, ours] = [partsOf(first), partsOf(run)];
  const changes = [...new Set([...theirs.keys(), ...ours.keys()])].flatMap((path) => {
    const [there, here] = [theirs.get(path), ours.get(path)];
    if (there && here && (isKnownAs(there, portableHash(here)) || isKnownAs(here, portableHash(there)))) return [];
    const seen = differences(there && portableIdentity(there), here && portableIdentity(here), path, tell);
    return seen.length > 0 || !here ? seen : [`in ${path}, ${unseenChange(portableIdentity(here))}`];
  });
  return [...changes, ...differences(termsOf(first), termsOf(run), "", tell)];
}

function partsOf({ info: { plan } }: RunFile): Map<string, PlannedPart> {
  const scorers = plan.scorers.map((scorer) => [`scorers.${scorer.name}`, scorer] as const);
  return new Map<string, PlannedPart>([["target", plan.target], ...scorers]);
}

export function differentCases(first: RunFile, run: RunFile): InvalidInput {
  return invalid(`shard ${nameOf(run)} was taken from different cases than shard ${nameOf(first)}`, {
    file: run.file,
    fix: "run every shard on the same version of the case files",
  });
}

/** What else shards must agree on. Folders and what a machine knows of a judge's agreement may differ. */
function termsOf(run: RunFile): Json {
  const { snapshot, target, gates, repeats, selection, revisions } = run.info.plan;
  const terms = {
    name: isObject(snapshot) ? snapshot.name : undefined,
    target: { name: target.name },
    gates: Object.fromEntries(
      gates.map((gate, index) => [
        index + 1,
        { ...gate, measured: undefined, content: "content" in gate ? hashOf(gate.content) : undefined },
      ]),
    ),
    repeats,
    revisions,
    "--only": selection.only,
    "--limit": selection.limit,
    "the number of shards": shardOf(run).count,
  };
  return JSON.parse(JSON.stringify(terms));
}

function gapsAndDoubles(runs: Shards): Problem[] {
  const { count } = shardOf(runs[0]);
  const problems: Problem[] = [];
  const missing: string[] = [];
  for (let index = 1; index <= count; index++) {
    const files = runs.filter((run) => shardOf(run).index === index).map(({ file }) => file);
    if (files.length === 0) missing.push(`${index}/${count}`);
    if (files.length > 1)
      problems.push(problem(`shard ${index}/${count} is given more than once: ${some(files)}`, "keep one"));
  }
  if (missing.length === 0) return problems;
  const message =
    missing.length > 1 ? `shards ${some(missing, missing.length, 20)} are missing` : `shard ${missing[0]} is missing`;
  return [
    ...problems,
    problem(message, `add its run file, or make it with \`bareme run SUITE --shard ${missing[0]}\``),
  ];
}
