import { invalid } from "../core/errors.ts";
import { isList, type Json, jsonIn } from "../core/json.ts";

/** In order of precedence, so that an item may hold `;` when the list uses `|`, and both when it has one item a line. */
const separators = [/[\r\n]/, /[|｜]/, /(?<!&(?:amp|lt|gt|nbsp|quot));|；/];
const bullet = /^(?:[-*]\s+|[•・]\s*)/;
const opensQuoted = /^\[\s*(?:["'“‘«]|\{\s*["'])/;
/** An item between brackets: in one of five kinds of quotes, or bare, where a comma between digits is a decimal comma. */
const bracketedItem =
  /\s*(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'([^'\\]*(?:\\.[^'\\]*)*)'|“([^”]*)”|‘([^’]*)’|«([^»]*)»|([^\s,;"'“‘«{][^,;]*(?:(?<=\d),(?=\d)[^,;]*)*))\s*[,;]?/gsy;

const truths = new Set(["true", "vrai", "yes", "y", "oui", "o", "1", "はい", "○", "〇"]);
const falsehoods = new Set(["false", "faux", "no", "n", "non", "0", "いいえ", "×"]);

export function isBlank(value: Json | undefined): value is undefined | null | "" {
  return value === undefined || value === null || (typeof value === "string" && !/[^\s\u200b]/.test(value));
}

/** A lone dash, which people type in a table for "none". */
export function isDash(value: Json | undefined): boolean {
  return typeof value === "string" && /^\s*[-–—―－ー]\s*$/.test(value);
}

/**
 * The items of a list, trimmed, without the blank ones. Text in a table's cell (`cells`) may hold several, between
 * brackets or with separators; any other lone value is a list of one. Throws `InvalidInput` on a broken bracketed list.
 */
export function listOf(value: Json | undefined, cells = false): readonly Json[] {
  if (isBlank(value) || (cells && isDash(value))) return [];
  const items = isList(value) ? value : typeof value === "string" ? itemsOf(value.trim(), cells) : [value];
  return items.filter((item) => !isBlank(item)).map((item) => (typeof item === "string" ? item.trim() : item));
}

function itemsOf(text: string, cells: boolean): readonly Json[] {
  if (!cells) return jsonList(text) ?? [text];
  return jsonList(text) ?? looseList(text) ?? separated(text);
}

function jsonList(text: string): readonly Json[] | undefined {
  const items = text.startsWith("[") ? jsonIn(text) : undefined;
  if (!isList(items)) return undefined;
  if (!items.some((item) => typeof item === "number")) return items;
  // Quoting the numbers keeps the spelling of `27.0`.
  return JSON.parse(
    text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g, (token, number) => (number ? `"${number}"` : token)),
  );
}

/** A list as Python prints it, as YAML writes it, or with the quotes that a word processor puts in. */
function looseList(text: string): readonly string[] | undefined {
  const quoted = opensQuoted.test(text);
  const inside = (quoted ? /^\[(.*)\]$/s : /^\[([^[\]]*)\]$/).exec(text)?.[1]?.trimEnd();
  const matches = [...(inside ?? "").matchAll(bracketedItem)];
  const whole = matches.reduce((length, [match]) => length + match.length, 0) === inside?.length;
  if (quoted && !whole) {
    throw invalid("opens as a list in brackets but is not one", { fix: 'write it as ["a", "b"], or as a | b' });
  }
  if (!whole) return undefined;
  return matches.map(([, double, single, ...plain]) => unescaped(double ?? single) ?? plain.join(""));
}

function unescaped(text: string | undefined): string | undefined {
  return text?.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|[nt'"\\])/gi, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : ({ n: "\n", t: "\t" }[code] ?? code),
  );
}

function separated(text: string): readonly string[] {
  const separator = separators.find((candidate) => candidate.test(text));
  if (!separator) return [text];
  const items = text.split(separator).map((item) => item.trim().replace(/[|｜;；]$/, ""));
  const bulleted = items.every((item) => item === "" || bullet.test(item));
  return bulleted ? items.map((item) => item.replace(bullet, "")) : items;
}

/** Yes or no, as English, French and Japanese spreadsheets write them; undefined for anything else. */
export function booleanOf(value: Json | undefined): boolean | undefined {
  if (value === undefined || typeof value === "object") return undefined;
  const word = String(value).normalize("NFKC").trim().toLowerCase();
  return truths.has(word) ? true : falsehoods.has(word) ? false : undefined;
}

/** A number with a decimal point or comma, its thousands perhaps spaced; undefined for anything else. */
export function numberOf(value: Json | undefined): number | undefined {
  if (typeof value !== "string") return typeof value === "number" && Number.isFinite(value) ? value : undefined;
  const text = value
    .normalize("NFKC")
    .trim()
    .replace("−", "-")
    .replace(/(?<=\d) (?=\d{3}(?!\d))/g, "")
    .replace(",", ".");
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? numberOf(Number(text)) : undefined;
}
