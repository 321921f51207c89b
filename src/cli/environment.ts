import type { SuiteOptions } from "../engine/options.ts";

/** An operation's options with the process's variables, unless they bring their own. */
export function withProcessEnv<Options extends SuiteOptions>(options: Options): Options {
  return options.env ? options : { ...options, ...environmentOptions(process.env) };
}

/** `.env` is added to `env` itself, since a module target reads the process's own variables. */
export function environmentOptions(env: NodeJS.ProcessEnv): Pick<SuiteOptions, "env" | "onDotEnv"> {
  return {
    env,
    onDotEnv(variables) {
      for (const [name, value] of Object.entries(variables)) env[name] ??= value;
    },
  };
}
