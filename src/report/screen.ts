import { styleText } from "node:util";
import { eastAsianWidth } from "get-east-asian-width";
import type { Table } from "./metric-tables.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** What a terminal can do. */
export interface Screen {
  readonly width: number;
  readonly colour: boolean;
}

export function paint({ colour }: Screen, style: Style, text: string): string {
  return colour && text ? styleText(style, text, { validateStream: false }) : text;
}

/** Users' text can neither move the cursor nor reorder a line: control characters are shown, not obeyed. */
export function inert(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
}

export function oneLine(text: string): string {
  return inert(text.replace(/[\t\n\r ]+/g, " ").trim());
}

/** The columns that a text takes: two for a Japanese character, none for an accent. */
export function widthOf(text: string): number {
  let width = 0;
  for (const character of text) {
    const code = character.codePointAt(0) as number;
    width += code < 0x300 ? 1 : /\p{M}|\p{Cf}/u.test(character) ? 0 : eastAsianWidth(code);
  }
  return width;
}

export function pad(text: string, width: number, side: "left" | "right" = "left"): string {
  const room = " ".repeat(Math.max(0, width - widthOf(text)));
  return side === "left" ? text + room : room + text;
}

/** A text on at most `most` lines of a given width, cut with a mark if it needs more. */
export function wrap(text: string, width: number, most = Infinity): string[] {
  const lines = [""];
  const words = oneLine(text.slice(0, width * most * 2)).split(/(?<= )/);
  for (const piece of words.flatMap((word) => (widthOf(word) > width ? [...word] : [word]))) {
    const last = lines.length - 1;
    if (widthOf(lines[last] + piece.trimEnd()) <= width) lines[last] += piece;
    else if (lines.length < most) lines.push(piece);
    else return [...lines.slice(0, last), `${lines[last]?.trimEnd()}…`].map((line) => line.trimEnd());
  }
  return lines.map((line) => line.trimEnd());
}

/** The first `textColumns` go to the left, and the figures after them to the right. */
export function drawTable(screen: Screen, { head, rows }: Table, textColumns = 1): string[] {
  const cells = [head, ...rows].map((row) => row.map(oneLine));
  const widths = head.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0),
  );
  return cells.map((row, index) => {
    const line = row
      .map((cell, column) => pad(cell, widths[column] ?? 0, column < textColumns ? "left" : "right"))
      .join("  ")
      .trimEnd();
    return index === 0 ? paint(screen, "dim", line) : line;
  });
}

/** The colour of the sign that a label opens with, if it has one. */
export function styleOf(label: string, otherwise: Style): Style {
  return ({ "✓": "green", "✗": "red", "!": "yellow", "?": "yellow" } as const)[label.charAt(0)] ?? otherwise;
}

/** Texts beside their labels, each on at most `most` lines. */
export function drawLabelled(
  screen: Screen,
  items: readonly (readonly [string, string])[],
  indent = 0,
  most = Infinity,
): string[] {
  const labelWidth = Math.max(0, ...items.map(([label]) => widthOf(oneLine(label))));
  const room = Math.max(30, screen.width - indent - labelWidth - 3);
  return items.flatMap(([label, text]) =>
    wrap(text, room, most).map(
      (line, index) =>
        `${" ".repeat(indent)}${paint(screen, styleOf(label, "dim"), pad(index === 0 ? oneLine(label) : "", labelWidth))}  ${line}`,
    ),
  );
}

/** Blocks of lines with a blank line between them. */
export function joinBlocks(blocks: readonly (readonly string[] | undefined | false)[]): string {
  return `${blocks.flatMap((block) => (block && block.length > 0 ? [block.join("\n")] : [])).join("\n\n")}\n`;
}

/** The first sentence in bold. */
export function drawVerdict(sentences: readonly string[], screen: Screen): string[] {
  return sentences.flatMap((sentence, index) =>
    wrap(sentence, screen.width).map((line) => (index === 0 ? paint(screen, "bold", line) : line)),
  );
}
