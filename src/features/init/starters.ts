import { readFileSync } from "node:fs";
import { packagePath } from "../../io/paths.ts";

/** What `init` copies. Paths start at the package's root. */
interface Starter {
  readonly folder: string;
  /** Takes the place of the folder's `suite.yaml`, where that one would not verify offline as it is. */
  readonly suite?: string;
  /** It runs only once the user has named a model and a judge. */
  readonly needsModels?: boolean;
}

export function readStarters(): Readonly<Record<string, Starter>> {
  return JSON.parse(readFileSync(packagePath("assets", "starters", "starters.json"), "utf8"));
}
