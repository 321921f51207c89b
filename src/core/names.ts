import { distance } from "fastest-levenshtein";

/** What two spellings of one name share: `Catégorie`, `categorie`; `Mot de passe`, `mot-de-passe`. */
export function nameKey(name: string): string {
  if (/^[a-z\d]+(?:_[a-z\d]+)*$/.test(name)) return name;
  return name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("œ", "oe")
    .trim()
    .replace(/[\s_\u2010-\u2015-]+/g, "_");
}

/** The candidate that `name` is most likely a slip for, if any is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const key = nameKey(name);
  let best: string | undefined;
  let least = Math.max(2, Math.floor(key.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(key, nameKey(candidate));
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** A fix for an unknown name: the nearest valid one, or else the choices. */
export function suggest(name: string, candidates: Iterable<string>): string {
  const choices = [...candidates];
  const likely = nearest(name, choices);
  if (likely !== undefined) return `did you mean "${likely}"?`;
  if (choices.length === 0) return "there is none to choose from";
  return `choose from: ${choices.slice(0, 20).join(", ")}${choices.length > 20 ? ", …" : ""}`;
}

/** Splits `file:function`. The colon of a Windows drive is no separator. */
export function splitReference(reference: string): { file: string; name?: string } {
  const [, file, name] = /^(.{2,}?):([\p{L}_$][\p{L}\p{N}_$.]*)$/u.exec(reference) ?? [];
  return file === undefined ? { file: reference } : { file, name };
}
