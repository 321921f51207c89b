import { stat } from "node:fs/promises";
import type { Environment } from "../core/resources.ts";
import { readText, type TextOptions } from "./text.ts";

export interface EnvOptions extends TextOptions {
  /** What `${NAME}` reads first, as the environment wins over `.env`. */
  readonly env?: Environment;
}

const gap = /[^\S\n]*/.source;
const quotedValue = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/.source;
const comment = /#[^\n]*/.source;
const assignment = `(?:export +)?([^\\s=#]+)${gap}=(?:${gap}(${quotedValue})${gap}(?:${comment})?|(?!${gap}["'])([^\\n]*))`;
/** An assignment, a comment or a blank line, or else a line that is none of these. */
const entry = new RegExp(`${gap}(?:(?=\\S)${assignment}|${comment})?(?:\\n|$)|([^\\n]+)\\n?`, "gsy");
const escapes: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/**
 * The variables of a `.env` file; one that is absent holds none. `lae-eval` must read it as python-dotenv does, where
 * Node's `util.parseEnv` cuts `a#b` and expands nothing.
 */
export async function readEnvFile(path: string, options: EnvOptions): Promise<Record<string, string>> {
  const found = await stat(path).catch(() => undefined);
  // Python's virtual environments are often in a folder of this name.
  if (!found || found.isDirectory()) return {};
  const text = await readText(path, options);
  const variables = new Map<string, string>();
  const expand = (_: string, name: string, fallback = ""): string =>
    options.env?.[name] ?? variables.get(name) ?? fallback;
  let line = 1;
  for (const [whole, name, quoted, bare, unreadable] of text.matchAll(entry)) {
    // The line may hold a key, so it is not shown.
    if (unreadable) options.notify(`${path}:${line} was left out: write it as NAME=value, and close its quotes`);
    const value = quoted ? unquote(quoted) : bare?.split(/\s#/, 1)[0]?.trim();
    if (name && value !== undefined) variables.set(name, value.replace(/\$\{([\w.]+)(?::-([^{}]*))?\}/g, expand));
    line += whole.split("\n").length - 1;
  }
  return Object.fromEntries(variables);
}

function unquote(quoted: string): string {
  const escaped = quoted.startsWith('"') ? /\\([\\'"nrt])/g : /\\([\\'])/g;
  return quoted.slice(1, -1).replace(escaped, (_, character: string) => escapes[character] ?? character);
}
