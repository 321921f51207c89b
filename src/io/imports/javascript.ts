import { readFileSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { parse as parseWithComments } from "jsonc-parser";
import { isObject, type Json, jsonIn, textsIn, valueAt } from "../../core/json.ts";
import { isFile, isFolder, namesAt, realPath, upFrom } from "./files.ts";

export const isJavaScript = (path: string): boolean => /\.[cm]?[jt]sx?$/i.test(path);

const endings = [".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".jsx", ".tsx", ".json"];

const imported = /\b(?:from|import|require)\s*(?:\(\s*)?(?:(?:\/\*.*?\*\/|\/\/.*\n)\s*)?(["'`])([^"'`\n]+)\1/g;
/** A worker's script, or the argument of a `require` under another name. */
const mentioned = /["'`](\.\.?\/[^"'`\n]+)["'`]/g;
/** A path that is put together, as in `join(__dirname, "lib", "h.js")`, `__dirname + "/h.js"` or in a template. */
const assembled =
  /\b(?:join|resolve|URL)\((?:[^()]|\((?:[^()]|\([^()]*\))*\)){1,500}|(?:__dirname|import\.meta\.dirname)[^\n;,)]{1,500}/g;

/** The files that a JavaScript or TypeScript source may load. Where a name fits several, it gives them all. */
export function importsOfJavaScript(file: string, source: string, workingFolder: string): string[] {
  const folder = dirname(file);
  const names = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map((match) => match.at(-1) ?? "");
  return [
    ...names(imported).flatMap((name) => resolved(name, folder)),
    // A path that is only mentioned may be a log or a cache, which changes without the target changing.
    ...names(mentioned)
      .flatMap((name) => spellings(resolve(folder, name)))
      .filter(isJavaScript),
    ...[...source.matchAll(assembled)].flatMap(({ 0: whole, index }) => {
      const isLoaded = /\b(?:require|import)\s*\([\w.\s(`${]*$/.test(source.slice(Math.max(0, index - 60), index));
      const parts = [...whole.matchAll(/["'`}]([^"'`${}\n,]+)["'`]/g)].map(([, part = ""]) => part);
      const found = parts.length > 0 ? [folder, workingFolder].flatMap((base) => modulesAt(join(base, ...parts))) : [];
      return found.filter((path) => isLoaded || isJavaScript(path));
    }),
  ];
}

function resolved(name: string, folder: string): string[] {
  if (!name.startsWith(".") && !isAbsolute(name))
    return [...(name.startsWith("#") ? mapped(name, folder) : linked(name, folder)), ...aliased(name, folder)];
  const [, start, end = ""] = /^(.*?)\$\{.*\}(.*)$/.exec(name) ?? [];
  if (start === undefined) return modulesAt(resolve(folder, name.replace(/\?.*/, "")));
  // A computed name may be any that begins and ends so.
  const prefix = resolve(folder, `${start}_`).slice(0, -1);
  const parent = dirname(`${prefix}_`);
  const fits = [...namesAt(parent)].map((one) => join(parent, one)).filter((path) => path.startsWith(prefix));
  return fits
    .flatMap((path) => modulesAt(end.startsWith("/") ? path + end : path))
    .filter((path) => isJavaScript(path) || (end.endsWith(".json") && path.endsWith(".json")));
}

/** TypeScript names `a.ts` as `a.js`, and both it and CommonJS may leave the ending out. */
function spellings(path: string): string[] {
  const typed = path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
  return [path, typed, `${typed}x`, ...endings.map((ending) => path + ending)].filter(isFile);
}

function modulesAt(path: string): string[] {
  if (!isFolder(path)) return spellings(path);
  const main = textsIn(valueAt(manifestOf(path), "main"));
  return [path, ...["index", ...main].map((name) => join(path, name))].flatMap(spellings);
}

/** A name from `imports` in the nearest package.json. */
function mapped(name: string, folder: string): string[] {
  const root = upFrom(folder).find((one) => isFile(join(one, "package.json")));
  return root ? targetsOf(name, valueAt(manifestOf(root), "imports")).flatMap((one) => modulesAt(join(root, one))) : [];
}

/** A name from `paths` or `baseUrl` in the nearest tsconfig.json, which tsx, Bun and Deno follow. */
function aliased(name: string, folder: string): string[] {
  const root = upFrom(folder).find((one) => isFile(join(one, "tsconfig.json")));
  if (root === undefined) return [];
  const options = valueAt(parseWithComments(readFileSync(join(root, "tsconfig.json"), "utf8")), "compilerOptions");
  const [base] = textsIn(valueAt(options, "baseUrl"));
  const paths = [...targetsOf(name, valueAt(options, "paths")), ...(base === undefined ? [] : [name])];
  return paths.flatMap((path) => modulesAt(resolve(root, base ?? ".", path)));
}

/** A workspace's package is the project's own code, which node_modules only links to. */
function linked(name: string, folder: string): string[] {
  const [, own, rest = ""] = /^((?:@[\w.-]+\/)?[\w.-]+)(\/.*)?$/.exec(name) ?? [];
  if (own === undefined || own === "bareme") return [];
  const link = upFrom(folder)
    .map((one) => join(one, "node_modules", own))
    .find(isFolder);
  const root = link && realPath(link);
  if (!root || root.includes("node_modules")) return [];
  const exports = valueAt(manifestOf(root), "exports");
  const isMap = isObject(exports) && Object.keys(exports).some((key) => key.startsWith("."));
  const paths = [rest, ...targetsOf(`.${rest}`, isMap ? exports : { ".": exports })];
  return paths.flatMap((path) => modulesAt(join(root, path)));
}

/** What `imports` or `exports` maps a name to, under every condition. */
function targetsOf(name: string, map: Json | undefined): string[] {
  return Object.entries(isObject(map) ? map : {}).flatMap(([pattern, targets]) => {
    const [start = "", end] = pattern.split("*");
    if (end === undefined ? name !== start : !(name.startsWith(start) && name.endsWith(end))) return [];
    const part = name.slice(start.length, name.length - (end ?? "").length);
    return textsIn(targets).map((target) => target.split("*").join(part));
  });
}

function manifestOf(folder: string): Json | undefined {
  const path = join(folder, "package.json");
  return isFile(path) ? jsonIn(readFileSync(path, "utf8")) : undefined;
}
