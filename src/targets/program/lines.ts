import type { Readable } from "node:stream";
import { largestReply } from "../../core/failed-reply.ts";

export interface Listener {
  line(line: string): void;
  /** Gets the outline of a line over the size limit: as soon as it is over, and again at its end. */
  oversized(outline: string, ended: boolean): void;
}

/** Newer versions of `readline` also end a line at U+2028, which JSON may hold, and none bounds a line's length. */
export function eachLine(stream: Readable, listener: Listener): void {
  let line = "";
  let size = 0;
  let outline: Outline | undefined;

  function add(piece: string): void {
    outline?.add(piece);
    if (outline) return;
    line += piece;
    size += Buffer.byteLength(piece);
    if (size <= largestReply) return;
    outline = new Outline();
    outline.add(line);
    line = "";
    listener.oversized(outline.text, false);
  }

  function end(): void {
    if (outline) listener.oversized(outline.text, true);
    else listener.line(line);
    [line, size, outline] = ["", 0, undefined];
  }

  stream.setEncoding("utf8").on("end", end);
  stream.on("data", (chunk: string) => {
    for (const [index, piece] of chunk.split("\n").entries()) {
      if (index > 0) end();
      add(piece);
    }
  });
}

const longestString = 40;
const longestOutline = 100_000;

/**
 * The top level of a JSON object that is too large to keep, with long strings emptied and nested values as null.
 * It tells whose reply the object is, wherever `request` stands and whatever keys the answer has.
 */
class Outline {
  #kept = "";
  #depth = 0;
  /** The start of the string that is being read. */
  #string: string | undefined;
  #escaped = false;

  /** Closed where it stands, if that is within a value. */
  get text(): string {
    if (this.#depth > 1) return `${this.#kept}}`;
    return this.#string === undefined ? this.#kept : `${this.#kept}""}`;
  }

  add(piece: string): void {
    for (let at = 0; at < piece.length; at++) {
      if (this.#string === undefined) this.#readStructure(piece.charAt(at));
      else this.#readString(this.#string, piece.charAt(at));
    }
  }

  #readString(start: string, character: string): void {
    const ends = character === '"' && !this.#escaped;
    this.#escaped = character === "\\" && !this.#escaped;
    if (ends) {
      this.#keep(start.length < longestString ? `"${start}"` : '""');
      this.#string = undefined;
    } else if (start.length < longestString) this.#string = start + character;
  }

  #readStructure(character: string): void {
    if (this.#depth === 0) {
      // A progress bar or a prompt may have left text before the object.
      if (character === "{") [this.#kept, this.#depth] = ["{", 1];
    } else if (character === '"') this.#string = "";
    else if (character === "{" || character === "[") {
      this.#keep("null");
      this.#depth++;
    } else {
      this.#keep(character);
      if (character === "}" || character === "]") this.#depth--;
    }
  }

  #keep(text: string): void {
    if (this.#depth === 1 && this.#kept.length < longestOutline) this.#kept += text;
  }
}
