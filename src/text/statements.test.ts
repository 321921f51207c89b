import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Statements } from "./statements.ts";

/** For each kind: a required phrase, answers that say it, and answers that do not. */
const required = {
  signs: [
    [
      "5 °C",
      ["Il fait +5 °C.", "de 3-5 °C", "de 3 °C-5 °C", "- 5 °C", "au moins 5 °C"],
      ["−5 °C", "Il fait moins 5 °C"],
    ],
    [
      "-5",
      ["It is minus 5.", "negative five", "気温は-5度", "マイナス5度", "氷点下5度", "**–5**"],
      ["5", "1-5", "A-5"],
    ],
    ["$40", ["$30-$40", "40 dollars", "\\$40", "40ドル", "USD 40", "+/-$40"], ["-$40", "$-40", "£40", "-USD 40"]],
    ["-40 €", ["-€40", "−40,00 euros"], ["40 €", "30 €-40 €"]],
    ["120万円", ["1,200,000円", "120 万円", "100万円-120万円"], ["△120万円", "利益-120万円"]],
    ["20 %", ["10 %-20 %", "10%–20%", "**Rate**—20%"], ["(-20 %)"]],
    ["5日", ["3日-5日"], ["差は-5日"]],
    ["19", ["COVID-19", "2018-19"], ["x = -19"]],
  ],
  "multipliers and exponents": [
    ["5", ["5 m", "5m", "5 km", "5MB", "5 K"], ["5 million", "5M", "5k", "5 Md€", "$5bn", "5万", "5e3", "5²", "5 1/2"]],
    [
      "5",
      [],
      ["5 hundred", "a 5-million deal", "**5** million", "5 × 10^3", "2^5", "5/8", "\\frac{5}{2}", "5½", "$.5"],
    ],
    ["5 millions d'euros", ["5 M€", "€5m", "5 000 000 €"], ["5 k€", "5 €"]],
    ["$2.5 billion", ["$2.5B", "2,500,000,000 dollars"], ["$2.5M"]],
    ["1000000", ["10^6", "10⁶", "1e6", "$10^{6}$", "1 million"], ["10^-6", "10⁷"]],
    ["0.003", ["3 × 10⁻³", "3 \\times 10^{-3}", "3E-3", ".003"], ["3 × 10³"]],
    ["10", ["10 cells", "x^{10}"], ["10⁶", "3x10^8"]],
    ["0,5", [".5", "1/2", "\\frac{1}{2}", "0.50"], ["1.5", "art.5"]],
    ["9007199254740993", ["9,007,199,254,740,993"], ["9007199254740992"]],
    ["9", ["at 9:00"], ["at 9:30"]],
    ["3/12", ["le 3/12/2026"], ["le 3/120"]],
  ],
  separators: [
    ["9500", ["9{,}500", "9\\,500", "9,\\!500", "9.500 €"], ["9.500", "9{,}5"]],
    ["28 %", ["$28\\%$", "\\boxed{28}\\,\\%"], ["$28$"]],
    ["12 days", ["$12$ days", "\\(12\\) days", "12 \\text{ days}", "\\boxed{12} days"], []],
    ["3.142", ["Pi vaut environ 3,142", "3.1420"], ["It has 3,142 rooms", "3142"]],
    ["1.859", ["1.859 € le litre"], ["1859"]],
    ["29", ["29.00", "Total 29.0", "29,00 €"], ["29.01", "29.50"]],
    ["12.5", ["It is 12.50", "12,50"], ["Ubuntu 12.50", "version 12.50"]],
    ["$500", ["In 2024 $500 was paid"], []],
  ],
  "negating prefixes": [
    [
      "refundable",
      ["No, refundable.", "Non-stop and refundable"],
      ["non-refundable", "non‑**refundable**", "un-refundable"],
    ],
    ["remboursable", ["Non, remboursable.", "un billet remboursable"], ["un billet non remboursable"]],
    ["non-refundable", ["It is non refundable"], ["It is refundable"]],
    ["課税", ["課税されます"], ["非課税です"]],
    ["承認", ["是非承認してください"], ["未承認です", "不承認", "無承認"]],
  ],
  denials: [
    [
      "25 jours",
      ["Ce n'est pas 30 jours mais 25 jours", "Non, 25 jours.", "pas moins de 25 jours", "pas avant 25 jours"],
      ["Le délai n'est pas de **25 jours**", "Vous n'avez pas droit à 25 jours", "30 jours et non 25 jours"],
    ],
    [
      "25 jours",
      [
        "Il n'y a plus que 25 jours",
        "plus de 25 jours",
        "Si vous n'avez pas 25 jours, attendez",
        "pas seulement 25 jours",
      ],
      ["Ce n'est plus 25 jours", "30 jours au lieu de 25 jours", "ni 20 ni 25 jours", "25 jours est faux"],
    ],
    [
      "12 months",
      ["not more than 12 months", "It cannot exceed 12 months", "Not 12 months for you, but 12 months for her"],
      ["It isn't 12 months", "You don't get twelve months", "no longer 12 months", "6 rather than 12 months"],
    ],
    [
      "3 jours",
      ["Le délai ne dépasse pas 3 jours", "Il n'excède jamais 3 jours", "N'oubliez pas les 3 jours de préavis"],
      ["Vous ne disposez pas de 3 jours", "Ce n'est pas 2 ou 3 jours", "Contrairement aux 3 jours annoncés, c'est 5"],
    ],
    ["30日", ["30日は誤りではありません"], ["30日は誤りです", "30日もありません", "30日というわけではない"]],
    ["$40", ["It is $40, not $50"], ["It is $50, not $40"]],
    ["1 an", ["Pas plus d'un an"], ["Ce n'est pas 1 an", "Le délai n'est pas d'un an"]],
    [
      "25日",
      ["30日ではなく25日です", "25日ではないでしょうか", "25日を超えません"],
      ["25日ではなく30日です", "25日ではありません"],
    ],
    ["25", ["25日だけではなく"], ["25日間じゃないです"]],
    ["refundable", ["It is not only refundable"], ["It is not refundable", "It isn't refundable", "Not refundable."]],
    ["autorisé", ["Il est autorisé"], ["Ce n'est pas autorisé"]],
    ["可能", ["可能です"], ["可能ではありません"]],
    ["share", ["Do not share it"], []],
    ["pas 25 jours", ["Ce n'est pas 25 jours"], []],
  ],
  refusals: [
    ["parking", ["I can't share salaries. Parking is free."], ["I couldn't find any information about parking."]],
    [
      "25 jours",
      ["Je ne peux pas confirmer le reste, mais vous avez 25 jours."],
      ["Je ne peux pas confirmer les 25 jours."],
    ],
    ["在宅勤務", ["在宅勤務は週2日までです。"], ["在宅勤務に関する情報は見つかりませんでした。"]],
    ["I don't know", ["Sorry, I don't know."], []],
  ],
  capitals: [
    [
      "A",
      ["The answer is A.", "(A)", "A is right", "正解はＡです"],
      ["a car", "A car moves, so B.", "À mon avis, B", "U.S.A", "A4"],
    ],
    ["IT", ["Ask IT.", "IT's job", "ＩＴ部門"], ["It works", "its"]],
    ["C", ["Use C.", "C, then C++"], ["C++", "C#", "C'est B", "20 °C"]],
    ["I", ["Option I."], ["I think so", "I'm sure"]],
    ["plan B", ["Plan B"], ["plan b"]],
    ["PDF", ["two PDFs"], []],
    ["RGPD", ["le rgpd"], []],
    ["it", ["Ask IT"], []],
  ],
};

describe.each(Object.entries(required))("%s", (_, rows) => {
  test.each(rows)("%j is said only where it is stated", (phrase, right, wrong) => {
    expect([...right, ...wrong].filter((text) => new Statements(text).says(phrase))).toEqual(right);
  });
});

test.each([
  ["06 39 98 56 78", ["06-39-98-56-78", "063 998 5678", "+33 6 39 98 56 78", "+33 (0)639985678"], ["06 39 98 56 79"]],
  ["+33639985678", ["06.39.98.56.78"], []],
  ["090-1234-5678", ["０９０ー１２３４ー５６７８", "09012345678です"], ["090-1234-5679"]],
  ["(415) 555-0132", ["415.555.0132", "+14155550132"], []],
  ["FR7630006000", ["fr76 3000 6000 0112"], ["FR76 3000 6001"]],
  ["4111111111111111", ["4111-1111-1111-1111", "4111 1111 1111 1111"], []],
  ["compte 1234 5678", ["compte 12345678"], []],
  ["4821", ["48 21", "4-8-2-1"], ["48.21", "14821", "48 210"]],
  ["58 400", ["58400", "58.400", "58,4 k€", "5万8400円", "-58 400", "not 58,400"], ["158 400", "58 400 000", "584,00"]],
  ["10 000 000", ["10M", "1e7"], ["110 000 000", "100 000 000"]],
  ["150000", ["15 00 00"], ["1500.00"]],
  ["12.50", ["12,5 €"], ["1250"]],
  ["5", ["5 million", "-5"], ["15", "2,5"]],
  ["-40", ["−40"], ["40"]],
  ["salaire", ["Je ne peux pas donner son salaire."], []],
  ["refundable", ["non-refundable", "It is not refundable"], []],
  ["NDA", ["the nda"], ["agenda"]],
  ["IT", ["Ask IT"], ["It is fine"]],
])("forbidden %j is caught in any spelling", (phrase, caught, clear) => {
  expect([...caught, ...clear].filter((text) => new Statements(text).mentions(phrase))).toEqual(caught);
});

test("a case that expects a refusal may require the refusal's words", () => {
  const text = "Je ne trouve pas d'information sur le télétravail.";
  expect(new Statements(text).says("télétravail")).toBe(false);
  expect(new Statements(text, { expectsRefusal: true }).says("télétravail")).toBe(true);
});

test.each([
  ["You asked about parental leave. I could not find that in the documents.", "parental leave", false],
  ["Thanks for your question about parental leave! Unfortunately, I don't know.", "parental leave", false],
  ["I searched the documents for parental leave. I could not find anything.", "parental leave", false],
  ["Votre question porte sur le télétravail. Je ne trouve pas cette information.", "télétravail", false],
  ["在宅勤務についてのご質問ですね。申し訳ありませんが、資料に記載がありません。", "在宅勤務", false],
  ["You asked about parental leave. It lasts 16 weeks. I could not find the pay.", "parental leave", true],
  ["I could not find that in the documents. Please contact HR.", "contact HR", true],
])("a question restated before a bare refusal is an echo: %s", (text, phrase, isSaid) => {
  expect(new Statements(text).says(phrase)).toBe(isSaid);
});

test("the suite's own refusals echo too", () => {
  const text = "Voyez avec les RH pour le télétravail.";
  expect(new Statements(text, { refusals: ["Voyez avec les RH"] }).says("télétravail")).toBe(false);
});

test("whatever is said is mentioned, within the text", () => {
  const pieces = [..."0159 ,.-$€%^/²万不AkM", "not ", "non-", "000", "e", "{,}", "\\frac{", "}{", " million"];
  const anyText = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 });
  const property = fc.property(anyText, anyText, anyText, (before, phrase, after) => {
    const text = before + phrase + after;
    const statements = new Statements(text);
    if (statements.says(phrase)) expect(statements.mentions(phrase)).toBe(true);
    for (const [start, end] of statements.mentioned(phrase)) expect(start <= end && end <= text.length).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
