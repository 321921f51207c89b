import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Environment } from "../../core/resources.ts";
import { isFile, isFolder, type Lister, namesAt, upFrom } from "./files.ts";

export const isPython = (path: string): boolean => /\.py$/i.test(path);

const plainImport = /(?:^|[;:])[ \t]*import[ \t]+([^\n;#]+)/gm;
const fromImport = /\bfrom[ \t]*(\.*)[ \t]*([\p{L}\p{N}_.]*)[ \t]*\bimport\b[ \t]*(\((?:#.*\n|[^)#])*\)|[^\n;#]+)/gu;
const calledImport = /\b(?:import_module|__import__|run_module)\(\s*f?["'](\.*)([\p{L}\p{N}_.]*)/gu;
const scriptName = /["']([^"'\n]+\.py)["']/g;
const projectMarks = ["pyproject.toml", "setup.py", "setup.cfg", ".git"];

/** The folders that a script's imports are looked for in, before it changes `sys.path`. */
export function searchPath(script: string, folder: string, pythonPath = ""): string[] {
  const above = upFrom(dirname(script));
  const packageRoot = above.find((one) => !isFile(join(one, "__init__.py")));
  // An editable install puts a project's root, or its `src`, on the path.
  const projects = above.filter((one) => projectMarks.some((mark) => existsSync(join(one, mark))));
  const listed = pythonPath.split(delimiter).map((one) => resolve(folder, one));
  return [dirname(script), packageRoot ?? [], folder, listed, projects, projects.map((one) => join(one, "src"))].flat();
}

/** The virtual environments that may be in use, the likeliest first. `interpreter` is the path of a chosen Python. */
export function environmentsOf(folder: string, env: Environment, interpreter?: string): string[] {
  const chosen = interpreter && /[\\/]/.test(interpreter) ? upFrom(resolve(folder, interpreter)).slice(1, 3) : [];
  return [...chosen, env.VIRTUAL_ENV, env.CONDA_PREFIX, join(folder, ".venv")].flatMap((home) => home || []);
}

/** The folders that editable installs put on the path: the lines of `.pth` files, and what setuptools' finders map. */
export function editablePaths(environment: string): string[] {
  const versions = [...namesAt(join(environment, "lib"))].map((name) => join("lib", name));
  return ["Lib", ...versions].flatMap((lib) => {
    const site = join(environment, lib, "site-packages");
    return [...namesAt(site)].flatMap((name) => {
      const isFinder = /^_+editable.*\.py$/.test(name);
      if (!(isFinder || name.endsWith(".pth")) || !isFile(join(site, name))) return [];
      const text = readFileSync(join(site, name), "utf8");
      const paths = isFinder
        ? [...text.matchAll(/'((?:\/|[A-Z]:)[^'\n]+)'/g)].map(([, path = ""]) => dirname(path))
        : text.split("\n").map((line) => resolve(site, line.trim()));
      return paths.filter((path) => path !== site && isFolder(path));
    });
  });
}

/** The files that `python -m name` runs. */
export function mainModules(name: string, roots: readonly string[]): string[] {
  return roots.flatMap((root) => modulesAt(root, [...name.split("."), "__main__"], namesAt));
}

/** The folders that a source may add to `sys.path`: those above it, and those that its strings name from there. */
export function addedPaths(file: string, source: string, folder: string): string[] {
  if (!/\bsys\.path\b|\baddsitedir\b/.test(source)) return [];
  const bases = [...upFrom(dirname(file)).slice(0, 4), folder];
  const names = source.split("\n").flatMap((line) => {
    const parts = [...line.matchAll(/["']([\p{L}\p{N}_./-]+)["']/gu)].map(([, part = ""]) => part);
    return [...parts, parts.join("/")];
  });
  const paths = [...new Set(names)].flatMap((name) => bases.flatMap((base) => [join(base, name), resolve(base, name)]));
  return [...new Set([...bases, ...paths])].filter(isFolder);
}

/** The files that a Python source may load from `roots`. Where a name fits several, it gives them all. */
export function importsOfPython(file: string, source: string, roots: readonly string[], list: Lister): string[] {
  const code = source.replace(/\r\n?/g, "\n").replaceAll("\\\n", " ");
  const above = upFrom(dirname(file));
  const find = (dots: string, module: string): string[] =>
    (dots ? above.slice(dots.length - 1, dots.length) : roots).flatMap((root) =>
      modulesAt(root, module.split("."), list),
    );
  return [
    ...packagesAround(above),
    ...[...code.matchAll(plainImport)].flatMap(([, names = ""]) => namesIn(names).flatMap((name) => find("", name))),
    // What is taken from a package may be one of its modules.
    ...[...code.matchAll(fromImport)].flatMap(([, dots = "", module, names = ""]) =>
      namesIn(names).flatMap((name) => find(dots, module ? `${module}.${name}` : name)),
    ),
    // A name that is computed after a dot may be any module of that package.
    ...[...code.matchAll(calledImport)].flatMap(([, dots = "", module = ""]) =>
      dots || module ? find(dots, module.replace(/(?<=^|\.)$/, "*")) : [],
    ),
    ...[...code.matchAll(scriptName)]
      .flatMap(([, name = ""]) => [dirname(file), ...roots].map((root) => resolve(root, name)))
      .filter(isFile),
  ];
}

function namesIn(list: string): string[] {
  return list
    .replace(/#.*|[()]/g, "")
    .split(",")
    .flatMap((item) => item.trim().split(/\s/, 1))
    .filter(Boolean);
}

/** Importing `a.b` runs `a` too. */
function modulesAt(folder: string, [name, ...rest]: readonly string[], list: Lister): string[] {
  if (!name) return [];
  const present = list(folder);
  if (name === "*")
    return [...present].flatMap((one) => modulesAt(folder, [one.replace(/\.py$/, "")].filter(isName), list));
  const module = present.has(`${name}.py`) ? [join(folder, `${name}.py`)].filter(isFile) : [];
  if (!present.has(name)) return module;
  const path = join(folder, name);
  return [...module, ...modulesAt(path, ["__init__"], list), ...modulesAt(path, rest, list)];
}

const isName = (name: string): boolean => /^[\p{L}\p{N}_]+$/u.test(name);

function packagesAround(folders: readonly string[]): string[] {
  const files = folders.map((folder) => join(folder, "__init__.py"));
  return files.slice(
    0,
    files.findIndex((file) => !isFile(file)),
  );
}
