import { codeOf, type InvalidInput, invalid } from "../core/errors.ts";
import { readChunks, streamBytes } from "./bytes.ts";
import { type Chunks, encodingOf } from "./encoding.ts";
import { limits, pastLimit } from "./limits.ts";

export interface TextOptions {
  /** Settles the encoding of a file that has no byte-order mark. */
  readonly encoding?: string;
  notify(message: string): void;
}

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
/** What UTF-8 becomes when it is read in another encoding. */
const garbled = /Ã[©¨ª«§´®¯¢¹»‰\xa0]|Â[«»°\xa0]|â€[™œ]|â‚¬|ã[\x81‚ƒ][\xa0-\xbf]|√[©®†ß]|縺[ｦ-ﾟ]|\ufffd/;
/** What French or Japanese becomes when a file with few such characters is taken for the wrong one-byte encoding. */
const misread = /[\x80-\x9f˘˙˚˝˛ˇˆ˜¸ƒ‡]|\p{L}[‚‰™]\p{Ll}|‰[^\s\p{P}]|\p{Ll}(?![A-Z])\p{Lu}|[ÅÇ‚](?!à)\P{ASCII}/u;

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
  const { name, detected } = await encodingOf(file, chunks(), options.encoding);
  const isLegacy = detected && !name.startsWith("UTF");
  const isOneByte = isLegacy && !/JIS|JP/.test(name);
  if (detected && name !== "UTF-8")
    options.notify(`${file} is not in UTF-8, and was read as ${name}, which it looks like`);
  let warned = false;

  async function invalidAt(damage: string, message: string): Promise<InvalidInput> {
    const fix = 'save it as UTF-8 (in Excel, "CSV UTF-8"), or set `encoding` beside `file` in the suite';
    return invalid(message, { file, line: await lineOf(damage, decode(chunks(), name, false)), fix });
  }

  async function* pieces(): AsyncIterable<string> {
    try {
      for await (const piece of decode(chunks(), name, true)) {
        const [damage] = (!warned && garbled.exec(piece)) || [];
        // Any byte is valid in these, so the decoder cannot object to a file that is partly in UTF-8.
        if (damage && isLegacy) throw await invalidAt(damage, `mixes two encodings: UTF-8 here, and another elsewhere`);
        const [unlikely] = (isOneByte && misread.exec(piece)) || [];
        if (unlikely) throw await invalidAt(unlikely, `is not in UTF-8, and makes no sense here as ${name}`);
        if (damage) options.notify(`${file} holds "${damage}": it was saved, or is read, in the wrong encoding`);
        warned ||= damage !== undefined;
        yield piece;
      }
    } catch (error) {
      if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
      const message = `is not valid ${name} here: the file is in another encoding, mixes two, or was cut short`;
      throw await invalidAt("\ufffd", message);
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
    // Node 20 decodes Windows-1252 rightly only when streaming.
    const text = held + decoder.decode(chunk, { stream: true });
    held = /\r*$/.exec(text.slice(-2))?.[0] ?? "";
    yield unify(text.slice(0, text.length - held.length));
  }
  yield unify(held + decoder.decode());
}

async function lineOf(text: string, pieces: AsyncIterable<string>): Promise<number | undefined> {
  let line = 1;
  for await (const piece of pieces) {
    const [before = ""] = piece.split(text, 1);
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
