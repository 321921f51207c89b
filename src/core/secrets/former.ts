import { literally } from "./finder.ts";
import { bare, hidden, spellingsOf, withTexts } from "./texts.ts";

const shortest = 8;

/**
 * What version 0.1 would hide in this suite: any value of 8 characters with a name that suggests a secret, ordinary words included.
 * Its runs, baselines and calibrations know cases and parts by hashes taken after that.
 */
export class FormerSecrets {
  readonly #values = new Set<string>();
  #spellings: string[] = [];

  add(secret: string): void {
    const value = bare(secret);
    if (value.length < shortest || this.#values.has(value)) return;
    this.#values.add(value);
    this.#spellings = [...this.#spellings, ...spellingsOf(value)].sort((a, b) => b.length - a.length);
  }

  hide<T>(value: T): T {
    if (this.#spellings.length === 0) return value;
    return withTexts(value, (text) => this.#spellings.reduce((rest, secret) => rest.replaceAll(secret, hidden), text));
  }

  /**
   * Puts back the ordinary words that were hidden in an answer. Nothing records what a mark stood for, so it is taken
   * for a word only where `caseText` has that word, and no other, after the same word as the mark.
   */
  restore<T>(value: T, caseText: string): T | undefined {
    const words = [...this.#values].filter((word) => /^[\p{L}-]+$/u.test(word));
    let unknown = false;
    const restored = withTexts(value, (text) =>
      text.replaceAll(hidden, (mark, at: number) => {
        const lead = /\p{L}{2,}[ '’]$/u.exec(text.slice(Math.max(0, at - 30), at))?.[0];
        const follows = (word: string): boolean =>
          new RegExp(`(?<!\\p{L})${literally(lead + word)}`, "iu").test(caseText);
        const [word, other] = lead ? words.filter(follows) : [];
        unknown ||= word === undefined || other !== undefined;
        return word ?? mark;
      }),
    );
    return unknown ? undefined : restored;
  }
}
