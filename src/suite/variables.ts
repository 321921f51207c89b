import { join, resolve } from "node:path";
import type { Environment } from "../core/resources.ts";
import { type CharRange, spliced, withoutOverlaps } from "../core/secrets/texts.ts";
import { readEnvFile } from "../io/env.ts";
import { shownPath } from "../io/paths.ts";
import type { SettingPath } from "./document.ts";
import { isInlineCase } from "./schema.ts";

/** One `${NAME}` of a suite. An unset one stays as it was written. */
export interface Substitution {
  readonly name: string;
  readonly path: SettingPath;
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

/**
 * Copies plain data with each text changed. Functions, model objects and cases written in the suite stay as they are.
 * With `numbers`, whole numbers count as texts.
 */
export function mapTexts(
  value: unknown,
  change: (text: string, path: SettingPath) => string,
  numbers = false,
  path: SettingPath = [],
): unknown {
  if (typeof value === "string" || (numbers && Number.isInteger(value))) return change(String(value), path);
  const inside = (item: unknown, key: string | number): unknown => mapTexts(item, change, numbers, [...path, key]);
  if (Array.isArray(value)) return value.map(inside);
  const isCase = path.length === 2 && path[0] === "cases" && typeof path[1] === "number" && isInlineCase(value);
  if (!isPlain(value) || isCase) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inside(item, key)]));
}

export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || "doGenerate" in value) return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Fills in `${NAME}` and `${NAME:-default}`, once; `$${NAME}` stands for the text itself. */
export function fillVariables(written: unknown, env: Environment): { value: unknown; substitutions: Substitution[] } {
  const substitutions: Substitution[] = [];
  const value = mapTexts(written, (setting, path) => {
    const found: Omit<Substitution, "text">[] = [];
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
    substitutions.push(...found.map((substitution) => ({ ...substitution, text })));
    return text;
  });
  return { value, substitutions };
}

/** A filled-in setting with the names of its variables in place of their values. */
export function withVariableNames(text: string, path: SettingPath, substitutions: readonly Substitution[]): string {
  const ranges = substitutions
    .filter(
      (substitution) =>
        substitution.origin !== "default" && substitution.text === text && String(substitution.path) === String(path),
    )
    .map(({ name, start, value }) => ({ name, start, end: start + value.length }));
  return spliced(text, ranges, ({ name }) => `\${${name}}`);
}

/** Where the values of variables stand in a setting, which is known by its text and by the key that holds it. */
export function variableRanges(substitutions: readonly Substitution[], text: string, key?: string): CharRange[] {
  const isHere = (substitution: Substitution): boolean =>
    substitution.origin === "variable" &&
    substitution.text === text &&
    (key === undefined || keyOf(substitution.path).toLowerCase() === key.toLowerCase());
  return withoutOverlaps(
    substitutions.filter(isHere).map(({ start, value }) => ({ start, end: start + value.length })),
  );
}

export const keyOf = (path: SettingPath): string => String(path.findLast((key) => typeof key === "string"));
