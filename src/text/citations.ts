import type { Source } from "../core/answer.ts";
import { foldCharacters } from "./phrase/fold.ts";
import { decodeEscapes, fileEnding, pageMention, parseId, rangesIn } from "./source-id.ts";

// Every pattern here reads folded text.
const label =
  "(?:sources?|refs?|references?|citations?|doc(?:ument)?s?|出典|出所|参照|参考(?:文献|資料)?|引用|根拠|資料)";
const numbers = String.raw`\d{1,9}(?: ?(?:[-~〜,;、]|and|et) ?\d{1,9}){0,20}`;
const labelled = `${label}[ .:_#]{0,3}${numbers}`;

/** `[1]`, `[^1]`, `[1, 3-5]`, `[doc2]`, `(source 2)`, `Source: 2`, `【1†guide】`, and a page after the number. */
export const marker = new RegExp(
  String.raw`[[【〔]\^?(?:${labelled}|${numbers})(?:, ?(?:${pageMention.source})|†[^】\]]{0,200})?[\]】〕]|\(${labelled}\)|<sup>${numbers}</sup>|(?<![a-z])${labelled}(?=$|[\n;)。]|[.,](?!\d)|によ| says)`,
  "g",
);
/** The target of a Markdown or HTML link, or a bare address. */
export const link =
  /(?<=\]\()<[^<>\n]{1,500}>|(?<=\]\()[^()\n"]{1,500}(?:\([^()\n]{0,100}\)[^()\n"]{0,100})?(?=[)"])|(?<=href=")[^"\n]{1,500}|(?:https?:\/\/|www\.)(?:[^\s<>"()[\]|、。「」【】]|\([^\s()]{0,100}\))*(?:[^\s<>"'()[\]|、。「」【】.,;:!?*_]|\([^\s()]{0,100}\))/g;

/** What an answer's text cites, as sources to be compared with these ids. A number is a place among `retrieved`. */
export function citedIn(answer: string, ids: readonly string[], retrieved: readonly Source[]): Source[] {
  // Markdown escapes an underscore or a bracket; any other backslash is a Windows path's.
  const text = foldCharacters(answer)
    .text.replace(/\\(?=[_[\]-])/g, "")
    .replaceAll("\\", "/");
  const links = (text.match(link) ?? []).flatMap((target) => {
    const address = target.replace(/^<|>$/g, "").trim();
    // Japanese goes on after an address without a space.
    return [address, address.replace(/(?<=[ -~])[ぁ-ん].*/, "")];
  });
  const prose = decodeEscapes(text.replace(link, "\0"));
  const folded = prose.length === text.length ? prose : foldCharacters(prose).text;
  return [...links, ...numbered(text, retrieved), ...ids.flatMap((id) => [...mentionsOf(id, folded)])];
}

/** A marker that the answer itself ties to a file or an address: `[1](a.pdf)`, or a line `[1] a.pdf`. */
const definition = new RegExp(
  String.raw`\[(\d+)\]\((?!#)|^[ *-]{0,4}\[\^?(\d+)\][^\n[]{0,200}(?:${fileEnding.source}|https?://)`,
  "gm",
);
/** Wider than this, `[1990-2020]` is no list of sources. */
const widestRange = 20;

function numbered(text: string, retrieved: readonly Source[]): Source[] {
  const prose = text.replace(/```[^`]*```|`[^`\n]*`/g, " ");
  const defined = new Set(Array.from(prose.matchAll(definition), ([, inline, listed]) => Number(inline ?? listed)));
  return [...new Set(prose.match(marker))].flatMap((mark) => {
    const [list = ""] = new RegExp(numbers).exec(mark) ?? [];
    const page = pageMention.exec(mark)?.[0];
    const cited = rangesIn(list)
      .filter(([first, last]) => last - first < widestRange)
      .flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset));
    return cited
      .filter((number) => !defined.has(number))
      .map((number) => retrieved[number - 1] ?? `${list.startsWith("0") ? list : number}${page ? `, ${page}` : ""}`);
  });
}

/** What would make an id a longer one: `-draft`, `0`, `.3` or `/more`, but no file ending and no full stop. */
const goesOn = /^(?:[a-z\d]|[-_/][a-z\d]|\.\d)/;
const cameBefore = /(?:[a-z\d]|[a-z\d][-_.])$/;
const compound = /^[\p{sc=Han}\p{sc=Katakana}ー]{2}$/u;

const place = new RegExp(
  String.raw`^(${fileEnding.source})?(?:(#(?!page=)[\p{L}\d_-]+)|(:\d+(?:-\d+)?)\b|[ ,、:;#([の*_」』"-]{0,5}(${pageMention.source}))?`,
  "u",
);
const pageBefore = new RegExp(`(?<![a-z])(${pageMention.source}) (?:of|in|de|du|dans) (?:the |la |le |l')?$`);

/** Each place where the text names the document, with the format and the page that it gives there. */
function* mentionsOf(id: string, text: string): Generator<string> {
  const { path, query, fragment, formats, isAddress } = parseId(id);
  // A `#` after a file's ending opens a place; any other is part of the name.
  const name = path + query + (formats.length > 0 ? "" : fragment);
  if (name === "") return;
  // A word or a number may be the answer's own, while `leave-2026` or `hr/faq` can only be a name.
  const isOrdinary = !isAddress && !/[_/#]|[a-z][-.]?\d|\d[-.]?[a-z]/.test(name);
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const end = at + name.length;
    const [before, after] = [text.slice(Math.max(0, at - 400), at), text.slice(end, end + 120)];
    if (/^[a-z\d]/.test(name) ? cameBefore.test(before.slice(-2)) : compound.test(before.slice(-1) + name[0])) continue;
    if (/[a-z\d]$/.test(name) && goesOn.test(after)) continue;
    const [trail = "", ending = "", anchor = "", line = "", stated] = place.exec(after) ?? [];
    const page = stated ?? pageBefore.exec(before.slice(-60))?.[1];
    const isCited = !isOrdinary || ending !== "" || isPointedAt(name, before, after.slice(trail.length), page);
    if (isCited) yield `${name}${ending}${anchor}${ending && line}${page ? `, ${page}` : ""}`;
  }
}

const kind = "(?:doc(?:ument)?|file|fichier|fiche|page|article|guide|policy|politique|procedure|note|manual|manuel)";
const decoration = `[ *_"'\`「『]{0,4}`;
/** The other names of a list, before the one in question. */
const others = String.raw`(?:(?:[^\n.:。[\]()]|\.(?=[a-z])){1,200}(?:[,;、]| and| et) ?)?`;
const pointer = String.raw`(?:(?:^|[.,;:!(\n] ?|please )(?:see(?: also)?|voir|voyez|consulte[rz]|consult|refer to|cf\.?|per)|according to|based on|selon|d'apres|conformement (?:a|aux?)|(?:stated|described|specified|found|set out|indiquee?s?|decrite?s?|precisee?s?|prevue?s?) (?:in|dans|par))`;
const opening = {
  label: String.raw`(?<![a-z])${label}[ *_]{0,3}(?::|(?=\n))[*_]{0,2}(?:\s{1,4}(?:[-*・•]|\d{1,2}\.|\[\d{1,2}\])[^\n]{0,100}(?=\n)){0,10}\s{0,4}(?:[-*・•] ?|\d{1,2}\. |\[\d{1,2}\] ?)?${others}`,
  noun: String.raw`(?<![a-z])(?:source|doc(?:ument)?|file|fichier|文書|資料) ?(?:no\.? ?|n° ?|#)?`,
  bracket: String.raw`[[【〔『]${others}|(?:^|\n)\[\^?\d{1,2}\]:?`,
  pointer: `${pointer}:? ${others}(?:the |our |les? |la |l'|notre )?(?:${kind} )?`,
};
const opens = new RegExp(`(?:${Object.values(opening).join("|")})${decoration}$`);
/** The name is the whole of what is pointed at, and not the first word of something else. */
const closes = new RegExp(
  String.raw`^[*_"'\`」』]{0,3}(?: ${kind})?(?: ?(?:$|[\n,;:、。)\]】〕(]|\.(?!\d))| (?:and|et|for|pour|-) |[をにの])|^』`,
);
const verbs = String.raw` (?:says|states|specifies|indique|precise|prevoit|stipule)\b`;
const verb = new RegExp(`^${verbs}`);
const speaks = new RegExp(
  `^[*_"'\`」』]{0,3}(?:(?: ${kind})?${verbs}|(?:第\\d+[条章項]){0,3}(?:によ(?:ると|れば)|に(?:基づ|は?記載|は?定め|は?規定)|を?ご?(?:参照|覧)|より引用)|第\\d+[条章])`,
);

/** Whether ordinary words are set as a citation: in brackets, under "Sources:", after "see", before によると. A number needs a marker. */
function isPointedAt(name: string, before: string, after: string, page?: string): boolean {
  if (!/\p{L}/u.test(name)) return false;
  // "The VPN says" is no citation, and "the VPN guide says" is one.
  if (page !== undefined || (speaks.test(after) && (/[^a-z]/.test(name) || !verb.test(after)))) return true;
  // One word that is linked to somewhere else is only a word.
  if (after.startsWith("](") && !/[ -]/.test(name)) return false;
  // Round brackets hold a gloss within a sentence, and an acronym even at its end.
  if (before.endsWith("(") && after.startsWith(")"))
    return !/^[a-z]{1,4}$/.test(name) && /^\)(?:$|[.。\n])/.test(after);
  return closes.test(after) && opens.test(before);
}
