import { literally } from "./finder.ts";
import { hidden, spliced } from "./texts.ts";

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

  get isEmpty(): boolean {
    return this.#rules.length === 0;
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
  const found = rules
    .filter((rule) => rule.key === undefined || rule.key === key.toLowerCase())
    .flatMap(({ pattern, insertion }) =>
      Array.from(text.matchAll(pattern), ({ index, 0: { length } }) => ({
        start: index,
        end: index + length,
        insertion,
      })),
    )
    .sort((a, b) => a.start - b.start || b.end - a.end);
  const apart: typeof found = [];
  for (const place of found) if (place.start >= (apart.at(-1)?.end ?? 0)) apart.push(place);
  return spliced(text, apart, ({ insertion }) => words(insertion));
}

function rulesFor(insertion: Insertion): Rule[] {
  const { before, value, after } = insertion;
  const key = insertion.key.toLowerCase();
  const rule = (source: string, only?: string): Rule => ({ pattern: new RegExp(source, "g"), key: only, insertion });
  // What a template's braces will hold is unknown, so the surroundings end there.
  const [lead = "", trail = ""] = [/[^{}]{0,12}$/.exec(before.slice(-12))?.[0], /^[^{}]{0,12}/.exec(after)?.[0]];
  const isTelling = (lead + trail).trim().length >= 3;
  const opening = before ? `(?<=${literally(lead)})` : isTelling ? "(?<!\\w)" : "^";
  const closing = after ? `(?=${literally(trail)})` : isTelling ? "(?!\\w)" : "$";
  const isWhole = !before && !after;
  const rules = [
    rule(opening + literally(value) + closing, isTelling || (isWhole && value.length >= 16) ? undefined : key),
  ];
  if (isWhole) {
    const [field = "", encoded = ""] = new URLSearchParams({ [insertion.key]: value }).toString().split("=");
    rules.push(rule(`(?<=(?:^|&)${literally(field)}=)${literally(encoded)}(?=&|$)`));
  }
  if (!before && /^https?:/i.test(value) && URL.canParse(value)) {
    // An address is stored without its credentials, and a request's span is named after its path.
    const { origin, pathname } = new URL(value);
    const path = literally(pathname.replace(/\/+$/, ""));
    rules.push(...["url", "address"].map((name) => rule(`^${literally(origin)}${path}(?=[/?#]|$)`, name)));
    if (path) rules.push(rule(`(?<=^[A-Z]+ )${path}(?=/|$)`, "name"));
  }
  return rules;
}
