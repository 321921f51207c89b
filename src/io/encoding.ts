import { isAscii } from "node:buffer";
import { invalid } from "../core/errors.ts";

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export interface Encoding {
  /** A name that `TextDecoder` takes. */
  readonly name: string;
  /** Set when neither the file nor the user gave it. */
  readonly detected?: boolean;
}

const sampleSize = 1 << 16;
const byteOrderMarks = { "UTF-8": /^efbbbf/, "UTF-16LE": /^fffe(?!0000)/, "UTF-16BE": /^feff/ };

/** The encodings that jschardet may choose from, by its name and by the decoder's. More would confuse short files. */
const candidates: Readonly<Record<string, string>> = {
  ascii: "UTF-8",
  "utf-8": "UTF-8",
  "utf-16-le": "UTF-16LE",
  "utf-16-be": "UTF-16BE",
  "Windows-1252": "Windows-1252",
  MacRoman: "Macintosh",
  CP932: "Shift_JIS",
  "EUC-JP": "EUC-JP",
};

/** The encoding of a file: by its byte-order mark, else as the user names it, else as jschardet detects it. */
export async function encodingOf(file: string, chunks: Chunks, named: string | undefined): Promise<Encoding> {
  const given = named === undefined ? undefined : standardName(named, file);
  const { start, sample } = await sampleOf(chunks);
  const name = Object.entries(byteOrderMarks).find(([, mark]) => mark.test(start))?.[0] ?? given;
  if (name || sample.length === 0) return { name: name ?? "UTF-8" };
  const { detect } = await import("jschardet");
  const detected = candidates[detect(sample, { detectEncodings: Object.keys(candidates) }).encoding ?? ""];
  if (detected) return { name: detected, detected: true };
  const fix = "save it in UTF-8 or, from Office, as xlsx or docx without a password";
  throw invalid("cannot be read as text: it holds binary data, or is in UTF-32", { file, fix });
}

/**
 * A file's first bytes in hexadecimal, and a sample from where it stops being ASCII. What comes before says nothing of
 * the encoding, and misleads jschardet: it takes a text that starts with "BM25" for a bitmap.
 */
async function sampleOf(chunks: Chunks): Promise<{ start: string; sample: Buffer }> {
  let start: string | undefined;
  let sample = Buffer.alloc(0);
  for await (const chunk of chunks) {
    start ??= chunk.toString("hex", 0, 4);
    if (sample.length === 0 && isAscii(chunk) && !chunk.includes(0)) continue;
    const from = sample.length > 0 ? 0 : chunk.findIndex((byte) => byte === 0 || byte > 0x7f);
    // An even offset keeps the byte pairs of UTF-16 together.
    sample = Buffer.concat([sample, chunk.subarray(from - (from % 2))]);
    if (sample.length >= sampleSize) break;
  }
  return { start: start ?? "", sample };
}

/** The names that Python and Windows give to encodings, where the web has another. */
const otherNames: readonly (readonly [RegExp, string])[] = [
  [/^utf-?8-?(sig|bom)$/, "utf-8"],
  [/^utf-?16-?(le)?$/, "utf-16le"],
  [/^utf-?16-?be$/, "utf-16be"],
  [/^(cp-?932|windows-932|shiftjis)$/, "shift_jis"],
  [/^(ansi|latin-1|cp-1252|win-?1252)$/, "windows-1252"],
  [/^mac-?roman$/, "macintosh"],
];

function standardName(name: string, file: string): string {
  const spelling = name.trim().toLowerCase().replace(/[_ ]/g, "-");
  try {
    return new TextDecoder(otherNames.find(([other]) => other.test(spelling))?.[1] ?? spelling).encoding;
  } catch {
    const fix = "use a name such as utf-8, utf-16, windows-1252 or shift_jis";
    throw invalid(`the encoding "${name}" is unknown`, { file, fix });
  }
}
