import { memoised } from "./memo.ts";

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

/** A string as it is, any other value as JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Every text within a value, at any depth. */
export function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** The value at `a.b.0.c` or `a.b[0].c`. A key that itself holds dots wins, and `$` is the whole value. */
export function valueAt(root: Json | undefined, path: string): Json | undefined {
  if (isObject(root) && Object.hasOwn(root, path)) return root[path];
  let value = root;
  for (const key of keysOf(path)) {
    if (isList(value)) value = value[Number(key)];
    else if (isObject(value) && Object.hasOwn(value, key)) value = value[key];
    else return undefined;
  }
  return value;
}

const keysOf = memoised((path): readonly string[] => path.replace(/^\$(?=$|[.[])/, "").match(/[^.[\]]+/g) ?? []);

/** The JSON in a text, if that is what it holds. */
export function jsonIn(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
