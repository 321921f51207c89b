import type { SuiteOptions } from "../engine/options.ts";

/** An operation's options with the process's variables, unless they bring their own. */
export function withProcessEnv<Options extends SuiteOptions>(options: Options): Options {
  return options.env ? options : { ...options, env: process.env, onDotEnv: addToProcess };
}

/** A module target reads the process's own variables. */
function addToProcess(variables: Readonly<Record<string, string>>): void {
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}
