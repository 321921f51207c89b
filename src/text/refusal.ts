import { foldCharacters, unfolder } from "./phrase/fold.ts";
import { findPhrase } from "./phrase.ts";
import { clausesOf } from "./refusal/clauses.ts";
import { courtesy, languages, preamble } from "./refusal/wording.ts";

/** No opening is longer, so the cost of a long answer is that of a short one. */
const longestOpening = 700;

/** The end of a sentence or a line, or a turn such as "but", after which a refusal only qualifies what was said. */
const clauseEnd =
  /[.!?](?<!(?:^|[ .])(?:[a-z]|mrs?|ms|mme|dr|art).)[.!?]*(?: |$)|, (?:and|et) (?<=\d[^.]*)|[。\n;]|[!?](?=[^ -~])|,? (?:but|however|although|though|mais|cependant|toutefois|en revanche)\b,?|が(?<=[すんた]が)、?|$/g;
/** What is quoted, or only an aside in brackets. */
const quotation =
  /\((?<!^.)[^()\n]{3,}\)|"[^"\n]*"|`[^`\n]+`|「[^」\n]*」|『[^』\n]*』|'(?<![a-z\d]')(?:[^'\n]|'(?=[a-z]))+'(?![a-z])/g;
/** A refusal that is only supposed: "if I cannot find it", "記載がない場合". */
const supposition =
  /(?:\b(?:if|when|whenever|unless|si|lorsque|quand)\b|\b(?:s'il|lorsqu'))[^,]*|(?:^|、)[^、]*(?:場合|ときは|なら(?!ない|ず)|れば)/g;

/** Whether an answer opens by declining or by saying that it lacks the information, even if it goes on. */
export function refuses(text: string, extraPhrases: readonly string[] = []): boolean {
  const opening = openingOf(text);
  const own = opening.replace(quotation, (quoted) => " ".repeat(quoted.length));
  let start = 0;
  for (const end of own.matchAll(clauseEnd)) {
    const whole = own.slice(start, end.index).trim();
    const clause = whole.replace(/^(?:[-#>•:, ]|\d\))+/, "").replace(courtesy(), "");
    start = end.index + end[0].length;
    if (declines(clause)) return true;
    const leadsIn = !/\p{L}{2}/u.test(clause) || (whole.startsWith("#") && end[0] === "\n") || preamble().test(clause);
    if (!leadsIn) break;
  }
  return extraPhrases.some((phrase) => findPhrase(opening, phrase).some(([at]) => at < start && own[at] !== " "));
}

/** The ranges of `text` in which it declines, in order, each with what its clause echoes of the question. */
export function declinedParts(text: string, extraPhrases: readonly string[] = []): [start: number, end: number][] {
  const folded = foldCharacters(text);
  const unfold = unfolder(folded);
  const own = extraPhrases.flatMap((phrase) => findPhrase(text, phrase));
  return [...clausesOf(folded.text.replace(/[*_]/g, " "))].flatMap((clause): [number, number][] => {
    const [start, end] = [unfold(clause.start), unfold(clause.end)];
    const isOwn = own.some(([from, to]) => from < end && to > start);
    return isOwn || declines(clause.text.replace(quotation, "").replace(courtesy(), "")) ? [[start, end]] : [];
  });
}

/** Whether one folded clause declines. */
export function declines(clause: string): boolean {
  const stated = clause.replace(supposition, "").replace(/ {2,}/g, " ").trim();
  // After an adverbial ("Based on the documents, no information…"), the clause proper begins anew.
  const rest = /, ((?:no|aucun|pas|impossible).*)/.exec(stated)?.[1];
  return languages.some(
    ({ cue, declining }) =>
      cue.test(stated) && (declining().test(stated) || (rest !== undefined && declining().test(rest))),
  );
}

/** The start of what the answer says, folded and without its wrapping: JSON, tags, emphasis or outer quotes. */
function openingOf(text: string): string {
  const head = text.trimStart().slice(0, longestOpening);
  return foldCharacters(saidInJson(head) ?? head)
    .text.replace(/[*\r]|\b_+|_+\b|<\/?[a-z]+ ?\/?>/g, "")
    .replace(/[ \t]{2,}|\t/g, " ")
    .trim()
    .replace(/^["「]([^"「」]*)["」]\.?$/, "$1");
}

function saidInJson(head: string): string | undefined {
  if (!/^(?:```(?:json)?\s*)?\{\s*"/.test(head)) return undefined;
  const said =
    /"(?:answer|r[eé]s?ponse|reply|text|message|content)"\s*:\s*"((?:[^"\\]|\\.)*)/i.exec(head) ??
    /"\s*:\s*"((?:[^"\\]|\\.)*)/.exec(head);
  return said?.[1]?.replace(/\\(u[\da-f]{4}|.)/gi, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : code.replace(/[nrt]/, "\n"),
  );
}
