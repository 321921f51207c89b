import { createScanner, printParseErrorCode, visit } from "jsonc-parser";
import { InvalidInput, invalid } from "../core/errors.ts";
import { isList, jsonIn } from "../core/json.ts";
import { limits, pastLimit } from "./limits.ts";
import { listTree, objectTree, repeatedKey, scalarTree, type Tree } from "./tree.ts";

/** A list or an object whose end is still to come. */
interface Container {
  readonly offset: number;
  readonly line: number;
  readonly children: Tree[] | Map<string, Tree>;
  /** The key whose value comes next. */
  key: string;
  /** Characters in an object's values, lists aside. */
  size: number;
}

/**
 * The values of a JSON text, which may hold several. Unlike `JSON.parse`, it keeps lines and the spelling of numbers,
 * refuses a repeated key, and accepts what has only one meaning: comments, a Markdown fence, a trailing comma,
 * NaN, a tab in a string.
 */
export function parseJson(written: string, file: string, firstLine = 1): Tree[] {
  // The parser takes one value, so the text is read as a list whose commas are optional.
  const text = `[${toJsonc(written)}\n]`;
  const trees: Tree[] = [];
  const open: Container[] = [];
  let values = 0;

  function begin(children: Container["children"], offset: number, line: number): void {
    if (open.length > limits.nesting + 1) throw pastLimit("nesting", { file, line: firstLine + line });
    open.push({ children: open.length === 0 ? trees : children, offset, line: firstLine + line, key: "", size: 0 });
  }

  function end(at: number): void {
    const { children, offset, line } = open.pop() as Container;
    if (open.length > 0)
      add(children instanceof Map ? objectTree(children, line) : listTree(children, line), at - offset);
  }

  function add(tree: Tree, size: number): void {
    const parent = open.at(-1) as Container;
    const { value, spelt, line } = tree;
    if (++values > limits.values) throw pastLimit("values", { file, line });
    if (parent.children instanceof Map) {
      // A list may hold all the entries of the file, and each of them is measured on its own.
      if (!isList(value)) parent.size += size;
      if (parent.size > limits.record) throw pastLimit("record", { file, line: parent.line });
      parent.children.set(parent.key, tree);
    } else if (parent.children === trees) trees.push(tree);
    else if (size > limits.record) throw pastLimit("record", { file, line });
    // An entry is taken whole, so keeping the places of its parts would only cost memory.
    else parent.children.push({ value, spelt, line });
  }

  visit(
    text,
    {
      onArrayBegin: (offset, _, line) => begin([], offset, line),
      onObjectBegin: (offset, _, line) => begin(new Map(), offset, line),
      onArrayEnd: end,
      onObjectEnd: end,
      onObjectProperty(key, _offset, _length, line) {
        const parent = open.at(-1) as Container & { children: Map<string, Tree> };
        if (parent.children.has(key)) throw new InvalidInput([repeatedKey(key, file, firstLine + line)]);
        parent.key = key;
      },
      onLiteralValue(value, offset, length, line) {
        const spelling = typeof value === "number" ? text.slice(offset, offset + length) : `${value}`;
        const overflows = typeof value === "number" && !Number.isFinite(value);
        add(scalarTree(overflows ? spelling : value, spelling, firstLine + line), length);
      },
      onError(code, offset, length, line) {
        const name = printParseErrorCode(code);
        if (name === "CommaExpected" && open.length === 1) return;
        if (name === "InvalidCharacter" && jsonIn(text.slice(offset, offset + length).replaceAll("\t", "\\t"))) return;
        const isAtEnd = offset >= text.length - 1;
        const [rest = ""] = isAtEnd ? [] : text.slice(offset, offset + 24).split("\n");
        const [message, fix] = explain(name, rest);
        throw invalid(`invalid JSON: ${message}`, { file, line: firstLine + line - Number(isAtEnd), fix });
      },
    },
    { allowTrailingComma: true },
  );
  return trees;
}

/** What JSON with comments lacks: `#` comments, fences and unusual spaces; pandas' NaN; `Infinity` and `007`. */
const extension = /((?:#|```).*|[^\S\n]+)|(NaN\b)|-?(?:Infinity\b|0\d+(?:\.\d+)?)/y;

function toJsonc(text: string): string {
  const scanner = createScanner(text, true);
  let [result, copied] = ["", 0];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    extension.lastIndex = scanner.getTokenOffset();
    const found = extension.exec(text);
    if (!found) continue;
    result += text.slice(copied, found.index) + (found[1] ? " " : found[2] ? "null" : `"${found[0]}"`);
    copied = extension.lastIndex;
    scanner.setPosition(copied);
  }
  return result + text.slice(copied);
}

const expectations: Readonly<Record<string, string>> = {
  InvalidSymbol: "a number, or a text in double quotes",
  PropertyNameExpected: "a key in double quotes",
  ColonExpected: '":"',
  CommaExpected: '"," or a closing bracket',
  CloseBraceExpected: '"}"',
  CloseBracketExpected: '"]"',
  EndOfFileExpected: 'a "[" for each "]"',
  UnexpectedEndOfComment: '"*/" to close a comment',
};

function explain(error: string, rest: string): [message: string, fix: string] {
  if (error === "UnexpectedEndOfString") {
    return ["a text has no closing quote on its line", "close it, and write a line end within a text as \\n"];
  }
  if (/Character|Unicode/.test(error)) {
    return ["a text holds a lone backslash or a control character", "write a backslash as \\\\"];
  }
  const message = `expected ${expectations[error] ?? "a value"}, but found ${rest ? `\`${rest}\`` : "nothing"}`;
  if (rest === "") return [message, "the entry is cut short, or a bracket is not closed"];
  if (/^['“”‘’«]/.test(rest)) return [message, 'JSON takes straight double quotes: "…"'];
  return [message, 'check the commas and brackets, and write a quote within a text as \\"'];
}
