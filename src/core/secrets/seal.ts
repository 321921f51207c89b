import { hash, scryptSync } from "node:crypto";
import type { SecretMatch, Spelling } from "./finder.ts";
import { isIssuedKey } from "./recognise.ts";

/** What one `[hidden]` stands for: enough to know the secret again, and not to find it. Null stands for that word. */
export type Seal = {
  readonly variable?: string;
  readonly digest: string;
  /** Where the text began and ended within the secret, when it held only a piece. */
  readonly piece?: readonly [from: number, to: number];
} | null;

/** Makes seals, and opens those of the secrets that it is shown. */
export class Seals {
  readonly #digests = new Map<string, string>();
  readonly #texts = new Map<string, string>();

  make(text: string, { start, end, from, spelling }: SecretMatch): Seal {
    const { variable, text: secret } = spelling;
    const found = text.slice(start, end);
    // In another case it is no longer the secret's own text, and only this process can put it back.
    if (!secret.startsWith(found, from)) return { variable, digest: this.#digestOf(found) };
    return {
      variable,
      digest: this.#digestOf(secret),
      piece: found === secret ? undefined : [from, from + found.length],
    };
  }

  open({ variable, digest, piece }: NonNullable<Seal>, known: readonly Spelling[]): string | undefined {
    if (!this.#texts.has(digest)) {
      const likelyFirst = known.toSorted((a, b) => Number(b.variable === variable) - Number(a.variable === variable));
      likelyFirst.some(({ text }) => this.#digestOf(text) === digest);
    }
    return this.#texts.get(digest)?.slice(...(piece ?? []));
  }

  /** A slow hash, since a run file is passed around and a password may be short. An issued key is too long to guess. */
  #digestOf(text: string): string {
    const digest =
      this.#digests.get(text) ??
      (isIssuedKey(text) ? hash("sha256", text).slice(0, 16) : scryptSync(text, "bareme seal", 8).toString("hex"));
    this.#digests.set(text, digest);
    this.#texts.set(digest, text);
    return digest;
  }
}
