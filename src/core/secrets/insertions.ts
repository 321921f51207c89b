import { literally } from "./finder.ts";
import { type CharRange, hidden, spliced, withoutOverlaps } from "./texts.ts";

/** A value at its place in one of the suite's settings: that of a variable, or a key written there. */
export interface Insertion {
  /** The key that holds the setting. */
  readonly key: string;
  readonly before: string;
  readonly value: string;
  readonly after: string;
  readonly variable?: string;
  /** Whether it is a key or a password, which may change while the target stays the same. */
  readonly isKey: boolean;
}

interface Rule {
  /** What every match holds, which is quicker to look for. */
  readonly needle: string;
  readonly pattern: RegExp;
  /** Set when the pattern says too little to be tried under any other key. */
  readonly key?: string;
  readonly insertion: Insertion;
}

/** Finds values again by their surroundings, so that `fr` is `${LANG}` in a request's `lang` and not in its question. */
export class Insertions {
  readonly #rules: Rule[] = [];

  add(insertion: Insertion): void {
    if (insertion.value !== "") this.#rules.push(...rulesFor(insertion));
  }

  /** A text with each variable's name in place of its value. */
  named(text: string, key: string): string {
    return replace(text, key, this.#rules, ({ variable }) => (variable ? `\${${variable}}` : hidden));
  }

  withoutKeys(text: string, key: string): string {
    const rules = this.#rules.filter(({ insertion }) => insertion.isKey);
    return replace(text, key, rules, () => hidden);
  }
}

function replace(text: string, key: string, rules: readonly Rule[], words: (insertion: Insertion) => string): string {
  const found: (CharRange & { insertion: Insertion })[] = [];
  for (const { needle, key: only, pattern, insertion } of rules) {
    if (!text.includes(needle) || (only !== undefined && only !== key.toLowerCase())) continue;
    for (const { index, 0: match } of text.matchAll(pattern)) {
      found.push({ start: index, end: index + match.length, insertion });
    }
  }
  return found.length === 0 ? text : spliced(text, withoutOverlaps(found), ({ insertion }) => words(insertion));
}

function rulesFor(insertion: Insertion): Rule[] {
  const { before, value, after } = insertion;
  const key = insertion.key.toLowerCase();
  const rule = (lead: string, needle: string, trail: string, only?: string): Rule => ({
    needle,
    pattern: new RegExp(lead + literally(needle) + trail, "g"),
    key: only,
    insertion,
  });
  // What a template's braces will hold is unknown, so the surroundings end there.
  const [lead = "", trail = ""] = [/[^{}]{0,12}$/.exec(before.slice(-12))?.[0], /^[^{}]{0,12}/.exec(after)?.[0]];
  const isDistinctive = (lead + trail).trim().length >= 3;
  const opening = before ? `(?<=${literally(lead)})` : isDistinctive ? "(?<!\\w)" : "^";
  const closing = after ? `(?=${literally(trail)})` : isDistinctive ? "(?!\\w)" : "$";
  const isWhole = !before && !after;
  const rules = [rule(opening, value, closing, isDistinctive || (isWhole && value.length >= 16) ? undefined : key)];
  if (isWhole) {
    const [field = "", encoded = ""] = new URLSearchParams({ [insertion.key]: value }).toString().split("=");
    rules.push(rule(`(?<=(?:^|&)${literally(field)}=)`, encoded, "(?=&|$)"));
  }
  if (!before && /^https?:/i.test(value) && URL.canParse(value)) {
    // An address is stored without its credentials, and a request's span is named after its path.
    const { origin, pathname } = new URL(value);
    const path = pathname.replace(/\/+$/, "");
    rules.push(...["url", "address"].map((name) => rule("^", origin + path, "(?=[/?#]|$)", name)));
    if (path) rules.push(rule("(?<=^[A-Z]+ )", path, "(?=/|$)", "name"));
  }
  return rules;
}
