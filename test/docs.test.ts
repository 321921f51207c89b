import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { withMatrix } from "../src/engine/session.ts";
import { personasFile } from "../src/features/generate/from-personas/drafter.ts";
import * as library from "../src/index.ts";
import { suiteSchema } from "../src/suite/schema.ts";
import { folder, inProcess, launch, root } from "./support/command.ts";
import { blocksOf, pages, tokensOf } from "./support/manual.ts";

const yamlBlocks = pages.flatMap((page) => blocksOf(page, "yaml").map(({ text }) => ({ page, text })));
const isWhole = ({ text }) => /^cases:/m.test(text) && /^target:/m.test(text);

test.each(yamlBlocks.filter(isWhole))("the suite in $page loads", async ({ text }) => {
  const targets = { "assistant.py": "def answer(question): ...", "agent.ts": "", "short.ts": "" };
  const file = join(folder({ "suite.yaml": text, ...targets }), "suite.yaml");
  await withMatrix(file, { onEvent: expect.unreachable }, "check", async ({ variants, load }) => {
    for (const variant of variants) expect((await load(variant)).suite.problems).toEqual([]);
  });
});

/** A block is some keys of a suite, a list of its scorers, or a personas file. */
function faultsOf(value) {
  const schema = value?.personas ? personasFile : suiteSchema.partial();
  return schema.safeParse(Array.isArray(value) ? { scorers: value } : (value ?? {})).error?.issues ?? [];
}

test("every YAML block fits the schema", () => {
  expect(yamlBlocks.length).toBeGreaterThan(20);
  const faults = yamlBlocks.flatMap(({ page, text }) => faultsOf(parse(text)).map((fault) => ({ page, text, fault })));
  expect(faults).toEqual([]);
});

/** As GitHub makes them from a page's headings. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves({ page, href }) {
  const [path, anchor] = href.split("#").map(decodeURIComponent);
  const file = path ? join(dirname(page), path) : page;
  return existsSync(join(root, file)) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

test("every relative link leads to a file, and to a heading if it names one", () => {
  const links = pages
    .flatMap((page) => tokensOf(page, "link", "image").map(({ href }) => ({ page, href })))
    .filter(({ href }) => !URL.canParse(href));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !resolves(link))).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = tokensOf("README.md", "link").map(({ href }) => join(href));
  expect(pages.filter((page) => dirname(page) === "docs" && !linked.includes(page))).toEqual([]);
});

/** Each use of either command in a shell block or in code within a sentence, up to a comment or an operator. */
function commandLinesOf(page) {
  const code = [...blocksOf(page, "sh"), ...tokensOf(page, "codespan")].map(({ text }) => text).join("\n");
  const lines = code.replaceAll("\\\n", " ").replaceAll(/#.*/g, "");
  return [...lines.matchAll(/(?:^| )(bareme|lae-eval) +([a-z][\w-]*)([^|&;>\n]*)/gm)].map(
    ([, program, command, rest]) => ({ page, program, command, flags: rest.match(/(?<= )--?[a-z][\w-]*/g) ?? [] }),
  );
}

test("every command line uses only commands and flags that exist", async () => {
  const lines = pages.flatMap(commandLinesOf);
  const helps = {};
  const unknown = [];
  for (const { page, program, command, flags } of lines) {
    const name = `${program} ${command}`;
    const args = [command, "--help"];
    const help = () =>
      program === "bareme"
        ? inProcess(root, args)
        : launch(process.execPath, [join(root, `dist/${program}.js`), ...args], { cwd: root }).ended;
    helps[name] ??= (await help()).stdout;
    if (!helps[name].startsWith(`Usage: ${name} `)) unknown.push(`${page}: ${name}`);
    const listed = helps[name].match(/(?<=^ {2}(-\w, )?)--?[\w-]+/gm) ?? [];
    unknown.push(...flags.filter((flag) => !listed.includes(flag)).map((flag) => `${page}: ${name} ${flag}`));
  }
  expect(lines.length).toBeGreaterThan(50);
  expect(unknown).toEqual([]);
});

test("the library's page lists its exports, and no others", () => {
  const table = tokensOf("docs/library.md", "table").find(({ header }) => header[0].text === "Export");
  const listed = table.rows.map(([cell]) => /\w+/.exec(cell.text)[0]);
  expect(listed.sort()).toEqual(Object.keys(library).sort());
});
