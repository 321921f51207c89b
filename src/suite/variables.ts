import { join, resolve } from "node:path";
import type { Environment } from "../core/resources.ts";
import { readEnvFile } from "../io/env.ts";
import { shownPath } from "../io/paths.ts";
import type { Path } from "./document.ts";
import { isInlineCase } from "./schema.ts";

/** One `${NAME}` of a suite. An unset one stays as it was written. */
export interface Filling {
  readonly name: string;
  readonly path: Path;
  readonly origin: "variable" | "default" | "unset";
  readonly value: string;
  /** The whole setting once filled in, and where the value starts in it. */
  readonly text: string;
  readonly start: number;
}

/** The `.env` of the working folder, then that of the suite's folder, which wins. */
export async function readDotEnv(
  folder: string,
  env: Environment,
  notify: (message: string) => void,
): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const where of new Set([resolve("."), folder])) {
    Object.assign(variables, await readEnvFile(shownPath(join(where, ".env")), { env, notify }));
  }
  return variables;
}

/** Copies plain data with each text changed. Functions, model objects and cases written in the suite stay as they are. */
export function mapTexts(value: unknown, change: (text: string, path: Path) => string, path: Path = []): unknown {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, change, [...path, index]));
  const isCase = path.length === 2 && path[0] === "cases" && typeof path[1] === "number" && isInlineCase(value);
  if (!isPlain(value) || isCase) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, [...path, key])]));
}

export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || "doGenerate" in value) return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Fills in `${NAME}` and `${NAME:-default}`, once; `$${NAME}` stands for the text itself. */
export function fillVariables(written: unknown, env: Environment): { value: unknown; fillings: Filling[] } {
  const fillings: Filling[] = [];
  const value = mapTexts(written, (setting, path) => {
    const found: Omit<Filling, "text">[] = [];
    let growth = 0;
    const text = setting.replace(
      /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g,
      (whole, escaped: string, name: string, fallback: string | undefined, at: number) => {
        // CI services give an empty text for a secret that they withhold.
        const origin = env[name] ? "variable" : fallback === undefined ? "unset" : "default";
        const filled = escaped ? whole.slice(1) : env[name] || (fallback ?? whole);
        if (!escaped) found.push({ name, path, origin, value: filled, start: at + growth });
        growth += filled.length - whole.length;
        return filled;
      },
    );
    fillings.push(...found.map((filling) => ({ ...filling, text })));
    return text;
  });
  return { value, fillings };
}
