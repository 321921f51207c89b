import { isUtf8 } from "node:buffer";
import { Parser } from "htmlparser2";
import { readChunks } from "../bytes.ts";
import { decodeText, type TextOptions } from "../text.ts";

const unseen = /^(script|style|template|svg|rt|rp)$/;
const paragraphs = /^(p|h[1-6]|title|div|section|article|header|footer|main|nav|aside|blockquote|pre|table|[uod]l|hr)$/;
const lines = /^(br|li|tr|d[td]|caption|figcaption|summary|option)$/;

/** The text that a browser shows. */
export async function read(file: string, options: TextOptions): Promise<string> {
  const chunks = await readChunks(file);
  // A page that an editor saved again as UTF-8 often still declares its former encoding.
  const declared = /<meta[^<>]+charset=["']?([\w-]+)/i.exec(chunks[0]?.toString("latin1", 0, 4096) ?? "")?.[1];
  const encoding = isUtf8(Buffer.concat(chunks)) || /^utf/i.test(declared ?? "") ? undefined : declared;
  let text = "";
  let [hidden, preformatted] = [0, 0];
  const cross = (name: string, step: 1 | -1): void => {
    if (unseen.test(name)) hidden += step;
    if (name === "pre") preformatted += step;
    if (paragraphs.test(name)) text += "\n\n";
    else if (step === 1 && lines.test(name)) text += "\n";
    else if (step === 1 && /^t[dh]$/.test(name)) text += "\t";
  };
  new Parser({
    onopentag: (name) => cross(name, 1),
    onclosetag: (name) => cross(name, -1),
    ontext(piece) {
      if (hidden === 0) text += preformatted > 0 ? piece : piece.replace(/[ \t\n]+/g, " ");
    },
  }).end(await decodeText(file, chunks, { ...options, encoding }));
  const trimmed = text.split("\n").map((line) => line.trim());
  return trimmed
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
