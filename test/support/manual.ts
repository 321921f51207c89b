import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { root } from "./command.ts";

const markdownIn = (path, options) =>
  readdirSync(join(root, path), options)
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(path, name));

/** Every page that users read, by its path in the repository. */
export const pages = [
  ...markdownIn("."),
  ...markdownIn("docs"),
  ...markdownIn("examples", { recursive: true }).filter((path) => path.endsWith("README.md")),
];

/** A page's Markdown tokens of the given types, at any depth. */
export function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(join(root, page), "utf8")), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

export const blocksOf = (page, language) => tokensOf(page, "code").filter(({ lang }) => lang === language);
