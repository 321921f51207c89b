import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** A path as a user would write it: relative when it is under the working folder. */
export function shownPath(path: string): string {
  const near = relative(".", path);
  return near.startsWith("..") || isAbsolute(near) ? resolve(path) : near || ".";
}

/** A path inside the installed package, whether this code runs from `src/` or from the bundle in `dist/`. */
export function packagePath(...parts: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder);
  return join(folder, ...parts);
}

/** A preset's name or a file's path. A run from another checkout, such as CI's, has its suite at the same place in this one. */
export function suiteHere(source: string | undefined): string | undefined {
  if (source === undefined || !/[\\/]/.test(source)) return source;
  if (isAbsolute(source) && existsSync(source)) return shownPath(source);
  const parts = source.split(/[\\/]/);
  return parts.map((_, from) => join(...parts.slice(from))).find(existsSync);
}
