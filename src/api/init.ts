import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import { suggest } from "../core/names.ts";
import { some } from "../core/wording.ts";
import { packagePath } from "../files/package.ts";
import { explainSystemError } from "../files/system-error.ts";

/** Where the package keeps each starter. */
const starters: Readonly<Record<string, readonly string[]>> = {
  rag: ["examples", "hr-assistant"],
  qa: ["examples", "qa"],
  legal: ["examples", "legal"],
  elyza: ["presets", "elyza"],
};

/** A project usually has these already, and the starter works without its own. */
const optional = new Set(["README.md", ".env.example"]);

/** Writes a starter suite and its files into a folder, and returns their paths. It overwrites nothing. */
export async function init(kind: string, folder = "."): Promise<string[]> {
  const starter = Object.hasOwn(starters, kind) ? starters[kind] : undefined;
  if (starter === undefined)
    throw invalid(`there is no starter "${kind}"`, { fix: suggest(kind, Object.keys(starters)) });
  const from = packagePath(...starter);
  const files = readdirSync(from, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(from, name)).isFile() && !/^\.bareme|^\.env$/.test(name))
    .filter((name) => !(optional.has(name) && existsSync(join(folder, name))))
    .sort();
  const taken = files.filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0) {
    throw invalid(`${some(taken)} would be overwritten`, {
      file: folder,
      fix: `name another folder: bareme init ${kind} DIR`,
    });
  }
  for (const name of files) {
    try {
      cpSync(join(from, name), join(folder, name));
    } catch (error) {
      throw explainSystemError(error, "written", join(folder, name));
    }
  }
  return files.map((name) => join(folder, name));
}
