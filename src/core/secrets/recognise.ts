const secretName =
  /key(?!word)|token(?!s|i[sz]e)|secret|passw|credential|auth(?!or(?!i[sz]ation))|cookie|signature|^(sig|code)$/i;

const passwordWord =
  "pass(?:word|wd|wort|phrase)|(?<!by|com|ask|sur|over)pass\\b|de ?passe|\\b(?:pwd?|mdp)\\b|kennwort|contrase|senha";

/** The end of a name, its words apart, that leaves no doubt. `space_key` and `next_token` are not among them. */
const credentialName = new RegExp(
  `(?:${passwordWord}|secret|(?<!\\b(?:next|page|max|min|stop|start|end|[be]os|pad|continuation) ?)token|credentials?|` +
    "authorization|cookie|signature|\\b(?:pat|sig|jwt|bearer)|" +
    "(?:api|access|secret|private|subscription|auth|licen[cs]e|master|admin) ?key)(?: ?\\d+)?$",
);
const passwordName = new RegExp(passwordWord);

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();

/** An AWS key's id is no secret in the scope of a signed address, where a slash follows it. */
const issuedKey =
  /\b(?:(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|gsk_|xai-|AIza)[\w-]{16,}|A[KS]IA[A-Z\d]{16}(?![\w%/])|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+)/g;

/** The keys in a text whose issuers give them a prefix. */
export function issuedKeysIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(issuedKey)].filter(([key]) => !isWording(key));
}

/** A quick test that most texts fail. */
export const mayHoldIssuedKey = (text: string): boolean => text.length >= 19 && text.search(issuedKey) >= 0;

export const isIssuedKey = (text: string): boolean => issuedKeysIn(text)[0]?.[0] === text;

/** Whether something of this name may hold a secret. Stored identities leave such headers out, so it cannot change. */
export function isSecretName(name: string): boolean {
  return secretName.test(name);
}

/** Whether something of this name holds a key or a password, whatever its value looks like. */
export function isCredentialName(name: string): boolean {
  return credentialName.test(wordsOf(name));
}

/** Whether a name speaks of a password anywhere, as `DB_PASS_PROD` and `PASS_THRESHOLD` both do. */
export function mentionsPassword(name: string): boolean {
  return passwordName.test(wordsOf(name));
}

/** Whether a variable, header, parameter or field is a key or a password, by its name and its value together. */
export function isCredential(name: string, value: string): boolean {
  // A model's special tokens are written in angle brackets.
  if (/^<.*>$/.test(value) && !isOpaque(value) && !mentionsPassword(name)) return false;
  if (isCredentialName(name) || isIssuedKey(value)) return true;
  if (/^(x[-_])?(key|auth)$/i.test(name)) return value.length >= 8 && !/^\p{L}{1,12}$/u.test(value);
  return (isSecretName(name) || mentionsPassword(name)) && isOpaque(value);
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

/** Whether ordinary texts could hold a password by chance, as they do `1234`, `administrator` or `not-needed`. */
export function isCommonplace(password: string): boolean {
  if (password.length < 6 || /^\d{1,7}$/.test(password)) return true;
  const words = password.split(/[ _-]/);
  const isPlain = (word: string): boolean => /^(\p{L}\p{Ll}*|\p{Lu}+)$/u.test(word);
  return words.length <= 2 && words.every(isPlain) && (password.length < 8 || !isOpaque(password));
}
