import { isList, isObject, type Json } from "./json.ts";

/** Shorter values are stand-ins such as "none" or "ollama", and hiding them would alter ordinary answers. */
const shortestSecret = 8;
const secretName =
  /key(?!word)|token(?!s|i[sz]e)|secret|passw|credential|auth(?!or(?!i[sz]ation))|cookie|signature|^(sig|code)$/i;
export const hidden = "[hidden]";

/** Whether a variable, header or query parameter of this name usually holds a secret. */
export function isSecretName(name: string): boolean {
  return secretName.test(name);
}

/** An address that may be shown, with a word in place of its password. */
export function withoutPassword(address: string): string {
  const url = new URL(address);
  if (url.password) url.password = "PASSWORD";
  if (url.searchParams.has("password")) url.searchParams.set("password", "PASSWORD");
  return url.href;
}

/** The keys that a run knows of. Whatever is stored or shown passes through `hide`. */
export class Secrets {
  #spellings: string[] = [];

  add(secret: string | undefined): void {
    const bare = secret?.trim().replace(/^(bearer|basic|token)\s+/i, "");
    if (bare === undefined || bare.length < shortestSecret || this.#spellings.includes(bare)) return;
    const escaped = JSON.stringify(bare).slice(1, -1);
    const inUrl = new URLSearchParams({ "": bare }).toString().slice(1);
    const spellings = [bare, escaped, escaped.replaceAll("/", "\\/"), inUrl, inUrl.replaceAll("+", "%20")];
    this.#spellings = [...new Set([...this.#spellings, ...spellings])].sort((a, b) => b.length - a.length);
  }

  addFromHeaders(headers: Readonly<Record<string, string>> = {}): void {
    for (const [name, value] of Object.entries(headers)) if (isSecretName(name)) this.add(value);
  }

  addFromUrl(address: string | undefined): void {
    if (address === undefined || !URL.canParse(address)) return;
    const url = new URL(address);
    const password = url.password || url.username;
    this.add(password);
    this.add(new URLSearchParams(`=${password.replaceAll("+", "%2B")}`).get("") ?? undefined);
    for (const [name, value] of url.searchParams) if (isSecretName(name)) this.add(value);
  }

  /** The value with every known secret hidden, at any depth. It is the same object when it holds none. */
  hide<T>(value: T): T {
    return this.#spellings.length > 0 && this.#holds(value as Json) ? (this.#without(value as Json) as T) : value;
  }

  #holds(value: Json | undefined): boolean {
    if (typeof value === "string") return this.#spellings.some((secret) => value.includes(secret));
    if (isList(value)) return value.some((item) => this.#holds(item));
    return isObject(value) && Object.keys(value).some((key) => this.#holds(key) || this.#holds(value[key]));
  }

  #without(value: Json | undefined): Json | undefined {
    if (typeof value === "string") return this.#spellings.reduce((text, s) => text.replaceAll(s, hidden), value);
    if (isList(value)) return value.map((item) => this.#without(item) ?? null);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.#without(key), this.#without(item)]));
  }
}
