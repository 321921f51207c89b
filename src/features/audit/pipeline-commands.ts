import { posix } from "node:path";
import { isList, isObject, type Json } from "../../core/json.ts";

/** A place where a pipeline runs the suite. */
export interface PipelineUse {
  readonly file: string;
  readonly verifiesFirst: boolean;
  /** The setting or shell construct that keeps a failed gate from failing the pipeline, if there is one. */
  readonly ignoredBy?: string;
}

/** What a pipeline's commands refer to. Folders and paths are relative to the repository's root, with slashes. */
export interface RepositoryLookup {
  isSuite(folder: string, argument: string): boolean;
  /** The command of a script in a folder's `package.json`. */
  scriptOf(folder: string, name: string): string | undefined;
}

interface Script {
  readonly text: string;
  readonly folder: string;
  readonly ignoredBy?: string;
}

const failureIgnoringKeys = ["continue-on-error", "continueOnError", "allowFailure", "allow_failure"];

/** The scripts of a pipeline in order. The services' files differ in shape, and hardly in their keys. */
function* scriptsIn(node: Json | undefined, outer: Omit<Script, "text">): Generator<Script> {
  if (isList(node)) for (const item of node) yield* scriptsIn(item, outer);
  if (!isObject(node) || node.if === false) return;
  const defaults = isObject(node.defaults) && isObject(node.defaults.run) ? node.defaults.run : {};
  const folder = node["working-directory"] ?? node.dir ?? defaults["working-directory"];
  const allowsOne = isList(node.allowExitCodes) && node.allowExitCodes.map(Number).includes(1);
  const ignoring = allowsOne ? "allowExitCodes" : failureIgnoringKeys.find((key) => node[key] === true);
  const scope = { folder: typeof folder === "string" ? folder : outer.folder, ignoredBy: ignoring ?? outer.ignoredBy };
  // GitHub sets pipefail when bash is named, and not when it is only the default.
  const options = (node.shell ?? defaults.shell) === "bash" ? ["set -o pipefail"] : [];
  const command = isList(node.args) ? [[node.entrypoint ?? [], node.args].flat().join(" ")] : [];
  const lines = [node.run, node.script, node.command, command].flat().filter((line) => typeof line === "string");
  if (lines.length > 0) yield { ...scope, text: [...options, ...lines].join("\n") };
  for (const value of Object.values(node)) yield* scriptsIn(value, scope);
}

const call = /^(?!\s*echo\b).*?\bbareme(?:\.js|@\S+)?["']?\s+(run|verify)\s+([^|]*)/;
const wordsOf = (text: string): string[] =>
  (text.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ""));

/** Each place where a parsed pipeline file runs the suite. It reads shell as people usually write it, and no more. */
export function usesIn(file: string, pipeline: Json, { isSuite, scriptOf }: RepositoryLookup): PipelineUse[] {
  const scripts = [...scriptsIn(pipeline, { folder: "." })];
  const exitsLater = scripts.some(({ text }) => /\bexit\s+"?\$/.test(text));
  const uses: PipelineUse[] = [];
  let verifiesFirst = false;
  for (const script of scripts) {
    let { folder } = script;
    const lines = script.text
      .replace(/(?:^|\s)#.*/g, "")
      .replace(/\\\r?\n/g, " ")
      .replace(/\b(?:npm|pnpm|yarn)(?: run)? ([\w:-]+)/g, (said, name) => scriptOf(folder, name) ?? said)
      .split("\n");
    for (const line of lines) {
      for (const command of line.split(/&&|;/)) {
        const [program, place = "."] = wordsOf(command);
        if (program === "cd") folder = posix.join(folder, place);
        const [, verb, rest = ""] = call.exec(command) ?? [];
        const words = wordsOf(rest);
        if (words.includes("--dry-run") || !words.some((word) => isSuite(folder, word))) continue;
        if (verb === "verify") verifiesFirst = true;
        else {
          const after = line.slice(line.indexOf(rest) + rest.length);
          uses.push({
            file,
            verifiesFirst,
            ignoredBy: script.ignoredBy ?? ignoredByShell(after, script.text, exitsLater),
          });
        }
      }
    }
  }
  return uses;
}

/** `after` is what follows the command on its line. */
function ignoredByShell(after: string, script: string, exitsLater: boolean): string | undefined {
  const fallback = /\|\|\s*(.*)/.exec(after)?.[1]?.trim();
  if (fallback !== undefined) {
    const stillFails = /\bexit(?! 0)|^false/.test(fallback) || (exitsLater && /^\w+=/.test(fallback));
    return stillFails ? undefined : `|| ${fallback}`;
  }
  if (after.startsWith("|") && !script.includes("pipefail")) return "the pipe without pipefail";
  if (/\bset \+e\b/.test(script) && !exitsLater) return "set +e";
  return /^;\s*(?:true|exit 0)/.exec(after)?.[0];
}
