import type { Json } from "../../core/json.ts";
import type { Resources } from "../../core/resources.ts";
import { spliced, withTexts } from "../../core/secrets/texts.ts";
import { escapeBraces } from "../../text/template/braces.ts";

/** Writes a variable's value so that it stays one value between `before` and `after`. */
export type Escape = (value: string, before: string, after: string) => string;

/** A setting with the values of its variables escaped, which keeps them out of its structure and of its templates. */
export function escapeVariables<T extends Json>(
  setting: T,
  name: string,
  variablesIn: Resources["variablesIn"],
  escapeValue: Escape = escapeBraces,
): T {
  const escapeText = (text: string, key: string | undefined): string =>
    spliced(text, key === undefined ? [] : variablesIn(text, key), ({ start, end }) =>
      escapeValue(text.slice(start, end), text.slice(0, start), text.slice(end)),
    );
  return withTexts(setting, escapeText, false, name);
}

const jsonString = /"[^"\\]*(?:\\.[^"\\]*)*"/gs;

/** Outside quotes, a variable gives a number or some structure. */
export const inJson: Escape = (value, before) => {
  const isQuoted = before.replace(/\\./gs, "").split('"').length % 2 === 0;
  return isQuoted ? escapeBraces(JSON.stringify(value).slice(1, -1)) : value.replace(jsonString, escapeBraces);
};

/** A value that is already percent-encoded, as a signature often is, is left so. */
const percentEncoded = (value: string): string =>
  /^([\w.~-]|%[\dA-F]{2})*$/i.test(value)
    ? value
    : new URLSearchParams({ "": value }).toString().slice(1).replaceAll("+", "%20");

export const inForm: Escape = (value, before) => (/=[^&]*$/.test(before) ? percentEncoded(value) : escapeBraces(value));

/** Outside a parameter's value and a password, a variable gives a part of the address. */
export const inUrl: Escape = (value, before, after) => {
  const isPassword = /^\w+:\/\/[^/?#@]*:[^/?#@]*$/.test(before) && /^[^/?#]*@/.test(after);
  return isPassword || /\?.*=[^&]*$/.test(before) ? percentEncoded(value) : escapeBraces(value);
};
