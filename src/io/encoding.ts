import { isAscii } from "node:buffer";
import { invalid } from "../core/errors.ts";
import { binaryKind } from "./bytes.ts";

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export interface TextOptions {
  /** Settles the encoding of a file that has no byte-order mark. */
  readonly encoding?: string;
  notify(message: string): void;
}

const sampleSize = 1 << 16;
const byteOrderMarks = { efbbbf: "UTF-8", fffe: "UTF-16LE", feff: "UTF-16BE" };
export const encodingFix = 'save it as UTF-8 (in Excel, "CSV UTF-8"), or set `encoding` beside `file` in the suite';

/** The encoding of a file: by its byte-order mark, else as the user names it, else by what its text looks like. */
export async function chooseEncoding(file: string, chunks: Chunks, options: TextOptions): Promise<string> {
  const named = options.encoding === undefined ? undefined : standardName(options.encoding, file);
  const { head, sample } = await sampleOf(chunks);
  const start = head.toString("hex", 0, 4);
  const kind = /^(fffe0000|0000feff)/.test(start) ? "in UTF-32" : binaryKind(head);
  if (kind) throw invalid(`cannot be read as text: it is ${kind}`, { file, fix: "save it as plain text in UTF-8" });
  const marked = Object.entries(byteOrderMarks).find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  if (named) {
    if (named === "utf-16le") return guessUtf16(head) ?? named;
    if (named !== "utf-8" && sample.length > 0 && startsAsUtf8(sample)) {
      options.notify(`${file} is read as ${options.encoding}, as asked, but it looks like UTF-8`);
    }
    return named;
  }
  const guess = guessEncoding(file, head, sample);
  if (guess !== "UTF-8") options.notify(`${file} is not in UTF-8, and was read as ${guess}, which it looks like`);
  return guess;
}

/** Decodes the start of a file. Node 20 gets Windows-1252 right only when streaming. */
function preview(bytes: Buffer, encoding: string): string {
  return new TextDecoder(encoding).decode(bytes, { stream: true });
}

/** The first bytes, and those around the first that is not ASCII, which alone tell encodings apart. */
async function sampleOf(chunks: Chunks): Promise<{ head: Buffer; sample: Buffer }> {
  let head: Buffer | undefined;
  let sample = Buffer.alloc(0);
  for await (const chunk of chunks) {
    head ??= chunk;
    if (sample.length > 0 || !isAscii(chunk)) sample = Buffer.concat([sample, chunk]);
    if (sample.length > sampleSize || head.includes(0)) break;
  }
  return { head: head ?? sample, sample };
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

function guessEncoding(file: string, head: Buffer, sample: Buffer): string {
  const controls = share(head.toString("latin1"), /[^\t-\r\cZ -\xff]/g);
  const wide = controls > 0 && head.length % 2 === 0 ? guessUtf16(head) : undefined;
  if (wide) return wide;
  if (controls > 0.05) throw invalid("cannot be read as text: it holds binary data", { file, fix: "check the path" });
  if (startsAsUtf8(sample)) return "UTF-8";
  const [best, second] = legacyEncodings
    .map(({ name, odd }) => ({ name, oddness: oddness(preview(sample, name), odd) }))
    .filter(({ oddness }) => oddness <= 0.2)
    .sort((a, b) => a.oddness - b.oddness);
  // Stray bytes among UTF-8 are for the decoder to find, since it can name their line.
  if (best?.name !== "Shift_JIS" && /[À-ÿœ’€]|[ぁ-ヶ]{2}/.test(preview(sample, "utf-8"))) return "UTF-8";
  if (!best) throw invalid("is not in UTF-8, and its encoding could not be recognised", { file, fix: encodingFix });
  if (second?.name === "Shift_JIS" && second.oddness === best.oddness) {
    throw invalid(`is not in UTF-8, and could be in ${best.name} or in ${second.name}`, { file, fix: encodingFix });
  }
  return best.name;
}

function startsAsUtf8(bytes: Buffer): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: bytes.length >= sampleSize });
    return true;
  } catch {
    return false;
  }
}

/** Read in the wrong byte order, or from another encoding, text turns into ideographs: alphabets and kana vanish. */
function guessUtf16(head: Buffer): string | undefined {
  const [little, big] = ["utf-16le", "utf-16be"].map((name) => share(preview(head, name), /[\t-\r -\u06ff、-ヿ]/g));
  if (little === undefined || big === undefined || Math.max(little, big) < 0.3) return undefined;
  return little >= big ? "UTF-16LE" : "UTF-16BE";
}

const oddInWesternText = [
  /[\x80-\x9f‚ƒ†‡ˆ‰Š‹Ž˜š›žŸ¤¦¨¬¯¸ÐÞðþ\u02c7-\u03ff\u2044\u2200-\uffff]/,
  /[À-ÿ]{4,}|[^\0-\x7f\xa0«»“”…–—]{5,}/,
  /(?<=[a-z])[À-ÖØ-Þ]|”[A-Za-z]|[‘’“”•–—][@^_`{}~]/,
];

const oddInJapaneseText = [
  /[\ufffd\ue000-\uf8ff縺繧繝]/,
  // A Western accent and the letter after it make a valid kanji, but one that stands within Latin words.
  /(?<=(?<!\\)[a-z] ?)[一-鿿](?![、-ヿ]|[、-鿿]{2})|(?<![、-ヿ]|[、-鿿]{2})[一-鿿](?= ?[a-z])/,
  // Other East Asian encodings, and Western capitals, give half-width kana that form no word.
  /(?<![ｦ-ﾟ])[ｦ-ﾟ](?![ｦ-ﾟ])|[｡-ｦ][｡-ﾟ]?|[ｦ-ﾟ][一-鿿]|[一-鿿][ｦ-ﾟ]|(?<=[a-z])[ｦ-ﾟ]{2}/,
];

/** Most bytes are valid in all of these, so each reading is judged by how much of it no writer would produce. */
const legacyEncodings = Object.entries({
  "Windows-1252": oddInWesternText,
  Shift_JIS: oddInJapaneseText,
  // Excel for Mac writes it. Only French letters count for it, as its other characters mostly signal a wrong guess.
  Macintosh: [...oddInWesternText, /[^\0-\x7f\xa0àâçéèêëîïôùûüœÀÉ«»’“”…–€°]|(?<![A-Za-zé] ?)[àâçéèêëîïôùûü](?![a-z])/],
}).map(([name, patterns]) => ({ name, odd: new RegExp(patterns.map(({ source }) => source).join("|"), "g") }));

/** The odd characters of a text, as a share of those beyond ASCII. */
function oddness(text: string, odd: RegExp): number {
  return share(text, odd) / share(text, /[^\0-\x7f]/g);
}

function share(text: string, pattern: RegExp): number {
  return text === "" ? 0 : 1 - text.replace(pattern, "").length / text.length;
}
