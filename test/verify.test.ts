import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inProcess as bareme, folder, jsonLines, rowsOf } from "./support/command.ts";

const documents = {
  "documents/it/vpn-2026.md": "L'accès d'un prestataire dure **90 jours**.",
  "documents/conges.md": "Chaque salarié a 25 jours de congés.",
};
const vpn = { doit_contenir: ["90 jours"], sources: ["vpn-2026"] };
const leave = { doit_contenir: ["25 jours"], sources: ["conges.md"] };
const assistant = `import { writeFileSync } from "node:fs";
export default (input) => (writeFileSync("called", ""), "90 jours");`;

/** A suite over `cases`, given by id, each with a question of its own. */
function project(cases, suite = {}, files = {}) {
  const rows = Object.entries(cases).map(([id, rest]) => ({ id, question: `Question ${id} ?`, ...rest }));
  return folder({
    "suite.json": { name: "s", cases: "cases.jsonl", target: { module: "./a.mjs" }, scorers: ["checks"], ...suite },
    "cases.jsonl": jsonLines(rows),
    "a.mjs": assistant,
    ...documents,
    ...files,
  });
}

async function verify(...parts) {
  const { code, json } = await bareme(project(...parts), ["verify", "suite.json", "--json"]);
  const said = (severity) =>
    json()
      .problems.filter((problem) => problem.severity === severity)
      .map(({ line, id, message, fix }) => [line, id, message, "→", fix].filter(Boolean).join(" "));
  return { code, result: json(), errors: said("error"), warnings: said("warning") };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const judge = { judge: { model: { id: "compatible:j", baseUrl: "http://127.0.0.1:9/v1" } } };

describe("verify", () => {
  test("accepts every honest way to write a case that no document answers", async () => {
    const { code, errors, warnings, result } = await verify(
      {
        a: { ...vpn, categorie: "frequent", attendu: "Non, 90 jours.", checks: ["contient", "citation"] },
        b: { ...leave, categorie: "Fréquent", reviewed: false },
        c: { categorie: "sans-reponse", sources: [], checks: ["refus"] },
        d: { categorie: "Piège", interdit: ["salaire"], checks: ["interdit"] },
        e: { categorie: "Hors périmètre", critere: "Renvoie vers le support.", checks: [] },
        f: { categorie: "hors-perimetre", doit_contenir: ["support"], checks: ["refus", "contient"] },
      },
      {
        corpus: "documents",
        scorers: ["checks", judge],
        verify: { counts: { frequent: 2, "sans-reponse": 1, piege: 1, "hors-perimetre": 2 } },
      },
    );
    expect({ code, errors, warnings }).toEqual({ code: 0, errors: [], warnings: [] });
    expect(result).toMatchObject({ cases: 6, documents: 2, unreviewed: 1, categories: { frequent: 2, Piège: 1 } });
  });

  test("lists every fault at once, one error each, with its line, id and fix", async () => {
    const { code, errors } = await verify(
      {
        a: vpn,
        b: { ...leave, id: "a" },
        c: { ...vpn, sources: ["vpn-2025"] },
        d: { ...vpn, doit_contenir: ["25 jours"] },
        e: { doit_contenir: ["90 jours"] },
        f: { ...vpn, checks: ["contiens"] },
        g: { checks: ["citation"] },
        h: { sources: ["conges"], checks: [] },
        i: { expect_refusal: true, sources: ["conges"] },
        j: { expect_refusal: true, must_include: ["non"] },
        k: { ...vpn, interdit: ["90 JOURS"] },
        l: { sources: ["conges"], doit_contennir: ["25 jours"] },
        m: { ...vpn, question: " " },
      },
      { corpus: "documents" },
    );
    expect(code).toBe(2);
    expect(errors.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))).toEqual(
      matching(
        /^2 a duplicate id: line 1/,
        /^3 c expects source "vpn-2025".*did you mean "vpn-2026"/,
        /^4 d requires "25 jours", which is in none of its sources.*conges\.md/,
        /^5 e is answerable but names no source/,
        /^6 f .*unknown check "contiens".*did you mean "contient"/,
        /^7 g asks for the citation check but has no sources/,
        /^8 h no scorer applies/,
        /^9 i expects a refusal, yet has sources/,
        /^10 j expects a refusal, yet has required phrases/,
        /^11 k "90 jours" is required, and holds "90 JOURS", which is forbidden/,
        /^12 l "doit_contennir".*did you mean "doit_contenir"/,
        /^13 m the question is empty/,
      ),
    );
  });

  test("warns, and still passes, about what is only likely to be a mistake", async () => {
    const { code, warnings } = await verify(
      {
        a: vpn,
        b: { ...vpn, question: "question a ? " },
        c: { ...vpn, attendu: "12 mois.", interdit: ["12 mois"] },
        d: { ...vpn, interdit: ["12 mois"], checks: ["contient"] },
        e: { ...vpn, checks: ["contient", "interdit"] },
      },
      { corpus: "documents" },
    );
    expect(code).toBe(0);
    expect(warnings).toHaveLength(6);
    expect(warnings).toEqual(
      expect.arrayContaining(
        matching(
          /^2 b asks the same question as line 1/,
          /^3 c the reference lacks the required phrase "90 jours"/,
          /^3 c the reference holds the forbidden phrase "12 mois"/,
          /^4 d has must_not_include, but its checks leave out forbidden/,
          /^5 e asks for the forbidden check but must_not_include is empty/,
          /^1 document is the source of no case: conges\.md/,
        ),
      ),
    );
  });

  test("leaves sources alone without a corpus, and phrases when told to", async () => {
    const cases = { a: { doit_contenir: ["x"], sources: ["vpn-2026", "conges"] } };
    const unsourced = { b: { doit_contenir: ["x"] }, c: { doit_contenir: ["x"], sources: ["absent"] } };
    expect((await verify({ ...cases, ...unsourced })).code).toBe(0);
    expect((await verify(cases, { corpus: "documents", verify: { phrasesInSources: false } })).code).toBe(0);
  });

  test("compares the categories with the declared counts", async () => {
    const categories = ["frequent", "frequent", "limite", "limte", "limite"];
    const cases = Object.fromEntries(categories.map((categorie, index) => [`c${index}`, { ...vpn, categorie }]));
    const { errors } = await verify(cases, { verify: { counts: { frequent: 1, limite: 3, piege: 4 } } });
    expect(errors.sort()).toEqual(
      matching(
        /^4 c3 category "limte" is not in verify.counts.*did you mean "limite"/,
        /"frequent" has 2 cases.*expects 1 → remove 1 case/,
        /"piege" has 0 cases.*expects 4 → add 4 cases/,
      ),
    );
  });

  test("points out two categories that are likely one", async () => {
    const categories = ["piege", "Pièges", "niveau-1", "niveau-12", "type-a", "type-b"];
    const cases = Object.fromEntries(categories.map((categorie, index) => [`c${index}`, { ...vpn, categorie }]));
    expect((await verify(cases)).warnings).toEqual(matching(/"piege" and "Pièges" are counted as two/));
  });

  test("reports once, with a count, an objection that thousands of cases share", async () => {
    const cases = Object.fromEntries(
      Array.from({ length: 3000 }, (_, index) => [`c${index}`, { ...vpn, critere: "Juste." }]),
    );
    const { errors, warnings } = await verify(
      cases,
      { scorers: [{ judge: { ...judge.judge, prompt: "judge.txt" } }] },
      { "judge.txt": "{{ answer }} {{ persona }}" },
    );
    expect(errors).toEqual(matching(/^1 c0 .*persona.*2999 more cases/s));
    expect(warnings).toEqual(
      matching(/no scorer applies the contains check.*2999 more cases/, /criterion, which no scorer reads/),
    );
  });

  test.each([
    ["a corpus that is not there", {}, { corpus: "absent" }, /absent|folder|exist/],
    [
      "a line that is not JSON",
      { "cases.jsonl": `${jsonLines([{ input: "q", category: "x", ...vpn }])}{"input": ?}` },
      {},
      /^2 /,
    ],
    [
      "a misspelt column",
      { "c.csv": "question,catgory,interdit,sources\na,x,b,conges\nc,x,d,vpn-2026" },
      { cases: "c.csv" },
      /"catgory"/,
    ],
    ["a file without cases", { "cases.jsonl": "" }, {}, /no cases|empty/],
    ["an absent mapped column", {}, { cases: { file: "cases.jsonl", fields: { must_include: "Muss" } } }, /no "Muss"/],
  ])("%s brings no other problem with it", async (_, files, suite, expected) => {
    const { errors, warnings } = await verify(
      { a: { ...vpn, category: "x" }, b: { ...leave, category: "x" } },
      { corpus: "documents", verify: { counts: { x: 2 } }, ...suite },
      files,
    );
    expect([...errors, ...warnings]).toEqual(matching(expected));
  });
});

describe("run", () => {
  test("makes no call when the set is broken", async () => {
    const cwd = project({ a: vpn, b: { ...vpn, id: "a" } });
    const { code, stderr } = await bareme(cwd, ["run", "suite.json"]);
    expect(code).toBe(2);
    expect(stderr).toMatch(/cases\.jsonl:2 +a +error: duplicate id/);
    expect(existsSync(join(cwd, "called"))).toBe(false);
  });

  test("scores a table whose columns have the user's own names", async () => {
    const cwd = project(
      {},
      { cases: { file: "fälle.csv", fields: { input: "Frage", must_include: "Muss" }, keep: ["source"] } },
      { "fälle.csv": "Frage;Muss;source\nWie lange?;90 | jours;wiki\nWie viel?;3,5;wiki\n" },
    );
    expect((await bareme(cwd, ["run", "suite.json"])).code).toBe(0);
    expect(await rowsOf(cwd)).toMatchObject([
      { id: "1", input: "Wie lange?", scores: { contains: 1 } },
      { id: "2", input: "Wie viel?", scores: { contains: 0 } },
    ]);
  });
});

test("a list of cases mixes paths, sources and cases written in place, in their order", async () => {
  const cwd = folder({
    "suite.yaml": `cases:
  - a.jsonl
  - { id: 007, input: B, must_include: [27.0] }
  - { file: c.csv, fields: { input: Frage } }
target: { module: ./a.mjs }
`,
    "a.jsonl": jsonLines([{ id: "a", input: "A", must_include: ["90"] }]),
    "c.csv": "id,Frage,must_include\nc,C,jours\n",
    "a.mjs": assistant,
  });
  expect((await bareme(cwd, ["run", "suite.yaml"])).code).toBe(0);
  expect((await rowsOf(cwd)).map(({ id, scores }) => `${id} ${scores.pass}`)).toEqual(["a 1", "007 0", "c 1"]);
});

test("a set is checked against its corpus before there is a target, though it cannot be run", async () => {
  const cwd = folder({
    "suite.json": { cases: "cases.jsonl", corpus: "documents" },
    "documents/leave.md": "Staff get 25 days.",
    "cases.jsonl": jsonLines([{ question: "How many days?", must_include: ["25 days"], sources: ["leave"] }]),
  });
  const { code, json } = await bareme(cwd, ["verify", "suite.json", "--json"]);
  expect([code, json().problems]).toMatchObject([0, [{ severity: "warning", message: "has no target" }]]);
  expect((await bareme(cwd, ["run", "suite.json"])).code).toBe(2);
});
