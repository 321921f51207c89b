import { containsPhrase, type Folded } from "../text/phrase.ts";
import { idKey } from "../text/source.ts";

/** What would make an id a longer one: `-draft`, `0` or `.3`, but no file ending and no full stop. */
const goesOn = /^(?:[a-z\d]|[-_][a-z\d]|\.\d)/;
const cameBefore = /(?:[a-z\d]|[a-z\d][-_.])$/;

/** Whether a text names the document. An id must stand whole, where a phrase may be inflected or hyphenated. */
export function namesDocument(folded: Folded, id: string): boolean {
  const key = idKey(id);
  if (key === "") return false;
  if (key.includes(" ") && containsPhrase(folded, key)) return true;
  // Markdown escapes an underscore; any other backslash is a Windows path's.
  const text = folded.text.includes("\\") ? folded.text.replace(/\\(?=[_-])/g, "").replaceAll("\\", "/") : folded.text;
  const [opensLatin, endsLatin] = [/^[a-z\d]/.test(key), /[a-z\d]$/.test(key)];
  for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) {
    const end = at + key.length;
    if (opensLatin && cameBefore.test(text.slice(Math.max(0, at - 2), at))) continue;
    if (!endsLatin || !goesOn.test(text.slice(end, end + 2))) return true;
  }
  return false;
}
