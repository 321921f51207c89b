import { readFileSync } from "node:fs";
import * as z from "zod";
import type { Case } from "../core/case.ts";
import { nameKey } from "../core/names.ts";
import { packagePath } from "../io/paths.ts";
import { parseYaml } from "../io/yaml.ts";

const schema = z.strictObject({
  withoutSource: z.array(z.string()),
  edge: z.array(z.string()),
  shares: z.record(z.string(), z.number()),
});

type CategoryDefaults = z.infer<typeof schema>;

let defaults: CategoryDefaults | undefined;

/** What is assumed from a category's name. The file explains each key. */
export function categoryDefaults(): CategoryDefaults {
  if (defaults === undefined) {
    const file = packagePath("assets", "category-defaults.yaml");
    defaults = schema.parse(parseYaml(readFileSync(file, "utf8"), file).value);
  }
  return defaults;
}

export function inCategory({ category = "" }: Case, names: readonly string[]): boolean {
  return names.map(nameKey).includes(nameKey(category));
}
