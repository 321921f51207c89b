import { readdirSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Selection } from "../core/run.ts";
import type { Where } from "../core/where.ts";
import { packagePath } from "../io/paths.ts";

export interface JsonFlag {
  readonly json?: boolean;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text) || Number(text) < 1) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

export function positiveNumber(text: string): number {
  const value = Number(text.replace(/^\$/, ""));
  if (!(value > 0 && Number.isFinite(value))) throw new InvalidArgumentError("Give a number above 0, such as 2.5.");
  return value;
}

function seconds(text: string): number {
  if (!/^\d{1,9}(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Give a number of seconds, or 0 not to wait.");
  return Number(text);
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Two values of one field are alternatives; two fields must both match. */
function condition(text: string, earlier: Where = {}): Where {
  const [, field, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (field === undefined || value === undefined)
    throw new InvalidArgumentError("Write it as field=value, such as category=billing.");
  return { ...earlier, [field]: Object.hasOwn(earlier, field) ? [earlier[field] ?? [], value].flat() : value };
}

/** Takes a variant's whole name too, as in `chunk=200 prompt=strict.txt`. */
function variant(text: string, earlier: Where = {}): Where {
  if (!/^[^=]+=./s.test(text)) throw new InvalidArgumentError("Write it as factor=value, such as chunk=500.");
  return text.split(/ (?=[\p{L}_][\p{L}\d_-]*=.)/u).reduce((where, one) => condition(one, where), earlier);
}

function shard(text: string): Selection["shard"] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (index === undefined) throw new InvalidArgumentError("Write it as I/N, such as 1/4.");
  return { index: Number(index), count: Number(count) };
}

const flags = {
  json: () => new Option("--json", "print one JSON document and nothing else"),
  allMetrics: () => new Option("--all-metrics", "show every metric, not only those that lead, are gated or fail"),
  store: () => new Option("--store <dir>", "the folder of runs (default: .bareme/runs)"),
  concurrency: () =>
    new Option(
      "--concurrency <n>",
      "steps in flight, target and judges together (default: 8, or 256 with --queue)",
    ).argParser(wholeNumber),
  timeout: () =>
    new Option("--timeout <seconds>", "the time allowed for one step (default: 300, or 1800 for a model)").argParser(
      positiveNumber,
    ),
  outage: () =>
    new Option("--outage <seconds>", "how long to wait for a server that stops answering (default: 300)").argParser(
      seconds,
    ),
  cache: () =>
    new Option("--cache <steps>", "reuse judges' verdicts, or answers too, from earlier runs").choices([
      "judge",
      "all",
    ]),
  budget: () =>
    new Option("--budget <dollars>", "stop, resumably, once the run has cost this much").argParser(positiveNumber),
  batch: () => new Option("--batch", "send model calls through the provider's batch API: half the price, within a day"),
  untilDecided: () => new Option("--until-decided", "ask cases in a random order, and stop once the outcome is known"),
  repeats: () => new Option("--repeats <n>", "ask each case this many times").argParser(wholeNumber),
  limit: () => new Option("--limit <n>", "take only the first cases").argParser(wholeNumber),
  only: () =>
    new Option("--only <field=value>", "take only the cases that match; may be repeated").argParser(condition),
  shard: () => new Option("--shard <i/n>", "take one share of the cases, to be joined by merge").argParser(shard),
  queue: () =>
    new Option("--queue <url>", "the Redis or Valkey through which workers take the steps, as redis://host:6379"),
  report: () =>
    new Option("--report <file>", "also write a report, in the format of the file's ending; may be repeated").argParser(
      repeated,
    ),
  cases: () => new Option("--cases <file>", "use this case file instead of the suite's"),
  model: () => new Option("--model <provider:model>", "test this model"),
  modelUrl: () => new Option("--model-url <url>", "the address of the model's server"),
  models: () =>
    new Option("--model <provider:model>", "test this model; may be repeated, to compare several").argParser(repeated),
  modelUrls: () =>
    new Option("--model-url <url>", "the address of the model's server; may be repeated, one for each model").argParser(
      repeated,
    ),
  variant: () =>
    new Option("--variant <factor=value>", "take only this part of the matrix; may be repeated").argParser(variant),
  judge: () => new Option("--judge <provider:model>", "judge with this model"),
  judgeUrl: () => new Option("--judge-url <url>", "the address of the judge's server"),
  judgePrompt: () => new Option("--judge-prompt <file>", "judge with this prompt, in Liquid or Python's format syntax"),
} satisfies Record<string, () => Option>;

export const judgeFlags = ["judge", "judgeUrl", "judgePrompt"] as const;
export const overrideFlags = ["cases", "model", "modelUrl", ...judgeFlags, "variant"] as const;
/** The same for a command that takes a whole matrix. */
export const matrixFlags = ["cases", "models", "modelUrls", ...judgeFlags, "variant"] as const;
export const callFlags = ["concurrency", "timeout", "outage", "cache", "budget"] as const;

/** Gives a command flags that mean the same wherever they stand, and the example that its help ends with. */
export function withFlags(command: Command, names: readonly (keyof typeof flags)[], ...examples: string[]): Command {
  for (const name of names) command.addOption(flags[name]());
  return command.addHelpText(
    "after",
    `\nExample${examples.length > 1 ? "s" : ""}:\n${examples.map((line) => `  ${line}`).join("\n")}`,
  );
}

export const suiteHelp = `a suite's file or folder, or a preset: ${readdirSync(packagePath("presets")).join(", ")}`;
export const runHelp = "a run's id, latest, or a run file's path";
