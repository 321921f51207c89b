import { join, resolve } from "node:path";
import type { Environment } from "../core/resources.ts";
import { isSecretName, type Secrets } from "../core/secrets.ts";
import { readEnvFile } from "../files/env.ts";
import { type Path, shownPath } from "./document.ts";
import { isInlineCase } from "./schema.ts";

/** A `${NAME}` with no value. It stays in the suite as it was written. */
export interface Unset {
  readonly name: string;
  readonly path: Path;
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

/** A user's own code may print a key that the suite never names, so whatever is plainly one is hidden too. */
export function noteKeys(env: Environment, secrets: Secrets): void {
  for (const [name, value = ""] of Object.entries(env)) {
    if (/(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) && value.length >= 16 && !/^[/~.]/.test(value)) secrets.add(value);
  }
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
export function fillVariables(
  written: unknown,
  env: Environment,
  secrets: Secrets,
): { value: unknown; unset: Unset[] } {
  const unset: Unset[] = [];
  const value = mapTexts(written, (text, path) =>
    text.replace(
      /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g,
      (whole, escaped: string, name: string, fallback?: string) => {
        if (escaped) return whole.slice(1);
        // CI services give an empty text for a secret that they withhold.
        const found = env[name] || fallback;
        if (found === undefined) unset.push({ name, path });
        else if (isSecretName(name) && !URL.canParse(found)) secrets.add(found);
        return found ?? whole;
      },
    ),
  );
  return { value, unset };
}
