const secretName =
  /key(?!word)|token(?!s|i[sz]e)|secret|passw|credential|auth(?!or(?!i[sz]ation))|cookie|signature|^(sig|code)$/i;

/** The end of a name, its words apart, that leaves no doubt. `space_key` and `token_limit` are not among them. */
const credentialName = new RegExp(
  "(?:secret|token|password|passwd|passphrase|credentials?|authorization|cookie|signature|" +
    "\\b(?:pass|pwd|pw|pat|sig|jwt|bearer)|" +
    "(?:api|access|secret|private|subscription|auth|licen[cs]e|master|admin) ?key)(?: ?\\d+)?$",
);

/** Keys whose issuers give them a prefix. */
export const issuedKey =
  /(?<![\w-])(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|gsk_|xai-|AKIA|ASIA|AIza|eyJ)[\w.-]{16,}/g;

/** Whether something of this name may hold a secret. Stored identities leave such headers out, so it cannot change. */
export function isSecretName(name: string): boolean {
  return secretName.test(name);
}

/** Whether something of this name holds a key or a password, whatever its value looks like. */
export function isCredentialName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " ");
  return credentialName.test(words.trim().toLowerCase());
}

/** Whether a variable, header, parameter or field is a key or a password, by its name and its value together. */
export function isCredential(name: string, value: string): boolean {
  // A model's `stop_token` is written in angle brackets.
  if (/^<.*>$/.test(value)) return false;
  if (isCredentialName(name) || (value.match(issuedKey)?.[0] === value && isOpaque(value))) return true;
  if (/^(x[-_])?(key|auth)$/i.test(name)) return value.length >= 8 && !/^\p{L}{1,12}$/u.test(value);
  return isSecretName(name) && isOpaque(value);
}

/** Whether a value could be a secret by its looks: it is no word, phrase, number, version or model's name. */
export function isOpaque(value: string): boolean {
  if (value.length < 8 || /\s/.test(value)) return false;
  if (/[!#$%^&*{}]\w|\d[!#$%^&*{}]/.test(value)) return true;
  return !isWording(value) || (/secret|token|passw|(?<![a-z])key(?![a-z])/i.test(value) && /[^\p{L}]/u.test(value));
}

/** Whether a text is made of words, short numbers and short codes, such as `Llama-3.1-8B-Instruct`. */
export function isWording(text: string): boolean {
  return text.split(/[^A-Za-z\d]+/).every((part) => part.length <= 5 || /^\d{6,8}$/.test(part) || isWord(part));
}

function isWord(part: string): boolean {
  const letters = /^([A-Z]+|[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*)\d{0,4}$/.exec(part)?.[1];
  if (letters === undefined) return false;
  return letters.length <= 12 || (letters.length <= 25 && !/[^aeiouy]{5}/i.test(letters));
}

/** Whether ordinary texts could hold a password by chance, as they do `postgres`, `none` or `1234`. */
export function isCommonplace(password: string): boolean {
  return password.length < 6 || /^(\p{L}\p{Ll}{0,11}|\p{Lu}{1,12}|\d{1,7})$/u.test(password);
}
