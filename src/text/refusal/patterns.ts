/** The pieces from which the patterns of a refusal are built. They read folded text: lower case, with no accents. */

export const anyOf = (...patterns: string[]): string => `(?:${patterns.join("|")})`;
export const words = (list: string): string => anyOf(...list.trim().split(/\s*,\s*/));
/** Any of the patterns, as whole words. */
export const whole = (...patterns: string[]): string => `\\b${anyOf(...patterns)}\\b`;
/** Up to `count` words of the same clause. */
export const upTo = (count: number): string => `(?:[^ ,;:]+ ){0,${count}}?`;

/** V8 does not optimise a pattern of more than 20 kB, which then runs fifty times slower. */
const longestPattern = 16_000;

/** Tests for any of many patterns, which are compiled in as few groups as stay fast. */
export function matcherOf(patterns: readonly string[], join: typeof anyOf): (text: string) => boolean {
  const groups: string[][] = [];
  for (const pattern of patterns) {
    const last = groups.at(-1);
    if (last && last.join().length + pattern.length < longestPattern) last.push(pattern);
    else groups.push([pattern]);
  }
  const expressions = groups.map((group) => lazily(join(...group)));
  return (text) => expressions.some((expression) => expression().test(text));
}

/** Builds a pattern at its first use. Long ones are wrapped, and a line's first four spaces are only indentation. */
export function lazily(pattern: string, flags?: string): () => RegExp {
  let expression: RegExp | undefined;
  return () => {
    if (expression) return expression;
    expression = new RegExp(pattern.replace(/\n {4}/g, ""), flags);
    // A first subject this long makes V8 compile straight to machine code. Its bytecode takes ten times as long.
    " ".repeat(1000).search(expression);
    return expression;
  };
}
