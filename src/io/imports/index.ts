import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Resources } from "../../core/resources.ts";
import { hashOfContent, portableName } from "../source-hash.ts";
import { namesAt, realPath, remembered } from "./files.ts";
import { importsOfJavaScript, isJavaScript } from "./javascript.ts";
import {
  addedPaths,
  editablePaths,
  environmentsOf,
  importsOfPython,
  isPython,
  mainModules,
  searchPath,
} from "./python.ts";

const installed = /(^|\/)(node_modules|site-packages|dist-packages)\//;

interface PythonLaunch {
  readonly interpreter?: string;
  /** What is run with `-m`. */
  readonly modules?: readonly string[];
}

/**
 * The project's files that `scripts` import, at any depth, as their hashes by path from the suite's folder.
 * Their text is read and never run. A file too many only makes a run start afresh, while one too few mixes the answers
 * of two assistants, so doubt includes it.
 */
export function importsOf(
  scripts: readonly string[],
  resources: Pick<Resources, "folder" | "env">,
  python: PythonLaunch = {},
): Record<string, string> {
  const folder = realPath(resources.folder);
  const starts = scripts.map(realPath);
  // Python runs a linked script from the link's folder or from the file's, depending on how it is started.
  const named = scripts.map((script) => join(realPath(dirname(script)), basename(script)));
  const { interpreter, modules = [] } = python;
  const entries = [...starts, ...named, ...modules.map(() => join(folder, "__main__.py"))].filter(isPython);
  const roots = new Set([
    ...entries.flatMap((one) => searchPath(one, folder, resources.env.PYTHONPATH)),
    ...(entries.length > 0 ? environmentsOf(folder, resources.env, interpreter).flatMap(editablePaths) : []),
  ]);
  // Each import is tried in every root, and most files are imported many times.
  const [list, real] = [remembered(namesAt), remembered(realPath)];
  const contents = new Map<string, Buffer>();

  function add(path: string): void {
    if (contents.has(path)) return;
    const content = read(path);
    contents.set(path, content);
    if (isPython(path)) for (const root of addedPaths(path, content.toString(), folder)) roots.add(root);
  }

  function importedBy(path: string, content: Buffer): string[] {
    if (isPython(path)) return importsOfPython(path, content.toString(), [...roots], list);
    return isJavaScript(path) ? importsOfJavaScript(path, content.toString(), folder) : [];
  }

  const isOwn = (path: string): boolean => !installed.test(portableName(path, folder));
  const mains = modules.flatMap((name) => mainModules(name, [...roots])).map(real);
  [...starts, ...mains.filter(isOwn)].forEach(add);
  // A file that adds to Python's path changes what those before it import, so they are gone through again.
  for (let known = -1; known < roots.size; ) {
    known = roots.size;
    for (const [path, content] of contents) {
      const found = [...new Set(importedBy(path, content))].map(real);
      found.filter(isOwn).forEach(add);
    }
  }
  const hashes = [...contents]
    .filter(([path]) => !starts.includes(path))
    .map(([path, content]) => [portableName(path, folder), hashOfContent(content)] as const);
  return Object.fromEntries(hashes.sort(([a], [b]) => (a < b ? -1 : 1)));
}

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw invalid(`an imported file cannot be read: ${messageOf(error)}`);
  }
}
