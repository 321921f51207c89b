import { codeOf, invalid } from "../core/errors.ts";
import { readChunks, streamBytes } from "./bytes.ts";
import { type Chunks, chooseEncoding, encodingFix, type TextOptions } from "./encoding.ts";
import { limits, pastLimit } from "./limits.ts";

export type { TextOptions };

/** A text file of any length, which can be read from its start as often as needed. */
export interface TextFile {
  /** The lines, without their ends, in batches: waiting for each line in turn would cost more than parsing it. */
  lines(): AsyncIterable<string[]>;
  /** The first lines, for telling one layout from another. */
  opening(): Promise<string[]>;
  whole(): Promise<string>;
}

const openingLines = 500;
const openingCharacters = 1 << 18;
/** What UTF-8 becomes once a program has read it in another encoding and saved it again. */
const garbled = /Ã[©¨ª§´®¢\xa0]|â€[™œ]|ã[\x81‚ƒ][\xa0-\xbf]|縺[ｦ-ﾟ]|\ufffd/;

/** The text of a file in any encoding, with `\n` for every kind of line end. */
export async function readText(path: string, options: TextOptions): Promise<string> {
  return decodeText(path, await readChunks(path), options);
}

export async function decodeText(file: string, chunks: readonly Buffer[], options: TextOptions): Promise<string> {
  return (await open(file, () => chunks, options)).whole();
}

export function openText(file: string, options: TextOptions): Promise<TextFile> {
  return open(file, () => streamBytes(file), options);
}

async function open(file: string, chunks: () => Chunks, options: TextOptions): Promise<TextFile> {
  const encoding = await chooseEncoding(file, chunks(), options);
  let warned = false;

  async function* pieces(): AsyncIterable<string> {
    try {
      for await (const piece of decode(chunks(), encoding, true)) {
        const [damage] = (!warned && garbled.exec(piece)) || [];
        if (damage) options.notify(`${file} holds "${damage}": it may once have been saved in the wrong encoding`);
        warned ||= damage !== undefined;
        yield piece;
      }
    } catch (error) {
      if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
      const line = await firstInvalidLine(chunks(), encoding);
      const message = `is not valid ${encoding} here: the file is in another encoding, mixes two, or was cut short`;
      throw invalid(message, { file, line, fix: encodingFix });
    }
  }

  return {
    lines: () => splitLines(file, pieces()),
    async opening() {
      let [text, lines] = ["", 0];
      for await (const piece of pieces()) {
        text += piece;
        lines += piece.split("\n").length - 1;
        if (text.length > (lines < 4 ? limits.record : openingCharacters)) break;
      }
      return text.split("\n", openingLines);
    },
    async whole() {
      let text = "";
      for await (const piece of pieces()) {
        text += piece;
        if (text.length > limits.file) throw pastLimit("file", { file });
      }
      return text;
    },
  };
}

async function* decode(chunks: Chunks, encoding: string, fatal: boolean): AsyncIterable<string> {
  const decoder = new TextDecoder(encoding, { fatal });
  // A line end may be cut in two between chunks. Python's csv module on Windows writes \r\r\n.
  const unify = (text: string): string => (text.includes("\r") ? text.replace(/\r\r?\n|\r/g, "\n") : text);
  let held = "";
  for await (const chunk of chunks) {
    const text = held + decoder.decode(chunk, { stream: true });
    held = /\r*$/.exec(text.slice(-2))?.[0] ?? "";
    yield unify(text.slice(0, text.length - held.length));
  }
  yield unify(held + decoder.decode());
}

async function firstInvalidLine(chunks: Chunks, encoding: string): Promise<number | undefined> {
  let line = 1;
  for await (const piece of decode(chunks, encoding, false)) {
    const [before = ""] = piece.split("\ufffd", 1);
    line += before.split("\n").length - 1;
    if (before.length < piece.length) return line;
  }
  return undefined;
}

async function* splitLines(file: string, pieces: AsyncIterable<string>): AsyncIterable<string[]> {
  let line = 1;
  let unfinished = "";
  for await (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = unfinished + lines[0];
    if (lines[0].length > limits.record) throw pastLimit("record", { file, line });
    unfinished = lines.pop() ?? "";
    line += lines.length;
    yield lines;
  }
  if (unfinished !== "") yield [unfinished];
}
