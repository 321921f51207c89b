import { type JsonObject, textOf, valueAt } from "../core/json.ts";
import type { Prompt, Template } from "../core/resources.ts";
import { spliced } from "../core/secrets/texts.ts";
import { escapeBraces, restoreBraces } from "./template/braces.ts";
import { faultIn, unknownName } from "./template/fault.ts";

export type Syntax = "liquid" | "format";

interface TemplateOptions {
  readonly known: readonly string[];
  readonly syntax?: Syntax | undefined;
}

/** A value's place in a prompt. */
interface Placeholder {
  readonly path: string;
  readonly offset: number;
  readonly quoted?: boolean;
}

const name = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_-]*`;
const formatToken = new RegExp(
  String.raw`\{\{|\}\}|\{(${name}(?:\.${name}|\[[\p{L}\p{N}_ -]+\])*)(![sr])?(:.?[<>^]\d+|:,?\d*(?:\.\d+)?[sdf%]?)?\}|[{}]`,
  "gu",
);
const liquidMarkup = new RegExp(String.raw`\{%|\{\{-?\s*${name}\s*(?:[|.[]|\}\}|-\}\})`, "u");

/** Reads a prompt once, as Liquid or as Python's `str.format`. `known` holds the names that every case offers. */
export async function compileTemplate(prompt: Prompt, options: TemplateOptions): Promise<Template> {
  const text = spliced(prompt.text, prompt.variables ?? [], ({ start, end }) =>
    escapeBraces(prompt.text.slice(start, end)),
  );
  const template = await compileText({ ...prompt, text }, options);
  if (restoreBraces(text) === text) return template;
  return { names: template.names, render: (scope) => restoreBraces(template.render(scope)) };
}

async function compileText(prompt: Prompt, { known, syntax }: TemplateOptions): Promise<Template> {
  if ((syntax ?? syntaxOf(prompt.text, known)) === "format") return fill(prompt, formatParts(prompt));
  const { compileLiquid } = await import("./template/liquid.ts");
  return compileLiquid(prompt);
}

/** A known name in single braces settles it. Any other name there counts only where nothing looks like Liquid. */
function syntaxOf(text: string, known: readonly string[]): Syntax {
  const names = [...text.matchAll(formatToken)].flatMap(([, path]) => (path ? [rootOf(path)] : []));
  const isFormat = names.some((used) => known.includes(used)) || (names.length > 0 && !liquidMarkup.test(text));
  return isFormat ? "format" : "liquid";
}

/** Python refuses a JSON example whose braces are not doubled. Its meaning is plain, so it is kept as written. */
function formatParts(prompt: Prompt): (string | Placeholder)[] {
  const { text } = prompt;
  const parts: (string | Placeholder)[] = [];
  let end = 0;
  let open = 0;
  for (const { 0: token, 1: path, 2: conversion, 3: layout, index } of text.matchAll(formatToken)) {
    parts.push(text.slice(end, index));
    end = index + token.length;
    if (path !== undefined && layout !== undefined && layout !== ":" && layout !== ":s") {
      const fix = `write {${path}}, or double the braces to keep them as text`;
      throw faultIn(prompt, index, `${token} has a format specification`, fix);
    }
    if (path !== undefined) parts.push({ path, offset: index, quoted: conversion === "!r" });
    else if (token === "{" || (open > 0 && token.startsWith("}"))) {
      open = token === "{" ? open + 1 : Math.max(0, open - token.length);
      parts.push(token);
    } else parts.push(token.charAt(0));
  }
  return [...parts, text.slice(end)];
}

function fill(prompt: Prompt, parts: readonly (string | Placeholder)[]): Template {
  const write = (placeholder: Placeholder, scope: JsonObject): string => {
    const value = valueAt(scope, placeholder.path);
    if (value === undefined) throw unknownName(prompt, placeholder.offset, placeholder.path, scope);
    return placeholder.quoted ? JSON.stringify(value) : textOf(value);
  };
  return {
    names: [...new Set(parts.flatMap((part) => (typeof part === "string" ? [] : [rootOf(part.path)])))],
    render: (scope) => parts.map((part) => (typeof part === "string" ? part : write(part, scope))).join(""),
  };
}

const rootOf = (path: string): string => path.replace(/[.[].*/s, "");
