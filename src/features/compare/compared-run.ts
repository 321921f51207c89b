import { hashOf } from "../../core/hash.ts";
import { isObject, type Json, textOf, valueAt } from "../../core/json.ts";
import type { Plan } from "../../core/run.ts";
import { variantName } from "../../core/variant.ts";
import type { Variation } from "../../results/stability.ts";
import type { RunScores } from "./run-scores.ts";

/** A run as a comparison describes it. */
export interface ComparedRun {
  readonly run: string;
  /** What sets it apart from the others, such as its model or its values in a matrix. No two are the same. */
  readonly label: string;
  readonly suite: string;
  readonly cases: number;
  readonly repeats: number;
  /** In seconds. */
  readonly latencyP95: number | null;
  readonly cost: number | null;
  /** The cases whose repeats differ, and whether the answer or the judge varied. */
  readonly unstable: readonly Variation[];
}

const longestValue = 50;
const speedSetting = /\.(concurrency|timeout|retries)$/;

export function comparedRuns(runs: readonly RunScores[]): ComparedRun[] {
  const labels = labelsOf(runs.map(({ info }) => info.plan));
  return runs.map(({ info, latencyP95, cost, variations: unstable }, index) => {
    const { suite, repeats } = info.plan;
    const own = labels[index] as string;
    const label = labels.indexOf(own) === labels.lastIndexOf(own) ? own : `${own} (${info.id})`;
    return { run: info.id, label, suite, cases: info.cases, repeats, latencyP95, cost, unstable };
  });
}

/** A variant's values, or else the settings that distinguish the runs. */
function labelsOf(plans: readonly Plan[]): string[] {
  const distinguishing = distinguishingSettings(plans);
  return plans.map((plan, index) => {
    if (plan.variant) return variantName(plan.variant);
    return distinguishing[index] || words(settingsByPath(plan), ["name", "models"]) || plan.suite;
  });
}

/** For each run, the fewest settings that tell it from the others, chosen greedily. Empty where they are all alike. */
export function distinguishingSettings(plans: readonly Plan[]): string[] {
  const all = plans.map(settingsByPath);
  const distinctLabels = (keys: readonly string[]): number =>
    new Set(all.map((settings) => words(settings, keys))).size;
  const distinguishing: string[] = [];
  for (const key of new Set(all.flatMap((settings) => [...settings.keys()]))) {
    if (distinctLabels([...distinguishing, key]) > distinctLabels(distinguishing)) distinguishing.push(key);
  }
  return all.map((settings) => words(settings, distinguishing));
}

function words(settings: ReadonlyMap<string, string>, keys: readonly string[]): string {
  return keys.flatMap((key) => settings.get(key) || []).join(", ");
}

/** Most readable first: the suite's own settings, then the target's identity, which also shows changes within files. */
function settingsByPath({ suite, snapshot, target }: Plan): Map<string, string> {
  return new Map([
    ["name", target.name === "target" ? "" : target.name],
    ["models", target.models.join(", ")],
    ["suite", suite],
    ...flatten(valueAt(snapshot, "target"), "target"),
    ...flatten(target.identity, "identity"),
  ]);
}

/** A long setting, such as a prompt, is shown as a few characters of its hash. */
function flatten(value: Json | undefined, path: string): [path: string, words: string][] {
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => flatten(inner, `${path}.${key}`));
  if (value === undefined || speedSetting.test(path)) return [];
  const text = textOf(value);
  const short = text.length <= longestValue && !/^[\da-f]{16,}$/.test(text);
  return [[path, `${path.split(".").at(-1)} ${short ? text : `#${hashOf(text).slice(0, 6)}`}`]];
}
