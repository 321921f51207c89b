import { isWording } from "./recognise.ts";

/** A secret as a text may spell it. */
export interface Spelling {
  readonly text: string;
  /** The variable that it came from. */
  readonly variable?: string;
  /** Set on a password that is also a word. It is found only where a text presents it as a password. */
  readonly commonplace?: boolean;
}

/** Where a text holds a secret, or the piece of it that begins at `from`. */
export interface SecretMatch {
  readonly start: number;
  readonly end: number;
  readonly spelling: Spelling;
  readonly from: number;
}

const shortestPiece = 12;
/** Every piece holds one of the blocks of this size into which its secret divides. */
const blockSize = 6;

const passwordLead =
  /(?:(?:key|token|secret|pass\w*|pwd)\\?["']?(?:=|: ?|>)\\?["'{]?|--[\w-]*(?:key|token|secret|pass\w*) |bearer )$/i;

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Finds secrets in texts, also those that were cut short or changed case on the way. */
export class SecretFinder {
  readonly #blocks = new Map<string, { spelling: Spelling; at: number }[]>();
  readonly #words = new Map<string, Spelling>();
  readonly #pattern?: RegExp;
  readonly #shortest: number;

  constructor(spellings: Iterable<Spelling>) {
    for (const spelling of spellings) {
      const { text, commonplace } = spelling;
      if (commonplace) this.#words.set(text, spelling);
      for (let at = 0; !commonplace && at + blockSize <= text.length; at += blockSize) {
        const block = text.slice(at, at + blockSize).toLowerCase();
        this.#blocks.set(block, [...(this.#blocks.get(block) ?? []), { spelling, at }]);
      }
    }
    const starts = [...this.#blocks.keys(), ...this.#words.keys()];
    this.#shortest = Math.min(blockSize, ...starts.map(({ length }) => length));
    if (starts.length > 0) this.#pattern = new RegExp(starts.map(literally).join("|"), "gi");
  }

  /** A quick test that most texts fail. */
  mayFind(text: string): boolean {
    return this.#pattern !== undefined && text.length >= this.#shortest && text.search(this.#pattern) >= 0;
  }

  /** In order, and apart from one another. Without `loosely`, only whole secrets as they are written. */
  find(text: string, loosely: boolean): SecretMatch[] {
    const matches: SecretMatch[] = [];
    const pattern = this.#pattern;
    if (pattern === undefined) return matches;
    pattern.lastIndex = 0;
    for (let hit = pattern.exec(text); hit; hit = pattern.exec(text)) {
      const found = this.#longestAround(text, hit.index, loosely) ?? this.#wordAt(text, hit.index);
      pattern.lastIndex = found?.end ?? hit.index + 1;
      if (found === undefined) continue;
      const overlap = Math.max(0, (matches.at(-1)?.end ?? 0) - found.start);
      matches.push({ ...found, start: found.start + overlap, from: found.from + overlap });
    }
    return matches;
  }

  #longestAround(text: string, index: number, loosely: boolean): SecretMatch | undefined {
    const same = (a?: string, b?: string): boolean =>
      a !== undefined && (a === b || (loosely && a.toLowerCase() === b?.toLowerCase()));
    let longest: SecretMatch | undefined;
    for (const { spelling, at } of this.#blocks.get(text.slice(index, index + blockSize).toLowerCase()) ?? []) {
      let [start, end] = [index, index];
      while (same(text[end], spelling.text[at + end - index])) end++;
      while (end > index && same(text[start - 1], spelling.text[at + start - index - 1])) start--;
      const match = { start, end, spelling, from: at + start - index };
      const counts = end - start === spelling.text.length || (loosely && revealsSecret(text, match));
      if (counts && (!longest || end - start > longest.end - longest.start)) longest = match;
    }
    return longest;
  }

  #wordAt(text: string, start: number): SecretMatch | undefined {
    for (const [word, spelling] of this.#words) {
      if (!text.startsWith(word, start)) continue;
      const end = start + word.length;
      const [before, after] = [text.slice(Math.max(0, start - 100), start), text.slice(end, end + 1)];
      const inAddress = after === "@" && /(?:\w:|:\/\/:|:\w+\/)$/.test(before);
      if (inAddress || (passwordLead.test(before) && !/[\p{L}\d]/u.test(after)))
        return { start, end, spelling, from: 0 };
    }
    return undefined;
  }
}

/** A piece gives its secret away unless it is a prefix that every such key has, or words that any text may hold. */
function revealsSecret(text: string, { start, end, from, spelling }: SecretMatch): boolean {
  const [piece, isCut] = [spelling.text.slice(from, from + end - start), /^(…|\.\.\.)/.test(text.slice(end, end + 3))];
  if (piece.length < (isCut && from === 0 ? blockSize : shortestPiece)) return false;
  return piece.length > spelling.text.length / 2 || !isWording(piece);
}
