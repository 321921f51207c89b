import { InvalidInput, invalid } from "../core/errors.ts";
import { isList } from "../core/json.ts";
import { limits, pastLimit } from "./limits.ts";
import { listTree, objectTree, repeatedKey, scalarTree, type Tree } from "./tree.ts";

const blank = /\s+|(?:\/\/|#|```).*|\/\*[\s\S]*?\*\//y;
const word = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|NaN|-?Infinity/y;
/** pandas writes NaN for an empty cell. */
const constants: Readonly<Record<string, boolean | null>> = { true: true, false: false, null: null, NaN: null };

/**
 * The values of a JSON text, which may hold several. Unlike `JSON.parse`, it keeps lines and the spelling of numbers,
 * refuses a repeated key, and accepts what has only one meaning: comments, a Markdown fence, a trailing comma,
 * NaN, a tab in a string.
 */
export function parseJson(text: string, file: string, firstLine = 1): Tree[] {
  let at = 0;
  let line = firstLine;
  let values = 0;

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    if (found) at += found.length;
    return found;
  }

  /** The next character that counts, left in place. */
  function peek(): string | undefined {
    for (let skipped = take(blank); skipped; skipped = take(blank)) {
      for (const character of skipped) if (character === "\n") line++;
    }
    return text[at];
  }

  function accept(mark: string): boolean {
    const found = peek() === mark;
    if (found) at++;
    return found;
  }

  function expected(what: string): InvalidInput {
    const [rest = ""] = text.slice(at, at + 24).split("\n");
    const fix = /^['“”‘’«]/.test(rest)
      ? 'JSON takes straight double quotes: "…"'
      : rest === ""
        ? "the entry is cut short, or a bracket is not closed"
        : 'check the commas and brackets, and write a quote within a text as \\"';
    return invalid(`invalid JSON: expected ${what}, but found ${rest ? `\`${rest}\`` : "nothing"}`, {
      file,
      line,
      fix,
    });
  }

  function string(): string {
    const start = at++;
    while (take(/[^"\\\n]+|\\./y));
    if (text[at] !== '"') {
      const fix = "close it, and write a line end within a text as \\n";
      throw invalid("invalid JSON: a text has no closing quote on its line", { file, line, fix });
    }
    try {
      return JSON.parse(text.slice(start, ++at).replaceAll("\t", "\\t"));
    } catch {
      const message = "invalid JSON: a text holds a lone backslash or a control character";
      throw invalid(message, { file, line, fix: "write a backslash as \\\\" });
    }
  }

  function each(close: string, item: () => void): void {
    while (!accept(close)) {
      item();
      if (!accept(",") && peek() !== close) throw expected(`"," or "${close}"`);
    }
  }

  function list(depth: number, start: number): Tree {
    const items: Tree[] = [];
    each("]", () => {
      const from = at;
      const item = value(depth + 1);
      if (at - from > limits.record) throw pastLimit("record", { file, line: item.line });
      // An entry is taken whole, so keeping the places of its parts would only cost memory.
      items.push({ value: item.value, spelt: item.spelt, line: item.line });
    });
    return listTree(items, start);
  }

  function object(depth: number, start: number): Tree {
    const children = new Map<string, Tree>();
    let size = 0;
    each("}", () => {
      if (peek() !== '"') throw expected("a key in double quotes");
      const key = string();
      if (children.has(key)) throw new InvalidInput([repeatedKey(key, file, line)]);
      if (!accept(":")) throw expected('":"');
      const from = at;
      const child = value(depth + 1);
      // A list may hold all the entries of the file, and each of them is measured on its own.
      if (!isList(child.value)) size += at - from;
      if (size > limits.record) throw pastLimit("record", { file, line: start });
      children.set(key, child);
    });
    return objectTree(children, start);
  }

  function value(depth: number): Tree {
    if (depth > limits.nesting) throw pastLimit("nesting", { file, line });
    if (++values > limits.values) throw pastLimit("values", { file, line });
    if (accept("[")) return list(depth, line);
    if (accept("{")) return object(depth, line);
    if (peek() === '"') return scalarTree(string(), "", line);
    const spelling = take(word);
    if (spelling === undefined) throw expected("a value");
    const number = Number(spelling);
    const constant = constants[spelling];
    return scalarTree(constant !== undefined ? constant : Number.isFinite(number) ? number : spelling, spelling, line);
  }

  const trees: Tree[] = [];
  while (peek() !== undefined) {
    trees.push(value(0));
    accept(",");
  }
  return trees;
}
