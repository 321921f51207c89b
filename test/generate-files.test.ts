import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { readWorkbook } from "../src/io/workbook.ts";
import { workbookBytes } from "../src/report/writers/xlsx.ts";
import { bareme, folder, rowsOf, write } from "./support/command.ts";
import { serveDrafter } from "./support/drafter.ts";

const project = (files = {}, cases = "golden.jsonl") =>
  folder({
    "suite.json": {
      cases,
      corpus: "docs",
      verify: { counts: { factual: 2, piege: 1 } },
      target: { module: "./echo.mjs" },
    },
    "echo.mjs": "export default (question) => question;",
    "docs/badge.md": 'Le badge "visiteur" porte le code 007, et il est remis pour la journée.',
    "docs/cantine.md": "= La cantine est ouverte du lundi au vendredi; elle ferme pour les fêtes.",
    ...files,
  });

const generate = (cwd, model, out, ...more) =>
  bareme(cwd, ["generate", "suite.json", ...model.flags, "--out", out, ...more]);
const verify = async (cwd, file) => (await bareme(cwd, ["verify", "suite.json", "--cases", file, "--json"])).json();

test("every format reads back as the same cases, which a run counts as unreviewed", async () => {
  const cwd = project();
  const model = await serveDrafter((draft) =>
    draft.reference.includes("007") ? { ...draft, must_include: ["007", 'badge "visiteur"'] } : draft,
  );
  const readings = [];
  for (const file of ["a.jsonl", "a.json", "a.yaml", "a.csv", "a.xlsx"]) {
    expect((await generate(cwd, model, file)).code).toBe(0);
    const run = await bareme(cwd, ["run", "suite.json", "--cases", file, "--json"]);
    expect({ file, ...run.json(), stderr: run.stderr }).toMatchObject({ file, cases: 3, unreviewed: 3 });
    expect(run.stderr).not.toContain("warning");
    readings.push(
      (await rowsOf(cwd)).map(({ id, input, category, expected }) => ({ id, input, category, ...expected })),
    );
  }
  expect(readings[0]).toContainEqual(expect.objectContaining({ must_include: ["007", 'badge "visiteur"'] }));
  expect(readings[0]).toContainEqual(expect.objectContaining({ reference: expect.stringMatching(/^= La cantine/) }));
  for (const reading of readings) expect(reading).toEqual(readings[0]);
});

const own = { id: "factual-007", question: "Quel code ?", doit_contenir: "007" };
const line = `{"id": "${own.id}", "categorie": "factual", "question": "${own.question}", "doit_contenir": ["007"], "sources": ["badge"], "taux": 27.0}`;
const yamlCase = `  - id: ${own.id} # relu\n    categorie: factual\n    question: ${own.question}\n    doit_contenir: [007]\n    sources: [badge]\n`;

test.for([
  ["a.jsonl", line, [line, '"categorie":"piege"']],
  ["a.json", `{"cases": [\n  ${line}\n], "version": 1.0}\n`, [`${line},\n`, '], "version": 1.0}']],
  [
    "a.yaml",
    `# Relu.\nquestions:\n${yamlCase}\nmeta: { version: 1.0 }\n`,
    [`# Relu.\nquestions:\n${yamlCase}`, "\nmeta: { version: 1.0 }\n"],
  ],
  [
    "a.csv",
    Buffer.from(
      `Relecture\r\nid;Catégorie;Question;doit_contenir;sources;avis\r\n${own.id};factual;Quel code ?;007;badge;"vu; très bien"\r\n`,
      "latin1",
    ),
    ["Relecture\r\nid;Catégorie;Question;doit_contenir;sources;avis;", ';007;badge;"vu; très bien";'],
  ],
])("--append to %s keeps what a reviewer wrote, and takes up its column names", async ([file, content, kept]) => {
  const cwd = project({ [file]: content });
  expect((await generate(cwd, await serveDrafter(), file, "--append")).code).toBe(0);
  const text = readFileSync(join(cwd, file), "utf8");
  for (const piece of [...kept, "factual-008"]) expect(text).toContain(piece);
  expect(text).not.toContain("must_include");
  expect(await verify(cwd, file)).toMatchObject({ valid: true, cases: 3, unreviewed: 2, problems: [] });
});

test("--append to a workbook keeps its other sheets and every cell that it had", async () => {
  const head = ["id", "categorie", "question", "doit_contenir", "sources", "reviewed", "avis"];
  const row = [own.id, "factual", own.question, "007", "badge", true, "très bien"];
  const before = await workbookBytes([
    { name: "Consignes", head: ["À lire"], rows: [["Relisez chaque ligne."]] },
    { name: "Cas", head, rows: [row, head.map(() => "")] },
  ]);
  const cwd = project({ "a.xlsx": before });
  expect((await generate(cwd, await serveDrafter(), "a.xlsx", "--append")).code).toBe(0);
  const [was, is] = [before, readFileSync(join(cwd, "a.xlsx"))].map((bytes) => unzipSync(bytes));
  const changed = Object.keys(was).filter((part) => strFromU8(was[part]) !== strFromU8(is[part]));
  expect(changed).toEqual(["xl/worksheets/sheet2.xml"]);
  const rows = (await readWorkbook(join(cwd, "a.xlsx")))[1].rows();
  expect(rows.map(({ line, cells }) => `${line} ${cells[0]}`)).toEqual([
    "1 id",
    "2 factual-007",
    "3 factual-008",
    "4 piege-001",
  ]);
  expect(rows[1].cells).toEqual(row.map(String));
  expect(await verify(cwd, "a.xlsx")).toMatchObject({ valid: true, cases: 3, unreviewed: 2 });
});

test("--append fills a template that has only a header", async () => {
  const cwd = project({ "a.csv": "Catégorie;Question;Attendu;avis\n" });
  expect((await generate(cwd, await serveDrafter(), "a.csv", "--append")).code).toBe(0);
  expect(readFileSync(join(cwd, "a.csv"), "utf8")).toMatch(/^\ufeffCatégorie;Question;Attendu;avis;id;must_include;/);
  expect(await verify(cwd, "a.csv")).toMatchObject({ valid: true, cases: 3 });
});

test("writes under the column names that the suite maps", async () => {
  const cwd = project({}, { file: "a.csv", fields: { input: "Frage" } });
  await generate(cwd, await serveDrafter(), "a.csv");
  expect(readFileSync(join(cwd, "a.csv"), "utf8")).toMatch(/^\ufeffid,category,Frage,reference,/);
  expect(await verify(cwd, "a.csv")).toMatchObject({ valid: true, cases: 3 });
});

test("a file that appears while drafting is not overwritten, and the drafts can go elsewhere", async () => {
  const cwd = project();
  const model = await serveDrafter((draft) => {
    write(cwd, { "a.jsonl": "mine" });
    return draft;
  });
  const refused = await generate(cwd, model, "a.jsonl");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("the drafts are safe") });
  expect(readFileSync(join(cwd, "a.jsonl"), "utf8")).toBe("mine");
  expect((await generate(cwd, model, "b.yaml", "--resume")).code).toBe(0);
  expect(model.requests).toHaveLength(3);
  expect(await verify(cwd, "b.yaml")).toMatchObject({ valid: true, cases: 3 });
});
