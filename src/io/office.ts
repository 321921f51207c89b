import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { type InvalidInput, invalid } from "../core/errors.ts";
import { readBytes } from "./bytes.ts";
import { limits, pastLimit } from "./limits.ts";

export type XmlAttributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their namespace prefix, which varies with the program that wrote them. */
interface XmlVisitor {
  open?(name: string, attributes: XmlAttributes): void;
  /** `path` holds the open elements, the innermost last. */
  text?(text: string, path: readonly string[]): void;
  close?(name: string): void;
}

/** An xlsx or docx file: a zip archive of XML parts. */
export interface OfficeFile {
  readonly parts: readonly string[];
  /** Does nothing for a part that is absent. */
  visit(part: string, visitor: XmlVisitor): void;
}

const sliceSize = 1 << 16;

export async function openOfficeFile(file: string, extension: "xlsx" | "docx"): Promise<OfficeFile> {
  const bytes = await readBytes(file);
  const unreadable = (): InvalidInput => {
    // Office keeps both xls and doc files, and any file with a password, in its older container.
    const isOld = bytes.toString("hex", 0, 4) === "d0cf11e0";
    const cause = isOld ? "has a password or an old format (xls, doc)" : "is damaged, cut short, or of another format";
    const message = `cannot be read as ${extension}: it ${cause}`;
    return invalid(message, { file, fix: `open it, and save it again as ${extension} without a password` });
  };
  const unzip = (filter: (part: { name: string; originalSize: number }) => boolean): Record<string, Uint8Array> => {
    try {
      return unzipSync(bytes, { filter });
    } catch {
      throw unreadable();
    }
  };

  // No part is unpacked beyond the size that the archive declares for it, so their sum bounds the memory.
  const parts: string[] = [];
  let unpacked = 0;
  unzip(({ name, originalSize }) => {
    if (/\.(xml|rels)$/.test(name)) {
      parts.push(name);
      unpacked += originalSize;
    }
    return false;
  });
  if (unpacked > limits.file) throw pastLimit("file", { file });

  function visit(part: string, visitor: XmlVisitor): void {
    const xml = parts.includes(part) ? unzip(({ name }) => name === part)[part] : undefined;
    if (!xml) return;
    const path: string[] = [];
    const parser = new Parser(
      {
        onopentag(tag, attributes) {
          const name = tag.slice(tag.indexOf(":") + 1);
          if (path.push(name) > limits.nesting) throw pastLimit("nesting", { file });
          visitor.open?.(name, attributes);
        },
        ontext: (text) => visitor.text?.(text, path),
        onclosetag() {
          const name = path.pop();
          if (name) visitor.close?.(name);
        },
      },
      { xmlMode: true },
    );
    const decoder = new TextDecoder();
    for (let at = 0; at < xml.length; at += sliceSize) {
      parser.write(decoder.decode(xml.subarray(at, at + sliceSize), { stream: true }));
    }
    if (path.length > 0) throw unreadable();
  }

  return { parts, visit };
}
