import fc from "fast-check";
import { expect, test } from "vitest";
import { languageOf } from "../../text/language.ts";
import { SearchableCorpus } from "./corpus.ts";
import { KnownCases } from "./duplicates.ts";
import { combinations } from "./from-personas/grid.ts";
import { scaled, sumOf } from "./quotas.ts";

const seeded = { seed: 1, numRuns: 100 };

test("scaled counts make the total, each within one of its share", () => {
  const shares = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1, maxLength: 8 });
  const property = fc.property(shares, fc.nat(500), (numbers, total) => {
    const counts = { ...numbers };
    const result = scaled(counts, total);
    expect(sumOf(result)).toBe(total);
    for (const [name, count] of Object.entries(counts)) {
      expect(Math.abs(result[name] - (count * total) / sumOf(counts))).toBeLessThan(1);
    }
  });
  fc.assert(property, seeded);
});

test("a grid gives every combination once before any twice, and its first few share the values out", () => {
  const grid = { a: ["1", "2", "3", "4"], b: ["x", "y", "z", "w"], c: ["p", "q"] };
  const property = fc.property(fc.nat(), (seed) => {
    const dealt = combinations(grid, 64, seed);
    for (const lap of [dealt.slice(0, 32), dealt.slice(32)])
      expect(new Set(lap.map((one) => JSON.stringify(one))).size).toBe(32);
    expect(new Set(dealt.slice(0, 4).map(({ a }) => a)).size).toBe(4);
  });
  fc.assert(property, seeded);
});

test("passages are bounded and lose no text, with or without spaces and line ends", () => {
  const runs = fc.array(fc.tuple(fc.constantFrom("mot ", "Fin. ", "語", "。", "\n", "😀", "\u2028"), fc.nat(1500)));
  const property = fc.property(runs, (pieces) => {
    const text = `a${pieces.map(([piece, times]) => piece.repeat(times)).join("")}`;
    const passages = new SearchableCorpus([{ path: "a.md", text }])
      .document("a")
      .passages.map((passage) => passage.text);
    expect(passages.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    for (const passage of passages) expect([...passage].length).toBeLessThan(3300);
  });
  fc.assert(property, { ...seeded, numRuns: 30 });
});

test("two files of one stem keep their endings", () => {
  const { documents } = new SearchableCorpus(["a.md", "a.pdf", "b.md", "v1.2"].map((path) => ({ path, text: "text" })));
  expect(documents.map(({ id }) => id)).toEqual(["a.md", "a.pdf", "b", "v1.2"]);
});

test.for([
  ["Quel est le délai de clôture ?", "fr"],
  ["What is the « délai de clôture » of a plan?", "en"],
  ["VPNの申請はいつまでに必要ですか", "ja"],
  ["Wie lange ist das Passwort gültig?", "de"],
  ["PR-QA-009 V4", undefined],
])("the language of %s is %s", ([text, language]) => expect(languageOf(text)).toBe(language));

test.for([
  ["Quel est donc le délai pour un écart majeur ?", "45 jours", "qualite", true],
  ["Sous quel délai clôturer un écart majeur ?", "45 Jours", "qualite.md", true],
  ["Quel est le délai pour clôturer un écart mineur ?", "90 jours", "qualite", false],
  ["Quel est le délai pour payer un fournisseur ?", "45 jours", "achats", false],
  ["quel est le delai pour cloturer un ecart majeur", "Direction", "achats", true],
])("%s, requiring %s of %s, is a repeat: %s", ([input, phrase, source, repeats]) => {
  const known = new KnownCases();
  const first = "Quel est le délai pour clôturer un écart majeur ?";
  known.add({ input: first, must_include: ["45 jours"], sources: ["qualite"] });
  expect(known.repeatOf({ input, must_include: [phrase], sources: [source] }) !== undefined).toBe(repeats);
});

test("questions that differ by a figure are two, and by a word one", () => {
  const asking = (staff, verb) => ({
    input: `Mon entreprise compte ${staff} salariés depuis un an : ${verb} mettre en place un règlement intérieur et le déposer au greffe ?`,
    must_include: [],
    sources: [],
  });
  const known = new KnownCases();
  known.add(asking(49, "dois-je"));
  expect(known.repeatOf(asking(50, "dois-je"))).toBeUndefined();
  expect(known.repeatOf(asking(49, "dois-je donc"))).toMatchObject({ reason: "repeat" });
});
