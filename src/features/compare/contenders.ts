import { hashOf } from "../../core/hash.ts";
import { isObject, type Json, textOf, valueAt } from "../../core/json.ts";
import type { Plan } from "../../core/run.ts";
import type { Variation } from "../../results/stability.ts";
import type { Digest } from "./digest.ts";

/** A run, as a comparison introduces it. */
export interface Contender {
  readonly run: string;
  /** What sets it apart from the others, such as its model. */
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
const pace = /\.(concurrency|timeout|retries)$/;

export function contenderOf(digest: Digest, among: readonly Digest[]): Contender {
  const { info, latencyP95, cost, variations: unstable } = digest;
  const { suite, repeats } = info.plan;
  const label = labelOf(
    info.plan,
    among.map((other) => other.info.plan),
  );
  return { run: info.id, label, suite, cases: info.cases, repeats, latencyP95, cost, unstable };
}

/** Takes each trait in turn, and keeps those that tell more of the runs apart. */
function labelOf(plan: Plan, among: readonly Plan[]): string {
  const all = among.map(traitsOf);
  const words = (traits: ReadonlyMap<string, string>, keys: readonly string[]): string =>
    keys.flatMap((key) => traits.get(key) || []).join(", ");
  const kinds = (keys: readonly string[]): number => new Set(all.map((traits) => words(traits, keys))).size;
  const telling: string[] = [];
  for (const key of new Set(all.flatMap((traits) => [...traits.keys()]))) {
    if (kinds([...telling, key]) > kinds(telling)) telling.push(key);
  }
  const own = traitsOf(plan);
  return words(own, telling) || words(own, ["name", "models"]) || plan.suite;
}

/** What the suite says of its target reads best. Its identity then tells of what changed within files. */
function traitsOf({ suite, snapshot, target }: Plan): Map<string, string> {
  return new Map([
    ["name", target.name === "target" ? "" : target.name],
    ["models", target.models.join(", ")],
    ["suite", suite],
    ...settingsOf(valueAt(snapshot, "target"), "target"),
    ...settingsOf(target.identity, "identity"),
  ]);
}

/** A long setting, such as a prompt, is told by a few characters of its hash. */
function settingsOf(value: Json | undefined, path: string): [path: string, words: string][] {
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => settingsOf(inner, `${path}.${key}`));
  if (value === undefined || pace.test(path)) return [];
  const text = textOf(value);
  const short = text.length <= longestValue && !/^[\da-f]{16,}$/.test(text);
  return [[path, `${path.split(".").at(-1)} ${short ? text : `#${hashOf(text).slice(0, 6)}`}`]];
}
