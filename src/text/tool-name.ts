import { distance } from "fastest-levenshtein";
import { memoised } from "../core/memo.ts";

/** A name without its case or separators, first whole and then without each namespace in turn. */
const formsOf = memoised((name): readonly string[] => {
  const parts = name
    .normalize("NFKC")
    .toLowerCase()
    .split(/__|[./:]/);
  return parts
    .map((_, at) =>
      parts
        .slice(at)
        .join("")
        .replace(/[^\p{L}\p{N}]/gu, ""),
    )
    .filter(Boolean);
});

/** Whether two names may be one tool's: `delete_user`, `deleteUser`, `delete.user`, `mcp__crm__delete_user`. */
export function mayBeSameTool(one: string, other: string): boolean {
  const holds = (longer: string, shorter: string): boolean => formsOf(longer).includes(formsOf(shorter)[0] ?? "");
  return one === other || holds(one, other) || holds(other, one);
}

/** Whether a name differs from a tool's by one letter, or by two that changed places. `look` is no slip for `book`. */
export function mayBeSlipFor(written: string, tool: string): boolean {
  const [one = ""] = formsOf(written);
  const letters = (name: string): string => [...name].sort().join("");
  const allowed = (other: string): number =>
    letters(one) === letters(other) ? 2 : Number(one.length > 4 || one.length !== other.length);
  return formsOf(tool).some((other) => distance(one, other) <= allowed(other));
}
