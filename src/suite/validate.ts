import type * as z from "zod";
import { InvalidInput, type Problem } from "../core/errors.ts";
import { nearest, suggest } from "../core/names.ts";
import { clip } from "../core/wording.ts";
import type { SettingPath, SuiteDocument } from "./document.ts";

/** One thing that a schema refuses, at its full path. */
interface SchemaFault {
  readonly path: SettingPath;
  readonly message: string;
  readonly fix?: string;
  /** For a value of the wrong type, the types that would do. */
  readonly expected?: readonly string[];
  /** For an unknown key, the key that it probably stands for. */
  readonly meant?: string;
  readonly unknownKey?: boolean;
}

const typeNames: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
};

export function describePath(path: SettingPath): string {
  return (
    path
      .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
      .join("")
      .replace(/^\./, "") || "the suite"
  );
}

export function at(root: unknown, path: SettingPath): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], root);
}

/** Checks the part of a suite that stands at `base`, and throws every problem at once. It mends `value` in place. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  document: SuiteDocument,
  base: SettingPath = [],
): z.output<Schema> {
  for (;;) {
    // An unknown key's message carries the valid ones, which the issue itself does not.
    const result = schema.safeParse(value, {
      jitless: true,
      error: (issue) => (issue.code === "unrecognized_keys" ? keysOf(issue.inst).join(" ") : undefined),
    });
    if (result.success) return result.data;
    const faults = faultsOf(result.error.issues, [], value);
    if (faults.filter((fault) => mend(value, fault, document.spellingOf([...base, ...fault.path]))).length > 0)
      continue;
    const explained = new Set(faults.map(({ path, meant }) => meant && describePath([...path.slice(0, -1), meant])));
    const problems = faults
      .filter(({ path }) => at(value, path) !== undefined || !explained.has(describePath(path)))
      .map(({ path, message, fix, unknownKey }): Problem => {
        const full = [...base, ...path];
        const subject = unknownKey ? "" : `${describePath(full)} `;
        const under = unknownKey && full.length > 1 ? ` under ${describePath(full.slice(0, -1))}` : "";
        return { severity: "error", ...document.placeOf(full), message: subject + message + under, fix };
      });
    throw new InvalidInput(problems.sort((a, b) => Number(a.line) - Number(b.line)));
  }
}

function keysOf(schema: unknown): string[] {
  return Object.keys((schema as Partial<z.ZodObject> | undefined)?.shape ?? {});
}

/** YAML reads `007` as a number and a variable is always text: each becomes what the schema wants, if it can. */
function mend(root: unknown, { path, expected = [] }: SchemaFault, spelling: string | undefined): boolean {
  const [parent, key] = [at(root, path.slice(0, -1)) as Record<PropertyKey, unknown>, path.at(-1)];
  if (key === undefined || expected.length === 0) return false;
  const value = parent[key];
  if (value === null && typeof key === "string") return delete parent[key];
  if (typeof value === "string") {
    if (expected.includes("number") && /^-?\d+(\.\d+)?$/.test(value.trim())) parent[key] = Number(value);
    else if (expected.includes("boolean") && /^(true|false)$/i.test(value)) parent[key] = /^t/i.test(value);
    else if (expected.includes("array") && typeof key === "string") parent[key] = [value];
  } else if ((typeof value === "number" || typeof value === "boolean") && expected.includes("string") && spelling) {
    parent[key] = spelling;
  }
  return !Object.is(parent[key], value);
}

function faultsOf(issues: readonly z.core.$ZodIssue[], base: SettingPath, root: unknown): SchemaFault[] {
  return issues.flatMap((issue): SchemaFault[] => {
    const path = [...base, ...issue.path];
    const value = at(root, path);
    switch (issue.code) {
      case "unrecognized_keys":
        return issue.keys.map((key) => {
          const valid = issue.message.split(" ").filter((name) => name && !name.startsWith("$"));
          const fault = { path: [...path, key], message: `unknown key "${key}"`, unknownKey: true };
          return { ...fault, fix: suggest(key, valid), meant: nearest(key, valid) };
        });
      case "invalid_union":
        return unionFaults(issue.errors, path, root);
      case "invalid_type":
        return [wrongType(path, [issue.expected], value)];
      case "invalid_value": {
        const fix = suggest(String(value), issue.values.map(String));
        return [{ path, message: value === undefined ? "is missing" : `cannot be ${shown(value)}`, fix }];
      }
      case "too_small":
        return [{ path, message: bound(issue.origin, issue.inclusive ? "at least" : "more than", issue.minimum) }];
      case "too_big":
        return [{ path, message: bound(issue.origin, issue.inclusive ? "at most" : "less than", issue.maximum) }];
      default:
        return [{ path, message: `is not valid: ${issue.message}` }];
    }
  });
}

/** Of the forms that a value may take, speaks only of the one that it comes closest to. */
function unionFaults(
  branches: readonly (readonly z.core.$ZodIssue[])[],
  path: SettingPath,
  root: unknown,
): SchemaFault[] {
  const value = at(root, path);
  const isOtherForm = ({ code, path: within }: z.core.$ZodIssue): boolean =>
    within.length === 0 && (code === "custom" || (code === "invalid_value" && typeof value !== "string"));
  const forms = branches.filter((issues) => !issues.some(isOtherForm)).map((issues) => faultsOf(issues, path, root));
  const ownType = (fault: SchemaFault): boolean => fault.path.length === path.length && fault.expected !== undefined;
  const distance = (faults: SchemaFault[]): number =>
    faults.reduce(
      (sum, fault) => sum + (fault.path.length > path.length + 1 ? 0.01 : fault.unknownKey && !fault.meant ? 2 : 1),
      0,
    );
  const [closest] = forms.filter((faults) => !faults.some(ownType)).sort((a, b) => distance(a) - distance(b));
  return (
    closest ?? [
      wrongType(
        path,
        forms.flat().flatMap(({ expected = [] }) => expected),
        value,
      ),
    ]
  );
}

function wrongType(path: SettingPath, expected: readonly string[], value: unknown): SchemaFault {
  if (value === undefined) return { path, message: "is missing", fix: flagFor(path) };
  const names = [...new Set(expected.map((type) => typeNames[type] ?? type))];
  const message = names.length > 0 ? `must be ${names.join(" or ")}, not ${shown(value)}` : `cannot be ${shown(value)}`;
  return { path, expected, message };
}

/** A preset leaves its model to the command line. */
function flagFor(path: SettingPath): string | undefined {
  return describePath(path).endsWith("model.id")
    ? "give it with --model provider:model, or name it in your suite"
    : undefined;
}

function bound(origin: string, side: string, limit: number | bigint): string {
  if (origin === "number" || origin === "int") return `must be ${side} ${limit}`;
  return limit === 1 && side === "at least" ? "must not be empty" : `must have ${side} ${limit} items`;
}

function shown(value: unknown): string {
  if (value === null) return "empty";
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" || typeof value === "function")
    return typeof value === "object" ? "a mapping" : "a function";
  return typeof value === "string" ? `"${clip(value, 40)}"` : String(value);
}
