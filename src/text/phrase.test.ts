import fc from "fast-check";
import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { containsPhrase, findPhrase, foldText } from "./phrase.ts";

const says = (text, phrase) => containsPhrase(foldText(text), phrase);

test.each(fixture("text-matching.jsonl"))("$phrase in $answer is $expect: $why", (row) => {
  expect(says(row.answer, row.phrase)).toBe(row.expect);
});

test.each([
  ["25 jours", "Vous avez __25__ `jours`"],
  ["25 jours", "25\u202fjours"],
  ["25 jours", "vingt-cinq jours"],
  ["vingt-cinq jours", "25 jours"],
  ["21 jours", "vingt et un jours"],
  ["71 ans", "soixante et onze ans"],
  ["77 ans", "soixante-dix-sept ans"],
  ["80 jours", "quatre-vingts jours"],
  ["90 jours", "quatre-vingt-dix jours"],
  ["99", "quatre vingt dix neuf"],
  ["90 jours", "nonante jours"],
  ["180 jours", "cent quatre-vingts jours"],
  ["600 euros", "six cents euros"],
  ["1500 euros", "mille cinq cents euros"],
  ["2026", "deux mille vingt-six"],
  ["120 days", "one hundred and twenty days"],
  ["100", "a hundred"],
  ["200", "between one hundred and two hundred"],
  ["3 jours", "entre deux et trois jours"],
  ["50", "fifty cents"],
  ["1 500 000 €", "1,5 million d'euros"],
  ["million", "2 millions"],
  ["1500", "1,500 dollars"],
  ["1 500", "1.500 euros"],
  ["1500", "CHF 1’500"],
  ["1234,56", "1,234.56"],
  ["1234.56", "1 234,56"],
  ["2,5 jours", "2.5 jours"],
  ["0,125", "0.125"],
  ["45 euros", "45,00 €"],
  ["45 €", "€45"],
  ["2,50", "2,5 €"],
  ["95 %", "95 pour cent"],
  ["95%", "ninety-five percent"],
  ["24 heures", "sous 24h"],
  ["9h30", "à 09 h 30"],
  ["9 h 30", "à 9h30"],
  ["24 hours", "a 24-hour delay"],
  ["1500 euros", "1 500\neuros"],
  ["25 jours", "<b>25</b>&nbsp;jours"],
  ["1/2 journée", "une ½ journée"],
  ["千葉", "1.千葉"],
  ["5 mars", "le 05 mars"],
  ["2026", "le 31.12.2026"],
  ["2", "les articles 1,2,3"],
  ["500 euros", "en 2024 500 euros"],
  ["5 jours", "de 3-5 jours"],
  ["25", "25kg"],
  ["2024", "en 2024¹"],
  ["m2", "20 m²"],
  ["1", "Il en faut un."],
  ["1", "pendant un an"],
  ["30 days", "a 30-day notice"],
  ["ISO 9001", "ISO9001"],
  ["L. 441-10", "article L.441‑10"],
  ["PR-QA-009", "[PR‑QA‑009.pdf]"],
  ["non-conformité", "une non conformite"],
  ["non conformité", "les non-conformités"],
  ["e-mail", "par email"],
  ["audit interne", "des audits internes"],
  ["obligatoire", "il faut obligatoirement"],
  ["bureau", "les bureaux"],
  ["journal", "les journaux"],
  ["policy", "two policies"],
  ["tax", "taxes"],
  ["adresse", "l'**adresse**"],
  ["télétravail", "télé\u00adtra\u200bvail"],
  ['"oui"', "« oui »"],
  ["fichier", "ﬁchier"],
  ["istanbul", "İstanbul"],
  ["a*b", "a*b"],
  ["25日", "二十五日です"],
  ["二十五日", "25 日"],
  ["2026年", "二〇二六年"],
  ["35000円", "3万5,000円"],
  ["3万円", "三万円"],
  ["15,000円", "1.5万円"],
  ["1億2000万", "120,000,000"],
  ["ガス", "ｶﾞｽ料金"],
  ["ガス", "カ\u3099ス"],
  ["VPN", "社内ＶＰＮを使う"],
  ["千葉", "千葉県"],
  ["一般", "一般的に"],
  ["𠮷田", "𠮷田さん"],
  ["👍", "ok 👍"],
  ["L1234-5", "art. L. 1234-5"],
  ["article L. 1234-5", "l'article L1234-5"],
  ["L.1234-5", "L 1234-5"],
  ["25 jours", "[25](https://example.org/conges) jours"],
  ["1er janvier", "le premier janvier"],
  ["premier janvier", "le 1ᵉʳ janvier"],
  ["premier secours", "les premiers secours"],
  ["can't", "you can’t"],
])("%j is found in %j", (phrase, text) => {
  expect(says(text, phrase)).toBe(true);
});

test.each([
  ["2", "2,5 jours"],
  ["1", "1 500 euros"],
  ["500", "1,500 dollars"],
  ["1,5", "1,500 dollars"],
  ["20 jours", "quatre-vingts jours"],
  ["10 jours", "quatre-vingt-dix jours"],
  ["vingt", "vingt-cinq"],
  ["1 jour", "vingt et un jours"],
  ["5 days", "twenty-five days"],
  ["100", "95 pour cent"],
  ["100 euros", "deux cents euros"],
  ["2 euros", "2 millions d'euros"],
  ["45 €", "45 $"],
  ["5 %", "95 %"],
  ["1", "un salarié peut partir"],
  ["1", "一般的です"],
  ["3.1", "Python 3.10"],
  ["27.0", "version 27"],
  ["1.2", "version 1.2.3"],
  ["7", "agent 007"],
  ["2", "du CO2"],
  ["B2", "en B2B"],
  ["9h", "à 9h30"],
  ["2 journées", "une 1/2 journée"],
  ["5 jours", "Article 5 - Jours fériés"],
  ["12 mois", "Il y en a 12. Mois après mois"],
  ["depart", "le département"],
  ["règle", "le règlement"],
  ["cours", "la cour"],
  ["a", "as"],
  ["la voir", "le lavoir"],
  ["été", "la société"],
  ["нет", "интернет"],
  ["C++", "en C pur"],
  [".*", "Rien."],
  ["-5", "5 degrés"],
  ["5日", "二十五日"],
  ["5日", "１５日"],
  ["第三", "第三十条"],
  ["5000円", "3万5000円"],
  ["ハン", "パン"],
  ["", "anything"],
  [" ", "a b"],
  ["can", "you can't"],
  ["L1234-5", "L. 1234-56"],
  ["1er janvier", "le 21 janvier"],
  ["1", "le premier jour"],
  ["1 jour", "le premier jour"],
])("%j is not found in %j", (phrase, text) => {
  expect(says(text, phrase)).toBe(false);
});

test("matches are given in the offsets of the original text", () => {
  const text = "Œuvre ﬁnie 👍 : Vingt-cinq **conge\u0301s**, puis ２５ congé. ｶﾞｽ";
  const found = (phrase) => findPhrase(text, phrase).map((range) => text.slice(...range));
  expect(found("25 congé")).toEqual(["Vingt-cinq **conge\u0301s", "２５ congé"]);
  expect(found("oeuvre finie")).toEqual(["Œuvre ﬁnie"]);
  expect(found("ガス")).toEqual(["ｶﾞｽ"]);
});

const pieces = [..."019 ,.-'*\n€%éœ½十万ｶﾞ\u0301\u200b\ud83d", "un", "cent", "vingt", "mille", "and", "jour", "000"];
const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(...pieces) }));
const seeded = { seed: 1, numRuns: 2000 };

test("any text and phrase give ordered ranges within the text, just when the phrase is contained", () => {
  const property = fc.property(anyText, anyText, anyText, (before, phrase, after) => {
    const text = before + phrase + after;
    const offsets = [0, ...findPhrase(text, phrase).flat(), text.length];
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(offsets.length > 2).toBe(says(text, phrase));
  });
  fc.assert(property, seeded);
});

test("any phrase that is not blank is found where it stands alone", () => {
  const property = fc.property(anyText, (phrase) => {
    expect(says(`(${phrase})`, phrase)).toBe(foldText(phrase).text.trim() !== "");
  });
  fc.assert(property, { ...seeded, numRuns: 5000 });
});

test("a whole number is found however its thousands are separated, and no other number is", () => {
  const number = fc.integer({ min: 0, max: 2_000_000_000 });
  const property = fc.property(number, fc.constantFrom("fr", "en", "de", "de-CH"), (value, locale) => {
    const text = `Total : ${value.toLocaleString(locale)} points.`;
    expect(says(text, `${value} points`)).toBe(true);
    expect(says(text, `${value % 1000} points`)).toBe(value < 1000);
  });
  fc.assert(property, { ...seeded, numRuns: 300 });
});
