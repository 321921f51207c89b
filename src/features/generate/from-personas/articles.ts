import { type Article, citedArticles, sameArticle } from "../../../scorers/references/articles.ts";
import { codeOpening } from "../../../scorers/references/legal-codes.ts";
import { foldText } from "../../../text/phrase.ts";
import type { CorpusFile, SearchableCorpus } from "../corpus.ts";

const articleHeading = /^[#*_>\s-]*art(?:icle|\.)/i;

/** Finds the document that sets out an article. One that merely refers to it proves nothing of its content. */
export function articleFinder({ documents }: SearchableCorpus): (cited: Article) => string | undefined {
  const held = documents.flatMap((document) => articlesIn(document).map((article) => ({ article, id: document.id })));
  return (cited) => held.find(({ article }) => sameArticle(article, cited))?.id;
}

/** An article opens a line or names its file. Its code is the one beside it, or else the last that a title named. */
function articlesIn({ id, text }: CorpusFile): Article[] {
  const path = id.split("/").map((name) => name.replace(/_|(?<!\d)-|-(?!\d)/g, " "));
  let code: string | undefined;
  return [...path, ...text.split("\n")].flatMap((line, index) => {
    if (articleHeading.test(line)) {
      const [article] = citedArticles(line.replace(/(?<=\d)\s*(?:[:.–—]|-)\s.*/, ""));
      return article ? { number: article.number, code: article.code ?? code } : [];
    }
    const isTitle = index <= path.length || line.startsWith("#");
    const title = foldText(line.replace(/^[#*_\s]+/, "")).text;
    const named = isTitle ? codeOpening(title) : undefined;
    // "Contrat" or "Bail" heads a chapter as often as it names a text.
    if (named && /^code |\d|^livre |^rgpd/i.test(named)) code = named;
    return [];
  });
}
