import { foldCharacters } from "../phrase/fold.ts";
import { alternative, ownPart } from "./statement.ts";

const box = /\\(?:boxed|fbox) ?\{/g;
const secondBox = new RegExp(String.raw`\}(?:\$|\\\)){0,2}${alternative}(?:\$|\\\(){0,2}$`);

/** What the last `\boxed{}` holds. A box that was cut short, or offered as one of two, holds no answer. */
export function finalBox(text: string): string | undefined {
  const own = ownPart(text);
  const last = [...own.matchAll(box)].at(-1);
  if (!last || secondBox.test(own.slice(Math.max(0, last.index - 40), last.index))) return undefined;
  const start = last.index + last[0].length;
  for (let [at, depth] = [start, 1]; at < own.length; at++) {
    if (own[at] === "\\") at++;
    else if (own[at] === "{") depth++;
    else if (own[at] === "}" && --depth === 0) return own.slice(start, at).trim() || undefined;
  }
  return undefined;
}

/** LaTeX without what only typesets it. Case is kept, since `x` and `X` may be two variables. */
export function plainLatex(latex: string): string {
  return foldCharacters(latex)
    .cased.replace(/\\(?:text|textbf|mathrm|mathbf|mbox) ?\{([^{}]*)\}/g, "$1")
    .replace(/\\\\|\\(?:left|right|displaystyle)\b|\\[,;! ()[\]]|\\?\$|\s/g, (found) => (found === "\\\\" ? found : ""))
    .replace(/\\[dt]frac/g, "\\frac")
    .replace(/\\frac(\w|\{\w+\})(\w|\{\w+\})/g, (_, ...terms: string[]) =>
      terms.slice(0, 2).reduce((fraction, term) => `${fraction}{${term.replace(/[{}]/g, "")}}`, "\\frac"),
    )
    .replace(/(\\sqrt|[\^_])\{(\w)\}/g, "$1$2")
    .replace(/\^\{?\\circ\}?|°|\\?%|\.$/g, "")
    .replace(/^\(([A-Z])\)$/, "$1");
}

const closingText = /(?<=[\d}])(?:\\[,;! ]|[ ~]){0,4}\\(?:text|mathrm|mbox) ?\{([^{}\d]{1,30})\}(?:\^\{?[23]\}?)?$/;
/** Words that change the value before them, and the constants that are set upright. */
const noUnit =
  /\b(?:hundred|thousand|[a-z]+illion|milliard|mille|dozen|half|third|quarter|[a-z]+th)s?\b|\b(?:or|and|ou|et|not|more|less|least|most|squared|cubed|pi|[eikx]|[ap]\.?m)\b|[百千万億兆半]|以[上下]|未満/i;

/** LaTeX without the unit that closes it, as in `12 \text{ cm}`. */
export function withoutUnit(latex: string): string {
  return latex.replace(closingText, (found, words: string) => (noUnit.test(words.replace(/month/i, "")) ? found : ""));
}
