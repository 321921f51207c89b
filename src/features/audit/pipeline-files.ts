import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InvalidInput, messageOf } from "../../core/errors.ts";
import { type Json, valueAt } from "../../core/json.ts";
import { shownPath } from "../../io/paths.ts";
import { parseYaml } from "../../io/yaml.ts";
import { locateSuite } from "../../suite/document.ts";
import type { Suite } from "../../suite/load.ts";
import { repositoryOf } from "../init/index.ts";
import { type PipelineUse, type RepositoryLookup, usesIn } from "./pipeline-commands.ts";

/** Where pipelines run a suite. Outside a repository, the suite's folder stands for its root. */
export function pipelinesOf(suite: Suite, home: string): PipelineUse[] {
  const root = repositoryOf(home) ?? home;
  /** JSON is YAML too. A file that its service could not read runs nothing. */
  function read(file: string): Json {
    try {
      return parseYaml(readFileSync(file, "utf8"), shownPath(file)).value as Json;
    } catch (error) {
      suite.resources.notify(`passed over, as it cannot be read: ${messageOf(error)}`);
      return null;
    }
  }
  const repository: RepositoryLookup = {
    isSuite: (folder, argument) =>
      argument === suite.source || sourceAt(resolve(root, folder, argument)) === suite.source,
    scriptOf(folder, name) {
      const file = resolve(root, folder, "package.json");
      const script = existsSync(file) ? valueAt(valueAt(read(file), "scripts"), name) : undefined;
      return typeof script === "string" ? script : undefined;
    },
  };
  const files = [
    ...filesIn(join(root, ".github", "workflows"), /\.ya?ml$/),
    ...filesIn(join(root, ".circleci"), /^config\.yml$/),
    ...filesIn(root, /^(?:\.gitlab-ci|azure-pipelines|bitbucket-pipelines)\.yml$/),
  ];
  // A Cloud Build trigger names its file, which may be anywhere.
  for (let folder = home; ; folder = dirname(folder)) {
    files.push(...filesIn(folder, /cloudbuild.*\.(?:ya?ml|json)$/));
    if (folder === root) return files.flatMap((file) => usesIn(shownPath(file), read(file), repository));
  }
}

function filesIn(folder: string, name: RegExp): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder)
    .filter((one) => name.test(one))
    .sort()
    .map((one) => join(folder, one));
}

function sourceAt(path: string): string | null | undefined {
  try {
    return existsSync(path) ? locateSuite(path).source : null;
  } catch (error) {
    if (error instanceof InvalidInput) return null;
    throw error;
  }
}
