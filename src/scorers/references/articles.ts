import { matchAt } from "../../text/phrase/pattern.ts";
import { foldText } from "../../text/phrase.ts";
import { codeClosing, codeOpening } from "./legal-codes.ts";

/** An article of French law. */
export interface Article {
  /** In one spelling: `L441-10`, `1231-5`, `150-0 B ter`. */
  readonly number: string;
  /** Its code or other text, where the citation says: `Code de commerce`, `loi 65-557`. */
  readonly code?: string;
}

/** The word "article", or a number that can be nothing else, such as `L. 441-10`. */
const opening = /\b(?:[Aa]rt(?:icle)?|ART(?:ICLE)?)(?:([sS])|\(s\))?(?![a-zA-Z])\.? ?:? ?|\b(?=[LRD]\.? ?\d{3,4}-\d)/g;
const number =
  /(?:n[°o] ?)?(L\.?O|[LRDA])?(?:\. ?|[ -])?(\d{1,4}(?:-\d{1,3}|(?: - |- )\d{1,3}(?= du )){0,4})(?:er)?(?!\d)/iy;
/** What makes another article of the same number. I, V and X number paragraphs, and `C. civ.` names a code. */
const suffix =
  / ?(bis|ter|quater|(?:quinqu|sex|sept|oct|non|nov|[a-z]{0,8}[dv][ei]c)ies|(?!C\.? ?(?:civ|com|tra|con|p|mon|ass|G))(?:A[A-H]|[A-HJ-UWYZ]))(?![\p{L}'’])/uy;
/** A part of an article, or "and following", which leave it the same article. */
const subdivision =
  /,? ?\(?(?:(?:al(?:in[ée]as?)?\.?|§|paragraphe|point) ?\d{1,2}(?:er)?(?: et \d(?![\d-]))?|(?:\d(?:er|e|ème)|premier|dernier|second) alin[ée]a|-?[IVX]{1,4}\b|-?(?:\d-)?\d{1,2} ?°|(?<=\()(?:ancien|anc\.|ex)[^()\n]{0,30}|(?<=\d)\.\d{1,2}\b|et suiv(?:ants?|\.)?|et ss?\b\.?|nouveau|ancien|modifié|(?<=\()\w(?=\)))\)?/y;
const separator =
  /(?:,? (?:et|ou|à|a|&|ainsi que) |, ?| ?[/;] ?)(?:(?:de |à )?(?:l['’]|les |des )?(art(?:icles?|\.) ?))?/iy;
const quantity = / ?(?:[%€]|[ ,]\d{3}\b|,\d\b|(?:euros?|jours?|mois|ans?|semaines?|heures?|salariés?)\b)/y;
const beforeCode = /^[ ,(]{0,3}(?:du |de la |de l'|des |au |dans le )?(?:nouveau |ancien )?/;
const sameCode = /^(?:(?:meme|dudit|de ce|present) (?:code|loi|decret)|code (?:precite|susvise))/;

/** The articles that a text cites, each once, in order. */
export function citedArticles(original: string): Article[] {
  // Case is kept: it tells article "261 A" from "261 a été abrogé".
  const text = original
    .replace(/[*_`]|[\u0300-\u036f]/g, "")
    .replace(/[\u2010-\u2015−]/g, "-")
    .replace(/[^\S\n]{2,}|[^\S\n ]/g, " ");
  const articles = new Map<string, Article>();
  let lastCode: string | undefined;
  for (let found = matchAt(opening, text, 0); found; ) {
    const named = codeBefore(text, found.index);
    const { numbers, sure, end } = readList(text, found.index + found[0].length, named !== undefined);
    if (numbers.length > 0) {
      const code = codeAfter(text, end, lastCode) ?? named;
      // After "l'article 1103", a further bare number is an article only if a code follows.
      for (const cited of code || found[1] ? numbers : numbers.slice(0, sure)) {
        articles.set(`${cited} ${code}`, code ? { number: cited, code } : { number: cited });
      }
      lastCode = code ?? lastCode;
    }
    found = matchAt(opening, text, Math.max(end, found.index + 1));
  }
  return withoutRepeats([...articles.values()]);
}

/**
 * Numbers that share a code. `placed` says that it came before them, so that a further "article" starts afresh.
 * `sure` counts the opening numbers that are articles whatever follows.
 */
function readList(text: string, start: number, placed: boolean): { numbers: string[]; sure: number; end: number } {
  const numbers: string[] = [];
  let [sure, end, announced] = [0, start, true];
  for (let found = matchAt(number, text, start); found; ) {
    const [spelling, prefix = "", digits = ""] = found;
    let at = found.index + spelling.length;
    if (!announced && !prefix && matchAt(quantity, text, at)) break;
    // "Article 1103 et article L. 110-1 du Code de commerce": one code seldom numbers in both ways.
    if (announced && numbers[0] && /^\d/.test(numbers[0]) !== !prefix) break;
    let cited = prefix.replace(".", "").toUpperCase() + digits.replaceAll(" ", "");
    for (let part = matchAt(suffix, text, at); part; part = matchAt(suffix, text, at)) {
      cited += ` ${part[1]}`;
      at += part[0].length;
    }
    for (let part = matchAt(subdivision, text, at); part; part = matchAt(subdivision, text, at)) at += part[0].length;
    if (numbers.push(cited) === sure + 1 && (announced || prefix)) sure++;
    end = at;
    const joint = matchAt(separator, text, at);
    announced = joint?.[1] !== undefined;
    if (announced && (placed || joint?.[0].includes(";"))) break;
    found = joint && matchAt(number, text, at + joint[0].length);
  }
  return { numbers, sure, end };
}

function codeAfter(text: string, end: number, lastCode: string | undefined): string | undefined {
  const following = foldText(text.slice(end, end + 80)).text;
  // In "C. civ., art. 1103, C. com., art. L. 110-1", the second code is the next article's.
  if (/^,[^,;]{2,40}, art/.test(following)) return undefined;
  const name = following.replace(beforeCode, "");
  return sameCode.test(name) ? lastCode : codeOpening(name);
}

function codeBefore(text: string, start: number): string | undefined {
  const preceding = foldText(text.slice(Math.max(0, start - 80), start)).text;
  // In "article 1103 du Code civil, article L. 110-1", the code is the earlier article's.
  if (/\d,? (?:du|de la) [^,;.\n]+, $/.test(preceding)) return undefined;
  return codeClosing(
    preceding.replace(/[ ,:(-]{0,4}(?:(?:en|dans) (?:son|ses) |notamment (?:l'|les |son |ses )?)?$/, ""),
  );
}

/** An article cited once with its code and once without is one article. */
function withoutRepeats(articles: readonly Article[]): Article[] {
  const placed = new Set(articles.filter(({ code }) => code).map((article) => article.number));
  return articles.filter((article) => article.code || !placed.has(article.number));
}

/** Whether two citations can be of one article: the same number, and no disagreement on its code. */
export function sameArticle(a: Article, b: Article): boolean {
  if (a.number !== b.number) return false;
  if (a.code === undefined || b.code === undefined) return true;
  return `${a.code} `.startsWith(`${b.code} `) || b.code.startsWith(`${a.code} `);
}

export function describeArticle(article: Article): string {
  return article.code ? `${article.number} (${article.code})` : article.number;
}
