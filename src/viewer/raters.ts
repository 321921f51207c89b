import { nameKey } from "../core/names.ts";

interface Signed {
  readonly rater?: string;
}

export const longestName = 100;

export const isName = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** `nameKey` without spaces or invisible marks, since 山田 太郎 also signs 山田太郎. */
const looseKey = (name: string): string => nameKey(name).replace(/[_\p{Default_Ignorable_Code_Point}]/gu, "");

export const samePerson = (one: string, other: string): boolean => looseKey(one) === looseKey(other);

/** Each rater once, as their first label spells them. */
export function ratersOf(labels: readonly Signed[]): string[] {
  const byKey = new Map<string, string>();
  for (const { rater } of labels) if (rater && !byKey.has(nameKey(rater))) byKey.set(nameKey(rater), rater);
  return [...byKey.values()];
}

/** The spelling that the labels already have for a name, so that a person stays one rater however they type it. */
export function spellingIn(labels: readonly Signed[], name: string): string {
  const raters = ratersOf(labels);
  return (
    raters.find((rater) => nameKey(rater) === nameKey(name)) ??
    raters.find((rater) => samePerson(rater, name)) ??
    name.normalize().trim().replace(/\s+/g, " ")
  );
}
