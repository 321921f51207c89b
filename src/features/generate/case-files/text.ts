import { isMap, isScalar, isSeq, parseAllDocuments, stringify, type YAMLSeq } from "yaml";
import type { JsonObject } from "../../../core/json.ts";
import { readText } from "../../../io/text.ts";
import type { CaseWriter, Existing } from "./writer.ts";

const linesOf = (rows: readonly JsonObject[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
/** YAML 1.1 quotes more, so that `no` and `12:30` stay text for every reader. */
const itemsOf = (rows: readonly JsonObject[]): string => stringify(rows, { lineWidth: 0, version: "1.1" });

export const jsonLines: CaseWriter = {
  create: linesOf,
  extend: (existing, rows) => edit(existing, (text) => text + linesOf(rows)),
};

export const yaml: CaseWriter = {
  create: itemsOf,
  extend: (existing, rows) => edit(existing, (text) => spliced(text, rows, existing)),
};

export const json: CaseWriter = { create: (rows) => `${JSON.stringify(rows, null, 2)}\n`, extend: yaml.extend };

/** Edits the text itself, so that comments, layout and the spelling of numbers stay as they are. */
async function edit(existing: Existing, change: (text: string) => string): Promise<string> {
  const text = await readText(existing.file, existing);
  const changed = change(text.replaceAll("\r\n", "\n").replace(/(?<=[^\n])$/, "\n"));
  // The result is UTF-8, and only the mark overrules an encoding that the suite names.
  const mark = existing.encoding === undefined ? "" : "\ufeff";
  return mark + (text.includes("\r\n") ? changed.replaceAll("\n", "\r\n") : changed);
}

function spliced(text: string, rows: readonly JsonObject[], { isHeader }: Existing): string {
  const root = parseAllDocuments(text).at(-1)?.contents;
  const list = listIn(root, isHeader);
  if (!list?.range) return `${text}${root ? "---\n" : ""}${itemsOf(rows)}`;
  const [start, end] = list.range;
  if (list.flow) {
    const at = (list.items.at(-1) as YAMLSeq | undefined)?.range?.[1] ?? start + 1;
    const items = rows.map((row) => `\n  ${JSON.stringify(row)}`).join(",");
    return `${text.slice(0, at)}${list.items.length > 0 ? "," : ""}${items}${text.slice(at)}`;
  }
  const indent = " ".repeat(start - text.slice(0, start).lastIndexOf("\n") - 1);
  const at = text.indexOf("\n", end - 1) + 1;
  return text.slice(0, at) + itemsOf(rows).replace(/^(?=.)/gm, indent) + text.slice(at);
}

/** The list of cases: the whole document, or the value of one of its keys. */
function listIn(root: unknown, isHeader: Existing["isHeader"]): YAMLSeq | undefined {
  if (isSeq(root)) return root;
  const lists = isMap(root) ? root.items.map(({ value }) => value).filter(isSeq) : [];
  const isCase = (item: unknown): boolean =>
    isMap(item) && item.items.some(({ key }) => isScalar(key) && isHeader(String(key.value)));
  if (isCase(root)) return undefined;
  return lists.find(({ items }) => items.some(isCase)) ?? lists.findLast(({ items }) => items.length === 0);
}
