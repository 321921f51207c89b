import fc from "fast-check";
import { expect, test } from "vitest";
import { citedArticles, describeArticle, sameArticle } from "./articles.ts";

const cited = (text) => citedArticles(text).map(describeArticle);

test.each([
  "l'article L. 441-10 du Code de commerce",
  "Article L441-10 du code de commerce",
  "art. L.441‑10 C. com.",
  "ARTICLE L 441-10 DU CODE DE COMMERCE",
  "C. com., art. L. 441-10, II",
  "Code de commerce (article L.\u00a0441–10)",
  "le Code de commerce, en son article L441-10, prévoit",
  "**article L. 441-10** du *Code de commerce*",
  "selon L. 441-10 du Code de commerce",
  "l’article L. 441-10, alinéa 2, du Code de commerce",
  "article L. 441-10 I 2° du Code du commerce",
  "articles L. 441-10 et suivants du Code de commerce",
  "art L441-10 et s. (Code de commerce)",
  "l'article L. 441-10 du Code de commerce ; cet article L441-10 est d'ordre public",
])("%j cites one article of the commercial code", (text) => {
  expect(cited(text)).toEqual(["L441-10 (Code de commerce)"]);
});

test.each([
  ["articles 1103, 1104 et 1231-5 du Code civil", ["1103 (Code civil)", "1104 (Code civil)", "1231-5 (Code civil)"]],
  ["l'article 1103 et l'article 1104 C. civ.", ["1103 (Code civil)", "1104 (Code civil)"]],
  ["articles R. 123-1 à R. 123-5", ["R123-1", "R123-5"]],
  ["article 9 du CPC et article 700 du même code", ["9 (Code de procédure civile)", "700 (Code de procédure civile)"]],
  ["C. civ., art. 1103, C. trav., art. L. 1234-9", ["1103 (Code civil)", "L1234-9 (Code du travail)"]],
  ["article 1103 du Code civil, article L. 110-1", ["1103 (Code civil)", "L110-1"]],
  ["C. com., art. L. 110-1 et art. 1103 C. civ.", ["L110-1 (Code de commerce)", "1103 (Code civil)"]],
  ["l'article 1103 et l'article L. 110-1 du Code de commerce", ["1103", "L110-1 (Code de commerce)"]],
  ["art. 9 ; art. 700 CPC", ["9", "700 (Code de procédure civile)"]],
  ["article 150-0 B ter du CGI", ["150-0 B ter (Code général des impôts)"]],
  ["article 44 sexies du Code général des impôts", ["44 sexies (Code général des impôts)"]],
  ["article L. 80 A du LPF", ["L80 A (Livre des procédures fiscales)"]],
  ["article R*. 111-2 du code de l'urbanisme", ["R111-2 (Code de l'urbanisme)"]],
  ["article L. 3141-3 du Code des transports", ["L3141-3 (code des transports)"]],
  ["article 1er de la loi n° 75-1334", ["1 (loi 75-1334)"]],
  ["article 6.1 du RGPD", ["6 (RGPD)"]],
  ["l'article 1134 a été abrogé", ["1134"]],
  ["l'article 1231-5, 10 000 euros au plus", ["1231-5"]],
  ["les articles 1103 et 1104, 30 jours après", ["1103", "1104"]],
  ["l'article 1195 et 3 autres textes", ["1195"]],
  ["Cet article de presse, le départ 12 et 441-10 euros", []],
])("%j cites %j", (text, expected) => {
  expect(cited(text)).toEqual(expected);
});

test.each([
  ["article 1231-5 du Code civil", "article 1231-5", true],
  ["article 3 de la loi n° 89-462", "article 3 de la loi du 6 juillet 1989", true],
  ["article L. 441-10", "article L. 441-1", false],
  ["article L. 441-10", "article R. 441-10", false],
  ["article 1231 du Code civil", "article 1231-1 du Code civil", false],
  ["article 9 du Code civil", "article 9 du Code de procédure civile", false],
  ["article 9 du Code civil", "article 9 du contrat", false],
  ["article 261 du CGI", "article 261 D du CGI", false],
])("that %j is %j is %j", (a, b, expected) => {
  const [[first], [second]] = [citedArticles(a), citedArticles(b)];
  expect([sameArticle(first, second), sameArticle(second, first)]).toEqual([expected, expected]);
});

test("any text gives well-formed articles, and hides none that follows it", () => {
  const pieces = ["article", "art.", "s", " ", "L", ".", "441", "-", "1", ",", " et ", "bis", "I", "du ", "code ", "("];
  const anyText = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(...pieces), size: "medium" }),
  );
  const property = fc.property(anyText, (text) => {
    const articles = cited(`${text}\nVoir l'article 1240 du Code civil.`);
    expect(articles).toContain("1240 (Code civil)");
    for (const article of articles) expect(article).toMatch(/^(?:LO|[LRDA])?\d/);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
