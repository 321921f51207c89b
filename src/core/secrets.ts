import { unescape as percentDecoded } from "node:querystring";
import { SecretFinder, type SecretMatch, type Spelling } from "./secrets/finder.ts";
import { FormerSecrets } from "./secrets/former.ts";
import { Insertions } from "./secrets/insertions.ts";
import {
  isCommonplace,
  isCredential,
  isOpaque,
  isSecretName,
  issuedKeysIn,
  mayHoldIssuedKey,
} from "./secrets/recognise.ts";
import { type Seal, Seals } from "./secrets/seal.ts";
import { bare, hidden, marksIn, spellingsOf, spliced, withoutOverlaps, withTexts } from "./secrets/texts.ts";

export { hidden, isSecretName, type Seal };

/** An address that may be shown, with a word in place of its password. */
export function withoutPassword(address: string): string {
  const url = new URL(address);
  if (url.password) url.password = "PASSWORD";
  if (url.searchParams.has("password")) url.searchParams.set("password", "PASSWORD");
  return url.href;
}

/** A user and a password before `@`: in a web address, in any other, then as Go's MySQL driver and Oracle write them. */
const loginForms = [
  /^https?:\/\/([^:/?#@\s]*)(?::(?!\d*[/?])(\S*))?@/i,
  /^(?!https?:)[\w+.:-]+:\/\/([^:/?#@\s]*)(?::(\S*))?@/i,
  /^(?:jdbc:\w+:\w+:)?(?!mailto:)([\w.-]+)[:/](?!\/\/)(\S+)@(?=\w*\(|\/|[\w.-]+(?::\d+)?(?:[/:?]|$))/,
];

const shortestSecret = 4;
const keysRemembered = 16;

/** Data as it is stored, with a seal for each `[hidden]` in it. */
export interface Sealed<T> {
  readonly value: T;
  readonly seals?: readonly Seal[];
}

/**
 * The secrets that a run knows of. Whatever is stored or shown passes through here, and nothing that is sent or scored.
 * A key may be replaced while the target stays the same. A value that only could be a secret may not.
 */
export class Secrets {
  readonly former = new FormerSecrets();
  readonly insertions = new Insertions();
  readonly #spellings = new Map<string, Spelling>();
  readonly #keys = new Set<string>();
  readonly #seals = new Seals();
  readonly #storedArguments = new Map<string, string>();
  #finders: { all?: SecretFinder; keys?: SecretFinder } = {};
  /** The last keys with a known prefix that only a text gave away. A judge's reason may quote a piece of one. */
  #lastSeen: { keys: readonly string[]; finder?: SecretFinder } = { keys: [] };
  #hasNumber = false;

  /** A key that a service is called with. */
  add(secret: string | undefined): void {
    if (secret === undefined) return;
    this.former.add(secret);
    this.addKey(secret);
  }

  addFromHeaders(headers: Readonly<Record<string, string>> = {}): void {
    for (const [name, value] of Object.entries(headers)) {
      if (isSecretName(name)) this.former.add(value);
      if (isCredential(name, bare(value)) && !value.includes("{{")) this.addKey(value);
    }
  }

  /** An address that is called. */
  addFromUrl(address: string | undefined): void {
    if (address === undefined || !URL.canParse(address)) return;
    const { username, password, searchParams } = new URL(address);
    for (const spelling of [password || username, percentDecoded(password || username)]) this.former.add(spelling);
    for (const [name, value] of searchParams) if (isSecretName(name)) this.former.add(value);
    this.addCredentialsOf(address);
    this.addTokensOf(address);
  }

  /** A key or a password, wherever it was found. */
  addKey(secret: string, variable?: string): void {
    const key = bare(secret);
    if (key.length < shortestSecret) return;
    this.#hasNumber ||= /^\d+$/.test(key);
    for (const text of spellingsOf(key)) this.#keys.add(text);
    this.addPossible(key, variable);
  }

  addPossible(secret: string, variable?: string): void {
    for (const text of spellingsOf(secret)) {
      const known = this.#spellings.get(text);
      this.#spellings.set(text, { text, variable: variable ?? known?.variable, commonplace: isCommonplace(secret) });
    }
    this.#finders = {};
  }

  /** The password and the keys in any address, such as a database's. */
  addCredentialsOf(address: string): void {
    // A password is often written without the escapes that would let the address be parsed.
    const [, user = "", password] = loginForms.map((form) => form.exec(address)).find(Boolean) ?? [];
    const secret = password || (isOpaque(user) ? user : "");
    for (const spelling of [secret, percentDecoded(secret)]) this.addKey(spelling);
    if (secret) this.addKey(Buffer.from(percentDecoded(`${user}:${password ?? ""}`)).toString("base64"));
    if (!URL.canParse(address)) return;
    const url = new URL(address);
    if (password) this.addKey(url.password);
    for (const [name, value] of url.searchParams) if (isCredential(name, value)) this.addKey(value);
  }

  /** The parts of an address that may be what lets a caller in, as in a webhook's. */
  addTokensOf(address: string, shortest = 16): void {
    if (!URL.canParse(address)) return;
    const { pathname, searchParams } = new URL(address);
    for (const part of [...pathname.split("/").map((segment) => percentDecoded(segment)), ...searchParams.values()]) {
      if (part.length >= shortest && isOpaque(part) && !part.includes("{{")) this.addPossible(part);
    }
  }

  /** Says what is stored in place of an argument of the target's command. */
  storeArgumentAs(argument: string, stored: string): void {
    this.#storedArguments.set(argument, stored);
  }

  isKey(text: string): boolean {
    return this.#keys.has(bare(text));
  }

  /** The value with every secret and every identifying piece of one hidden. It is the same object when it holds none. */
  hide<T>(value: T): T {
    return withTexts(
      value,
      (text) => (this.#mayHold(text) ? spliced(text, this.#find(text), () => hidden) : text),
      this.#hasNumber,
    );
  }

  /** Settings or a request as they are stored: what came from a variable goes by its name, and any other secret is hidden. */
  byName<T>(value: T): T {
    const name = ({ start, end, spelling: { text, variable } }: SecretMatch): string =>
      variable && end - start === text.length ? `\${${variable}}` : hidden;
    const store = (real: string, key: string | undefined): string => {
      const argument = key === "command" ? this.#storedArguments.get(real) : undefined;
      const text = argument ?? (key === undefined ? real : this.insertions.named(real, key));
      return this.#mayHold(text) ? spliced(text, this.#find(text), name) : text;
    };
    return withTexts(value, store, this.#hasNumber);
  }

  /** Settings as they are hashed: the same with any key, and with nothing else left out. */
  withoutKeys<T>(value: T): T {
    this.#finders.keys ??= new SecretFinder([...this.#spellings.values()].filter(({ text }) => this.#keys.has(text)));
    const { keys } = this.#finders;
    return withTexts(
      value,
      (whole, key) => {
        const text = key === undefined ? whole : this.insertions.withoutKeys(whole, key);
        return spliced(text, keys.find(text, false), () => hidden);
      },
      this.#hasNumber,
    );
  }

  /** Hides the secrets in what will be sent or scored later. Without `pieces`, only whole ones that are known. */
  seal<T>(real: T, pieces: boolean): Sealed<T> {
    const seals: Seal[] = [];
    const sealPart = (part: string, index: number): string => {
      if (index > 0) seals.push(null);
      if (!(pieces ? this.#mayHold(part) : this.#all.mayFind(part))) return part;
      return spliced(part, pieces ? this.#find(part) : this.#all.find(part, false), (match) => {
        seals.push(this.#seals.make(part, match));
        return hidden;
      });
    };
    const value = withTexts(real, (text) =>
      text.includes(hidden) ? text.split(hidden).map(sealPart).join(hidden) : sealPart(text, 0),
    );
    return seals.length > 0 ? { value, seals } : { value };
  }

  /** What was sealed, if every secret in it is known here with the value that it had, or is in `testCase`. */
  unseal<T>({ value, seals = [] }: Sealed<T>, testCase?: object): T | undefined {
    if (marksIn(value) !== seals.length) return undefined;
    if (seals.length === 0) return value;
    const inCase = issuedKeysIn(JSON.stringify(testCase ?? "")).map(([text]) => ({ text }));
    const known = [...inCase, ...this.#spellings.values()];
    const texts = seals.map((seal) => (seal ? this.#seals.open(seal, known) : hidden));
    if (texts.includes(undefined)) return undefined;
    const next = texts.values();
    return withTexts(value, (text) => text.replaceAll(hidden, () => String(next.next().value)));
  }

  get #all(): SecretFinder {
    this.#finders.all ??= new SecretFinder(this.#spellings.values());
    return this.#finders.all;
  }

  #mayHold(text: string): boolean {
    return this.#all.mayFind(text) || mayHoldIssuedKey(text) || this.#lastSeen.finder?.mayFind(text) === true;
  }

  /** Every secret in a text and every identifying piece of one, with the keys that their prefix gives away. */
  #find(text: string): SecretMatch[] {
    const known = this.#all.find(text, true);
    const issued = issuedKeysIn(text)
      .map(({ 0: key, index }) => ({ start: index, end: index + key.length, spelling: { text: key }, from: 0 }))
      .filter(({ start }) => !known.some((one) => one.start === start && one.end - start === one.spelling.text.length));
    const pieces = this.#lastSeen.finder?.find(text, true) ?? [];
    if (issued.length + pieces.length === 0) return known;
    // A signed token is too long and too common to be looked for in pieces.
    const fresh = issued
      .map(({ spelling }) => spelling.text)
      .filter((key) => !key.includes(".") && !this.#lastSeen.keys.includes(key));
    if (fresh.length > 0) {
      const keys = [...this.#lastSeen.keys, ...fresh].slice(-keysRemembered);
      this.#lastSeen = { keys, finder: new SecretFinder(keys.map((key) => ({ text: key }))) };
    }
    return withoutOverlaps([...known, ...issued, ...pieces]);
  }
}
