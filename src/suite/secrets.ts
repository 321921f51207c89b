import { existsSync } from "node:fs";
import { unescape as percentDecoded } from "node:querystring";
import type { Environment } from "../core/resources.ts";
import type { Insertion } from "../core/secrets/insertions.ts";
import { isCredential, isCredentialName, isOpaque, isSecretName, issuedKey } from "../core/secrets/recognise.ts";
import { bare } from "../core/secrets/texts.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Path } from "./document.ts";
import { at } from "./validate.ts";
import { type Filling, mapTexts } from "./variables.ts";

const address = /[a-z][\w+.-]{0,30}:\/\/[^\s"']+/gi;
/** `"name": "value"` in JSON, `name=value` in a form or an argument, and `Name: value` for a header. */
const jsonPair = /"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
const plainPair = /(?:^|[\s&;?=])([\w.-]+)=(?=([^\s&;]+))/g;
const headerPair = /^([\w-]+): (.+)$/g;

const partsThatCall = ["target", "scorers", "generate"];
const sentSettings = ["headers", "body", "extraBody", "command"];
const fileSettings = ["module", "python", "interpreter", "recorded"];

const isAddress = (value: string): boolean => /^[\w+.:-]+:\/\//.test(value);
const keyOf = (path: Path): string => String(path.findLast((key) => typeof key === "string"));
const isSent = (path: Path): boolean => path.some((key) => sentSettings.includes(String(key)));

/** A key may begin with a slash too, as one of AWS does. */
function isPath(value: string): boolean {
  if (!/^([/~.]|[A-Za-z]:\\)|\.[a-z]{2,5}$/.test(value) || !/[/\\]/.test(value)) return false;
  return /^~|^\.|\.[a-z]{2,5}$/.test(value) || !isOpaque(value) || existsSync(value);
}

/** A user's own code may print a secret that the suite never names. */
export function noteEnvironment(env: Environment, secrets: Secrets): void {
  for (const [name, value = ""] of Object.entries(env)) {
    if (/(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) && value.length >= 16 && !/^[/~.]/.test(value)) {
      secrets.former.add(value);
    }
    if (name !== "PWD") noteVariable(name, value.trim(), secrets);
  }
}

function noteVariable(name: string, value: string, secrets: Secrets): void {
  if (!isAddress(value) && isCredential(name, value) && !isPath(value)) secrets.addKey(value, name);
  else for (const [field, text] of pairsIn(value)) if (isCredential(field, text) && !isPath(text)) secrets.addKey(text);
  if (!isAddress(value)) return;
  secrets.addCredentialsOf(value);
  if (!URL.canParse(value) || !(/hook/i.test(name + value) || isCredentialName(name))) return;
  secrets.addTokensOf(value, 8);
  const { pathname } = new URL(value);
  if (pathname.length >= 16) secrets.addPossible(pathname.slice(1));
}

/** The keys written in a suite, whose variables are filled in. */
export function noteSettings(suite: unknown, secrets: Secrets): void {
  mapTexts(suite, (text, path) => {
    if (wasKeySetting(path) && !text.includes("{")) secrets.former.add(text);
    if (/url$/i.test(String(path.at(-1)))) secrets.addFromUrl(text);
    if (!partsThatCall.includes(String(path[0]))) return text;
    const key = keyOf(path);
    if (key === "apiKey" || key === "accessToken" || isSent(path)) noteSent(text, key, nameOf(suite, path), secrets);
    return text;
  });
}

/** Whether version 0.1 took this setting for a key. */
function wasKeySetting(path: Path): boolean {
  const key = String(path.at(-1));
  const inRequest = path.includes("headers") || (path[0] === "target" && path[1] === "http");
  return key === "apiKey" || key === "accessToken" || (isSecretName(key) && inRequest);
}

/** A command's argument is named by the flag before it. */
function nameOf(suite: unknown, path: Path): string {
  if (keyOf(path) !== "command") return keyOf(path);
  const flag = at(suite, [...path.slice(0, -1), Number(path.at(-1)) - 1]);
  return /^--?([\w-]+)$/.exec(String(flag))?.[1] ?? "";
}

function noteSent(text: string, key: string, name: string, secrets: Secrets): void {
  const isFlag = key === "command" && text.startsWith("-");
  for (const [field, given] of [[isFlag ? "" : name, text] as const, ...pairsIn(text)]) {
    const value = bare(given);
    if (isAddress(value) || isPath(value) || /\{\{.*\}\}|\{%.*%\}|\$\{\w+\}/s.test(value)) continue;
    if (!isCredential(field, value)) continue;
    for (const spelling of [value, percentDecoded(value), jsonDecoded(value)]) secrets.addKey(spelling);
    secrets.insertions.add({ ...placeIn(text, key, text.lastIndexOf(value), value.length), isKey: true });
  }
  for (const [found] of text.matchAll(issuedKey)) if (isOpaque(found)) secrets.addKey(found);
  for (const [found] of text.matchAll(address)) {
    secrets.addCredentialsOf(found);
    secrets.addTokensOf(found);
  }
  if (key === "command" && /^\w[\w+/=-]{19,}$/.test(text) && isOpaque(text)) secrets.addPossible(text);
}

function pairsIn(text: string): (readonly [name: string, value: string])[] {
  return [jsonPair, plainPair, headerPair].flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ([, name = "", value = ""]) => [name.replace(/^-+/, ""), value] as const),
  );
}

const jsonDecoded = (text: string): string => text.replace(/\\(["\\/])/g, "$1");

/** The variables that a suite uses. Any of them may hold a secret, whatever its name. */
export function noteFillings(fillings: readonly Filling[], secrets: Secrets, byName: boolean): void {
  for (const { name, path, text, start, value, origin } of fillings) {
    if (origin !== "unset") {
      if (isSecretName(name) && !URL.canParse(value)) secrets.former.add(value);
      noteVariable(name, value.trim(), secrets);
    }
    const key = keyOf(path);
    // A score must say whose it is, so a model's name is always kept.
    const isModel = (key === "id" || key === "model") && !isSent(path);
    if (!partsThatCall.includes(String(path[0])) || isModel || fileSettings.includes(key)) continue;
    const isKey =
      origin === "unset" || secrets.isKey(value) || (isCredential(name, value) && !isAddress(value) && !isPath(value));
    if (origin === "variable") notePossible(name, value.trim(), isKey, key === "model" || /model/i.test(name), secrets);
    if (origin === "default" ? !isKey : !byName && !isKey) continue;
    secrets.insertions.add({ ...placeIn(text, key, start, value.length), variable: name, isKey });
  }
}

function notePossible(name: string, value: string, isKey: boolean, isModel: boolean, secrets: Secrets): void {
  if (isKey) secrets.addKey(value, name);
  else if (isAddress(value)) secrets.addTokensOf(value, 8);
  else if (isOpaque(bare(value)) && !isModel && !isPath(value)) secrets.addPossible(bare(value), name);
}

/** A body written as JSON text is sent and stored as the data that it holds. */
function placeIn(text: string, key: string, start: number, length: number): Omit<Insertion, "isKey"> {
  const [before, value, after] = [text.slice(0, start), text.slice(start, start + length), text.slice(start + length)];
  const [, field, lead = ""] = (/^\s*[[{]\s*["{]/.test(text) && /"([^"]+)"\s*:\s*"([^"]*)$/.exec(before)) || [];
  return field ? { key: field, before: lead, value, after: after.replace(/".*/s, "") } : { key, before, value, after };
}
