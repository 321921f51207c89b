import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, parseLines, write } from "./support/command.ts";
import { codeFor, invention, passagesIn, serveModel } from "./support/drafter.ts";
import { promptOf } from "./support/server.ts";

const rubrics = [
  "action_requise",
  "delai_legal",
  "documents_obligatoires",
  "impact_financier",
  "consequences_non_conformite",
];
const each = (value) => Object.fromEntries(rubrics.map((key) => [key, value]));
const story = (prompt) => ({ situation: "Un client paie en retard.", question: `Que faire ${codeFor(prompt)} ?` });
const casesIn = (cwd, file) => parseLines(readFileSync(join(cwd, file), "utf8"));

const serveLawyer = (article = () => "L441-10 du Code de commerce") =>
  serveModel((prompt) =>
    prompt.includes('"situation"') ? story(prompt) : each(`Agir, parce que l'article ${article()} le prévoit.`),
  );

test("legal drafts 400 personas over nine codes, in columns that the benchmark runs", async () => {
  const cwd = folder();
  const model = await serveLawyer();
  const drafted = await bareme(cwd, ["generate", "legal", "--count", "400", "--out", "a.jsonl", ...model.flags]);
  expect(drafted).toMatchObject({ code: 0, stdout: expect.stringContaining("the articles cited by 400 cases") });
  const cases = casesIn(cwd, "a.jsonl");
  expect(new Set(cases.map(({ region, secteur, taille }) => `${region} ${secteur} ${taille}`)).size).toBe(400);
  expect(new Set(cases.map(({ code }) => code)).size).toBe(9);
  expect(cases[0]).toMatchObject({
    ...each(expect.stringContaining("L441-10")),
    articles: "unchecked",
    reviewed: false,
  });
  expect(model.requests.map(promptOf).find((prompt) => cases[0].question.includes(codeFor(prompt)))).toContain(
    cases[0].region,
  );

  const judge = await serveModel(() => ({ scores: each(80), justifications: each("Juste.") }));
  const judged = ["--judge", "compatible:judge", "--judge-url", judge.url];
  const run = await bareme(cwd, [
    "run",
    "legal",
    "--cases",
    "a.jsonl",
    "--limit",
    "3",
    "--json",
    ...model.flags,
    ...judged,
  ]);
  expect(run.json()).toMatchObject({ status: "passed", unreviewed: 3, metrics: { legal: { mean: 80, scored: 3 } } });
});

test("the same seed gives the same personas, and --append fills the gaps in a file", async () => {
  const cwd = folder();
  const model = await serveLawyer();
  const personas = async (out, ...flags) => {
    await bareme(cwd, ["generate", "legal", "--out", out, ...model.flags, ...flags]);
    return casesIn(cwd, out).map(({ region, secteur, taille, code }) => [region, secteur, taille, code]);
  };
  const first = await personas("a.jsonl", "--count", "8", "--seed", "5");
  expect(await personas("b.jsonl", "--count", "3", "--seed", "5")).toEqual(first.slice(0, 3));
  write(cwd, { "b.jsonl": jsonLines(casesIn(cwd, "b.jsonl").slice(1)) });
  const filled = await personas("b.jsonl", "--count", "8", "--seed", "5", "--append");
  expect(filled.toSorted()).toEqual(first.toSorted());
  expect(await personas("c.jsonl", "--count", "8", "--seed", "6")).not.toEqual(first);
});

test("a ground truth may cite no article, unless there are texts to cite", async () => {
  const cwd = folder({ "codes/civil.md": "# Code civil\n\nArticle 1103\n\nLes contrats tiennent lieu de loi." });
  const model = await serveModel((prompt) => (prompt.includes('"situation"') ? story(prompt) : each("Sans objet.")));
  const draft = (...flags) => bareme(cwd, ["generate", "legal", "--count", "1", "--json", ...flags, ...model.flags]);
  const alone = await draft("--out", "a.jsonl");
  expect(alone.json()).toMatchObject({ kept: 1, unchecked: 1 });
  expect(alone.stderr).toContain("some ground truths cite no article");
  const checked = await draft("--out", "b.jsonl", "--corpus", "codes");
  expect(checked.json()).toMatchObject({ kept: 0, drops: [{ reason: "incomplete" }] });
});

test("with legal texts, only an article that they set out, in that code, is kept", async () => {
  const cwd = folder({
    "codes/commerce.md":
      "# Code de commerce\n\n## Article L. 441-10\n\nLe délai est de trente jours, sous réserve de l'article L. 441-11.",
    "codes/code-civil/article-1231-6.txt":
      "Les dommages dus à raison du retard consistent dans l'intérêt au taux légal.",
  });
  const cited = [
    "L441-11 du Code de commerce",
    "L441-10 du Code du travail",
    "L. 441-10 du Code de commerce",
    "1231-6 du Code civil",
  ];
  const model = await serveLawyer(() => cited.shift());
  const flags = ["--count", "2", "--corpus", "codes", "--out", "a.jsonl", "--concurrency", "1", "--json"];
  const { json } = await bareme(cwd, ["generate", "legal", ...flags, ...model.flags]);
  expect(json()).toMatchObject({ kept: 2, unchecked: 0, drops: [{ reason: "article", count: 2 }] });
  expect(casesIn(cwd, "a.jsonl")).toMatchObject([
    { articles: "checked", sources: ["commerce"] },
    { articles: "checked", sources: ["code-civil/article-1231-6"] },
  ]);
});

const clinic = (question) =>
  folder({
    "suite.json": {
      ...{ cases: "a.jsonl", corpus: "docs", generate: { personas: "personas.yaml" }, target: { command: ["vet"] } },
      scorers: [{ judge: { model: "llamacpp:judge" } }],
    },
    "docs/vaccines.md": "A kitten has its first vaccine at eight weeks.",
    "personas.yaml": `personas:\n  pet: [cat, dog]\n  age: [1, 12]\nquestion: "${question}"\ntruth: Answer as a vet.\n`,
  });

test("a grid for another field gives a reference, which must quote the corpus", async () => {
  const cwd = clinic("Ask about a {{ pet }} aged {{ age }}.");
  let drafts = 0;
  const model = await serveModel((prompt) => {
    if (prompt.includes('"situation"')) return story(prompt);
    const [{ source, text }] = passagesIn(prompt);
    return { evidence: [{ source, quote: drafts++ === 0 ? invention : text }], reference: "At eight weeks." };
  });
  const { json } = await bareme(cwd, [
    "generate",
    "suite.json",
    "--count",
    "4",
    "--out",
    "a.jsonl",
    "--json",
    ...model.flags,
  ]);
  expect(json()).toMatchObject({ kept: 4, drops: [{ reason: "invented", count: 1 }] });
  expect(
    casesIn(cwd, "a.jsonl")
      .map(({ pet, age }) => `${pet} ${age}`)
      .sort(),
  ).toEqual(["cat 1", "cat 12", "dog 1", "dog 12"]);
  expect((await bareme(cwd, ["verify", "suite.json", "--json"])).json()).toMatchObject({ valid: true, problems: [] });
});

test("a prompt that names an unknown attribute is refused before any call", async () => {
  const model = await serveLawyer();
  const refused = await bareme(clinic("A {{ pets }}."), ["generate", "suite.json", "--out", "a.jsonl", ...model.flags]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('did you mean "pet"?') });
  expect(model.requests).toEqual([]);
});
