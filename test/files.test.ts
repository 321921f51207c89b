import { expect, test } from "vitest";
import { bareme, folder, jsonLines, rowsOf } from "./support/command.ts";
import { serveHub } from "./support/hub.ts";
import { csv, encode, pdf, xlsx, zip } from "./support/saved-as.ts";

const echo = { "echo.mjs": "export default (input) => input;" };
const suiteOf = (rest) => ({ name: "files", target: { module: "./echo.mjs" }, scorers: ["checks"], ...rest });

const table = (question, phrase) => [
  ["ID", "Question", "Doit contenir"],
  ["007", question, phrase],
];
const french = "L’œuvre vaut 27.0 €, au plus";
const japanese = "有給休暇は27.0日ですか";

test.each([
  [
    "excel.csv",
    french,
    "read as Windows-1252",
    () => encode(csv([["Jeu de test", "", ""], ...table(french, "27.0")], ";"), "windows-1252"),
  ],
  ["japan.csv", japanese, "read as Shift_JIS", () => encode(csv(table(japanese, "27.0")), "shift_jis")],
  [
    "book.xlsx",
    french,
    'the sheet "Cas"',
    () => xlsx({ Notes: [["Lisez-moi"], ["…"]], Cas: table(french, { value: 27, format: "0.0" }) }),
  ],
  [
    "list.yaml",
    french,
    "read as UTF-16LE",
    () => encode(`questions:\r\n- id: 007\r\n  question: ${french}\r\n  must_include: 27.0`, "utf-16le"),
  ],
])("the case in %s reaches the target intact, and the guess is announced", async (name, question, note, save) => {
  const cwd = folder({ ...echo, [name]: await save(), "suite.json": suiteOf({ cases: name }) });
  expect(await bareme(cwd, ["run", "suite.json"])).toMatchObject({ code: 0, stderr: expect.stringContaining(note) });
  expect(await rowsOf(cwd)).toMatchObject([{ id: "007", answer: question, scores: { contains: 1 } }]);
});

test("verify lists every bad line at once, with no stack trace", async () => {
  const cases = '{"question":"a"}\n{"question":\n{"question":"b"}\n{"question":"c","question":"d"}\n';
  const cwd = folder({ ...echo, "cases.jsonl": cases, "suite.json": suiteOf({ cases: "cases.jsonl" }) });
  const { code, all } = await bareme(cwd, ["verify", "suite.json"]);
  expect(code).toBe(2);
  expect(all).toMatch(/cases\.jsonl:2 .*invalid JSON.*cases\.jsonl:4 .*given twice/s);
  expect(all).not.toMatch(/^\s+at /m);
});

test("the built command reads PDF, Word and HTML documents, and names a scan", async () => {
  const cwd = folder({
    ...echo,
    "documents/a.pdf": pdf(["Le délai est de 45 jours"]),
    "documents/rh/b.docx": zip({ "word/document.xml": "<w:p><w:t>25 jours de congés</w:t></w:p>" }),
    "documents/rh/c.html": "<p>3&nbsp;mois d&rsquo;essai</p>",
    "documents/scan.pdf": pdf([""]),
    "cases.jsonl": jsonLines(
      Object.entries({ a: "45 jours", b: "25 jours", c: "3 mois" }).map(([source, phrase]) => {
        return { question: `${source}?`, sources: [source], must_include: [phrase] };
      }),
    ),
    "suite.json": suiteOf({ cases: "cases.jsonl", corpus: "documents" }),
  });
  const { code, all } = await bareme(cwd, ["verify", "suite.json"]);
  expect(code).toBe(0);
  expect(all).toMatch(/scan\.pdf.*no text layer/);
  expect(all).not.toMatch(/a\.pdf|b\.docx|c\.html|jours|mois/);
});

test("a sharded Hub dataset is run, its revision is recorded, and it then verifies offline", async () => {
  const hub = await serveHub({
    "README.md": "# Card",
    "data/test-00000-of-00002.jsonl": jsonLines([{ question: "first", must_include: "first" }]),
    "data/test-00001-of-00002.jsonl": jsonLines([{ question: "second", must_include: "second" }]),
  });
  const cwd = folder({ ...echo, "suite.json": suiteOf({ cases: { hub: "owner/name", split: "test" } }) });
  const env = { HF_ENDPOINT: hub.url, HF_HOME: "cache", HF_TOKEN: "hf_0123456789" };
  const run = await bareme(cwd, ["run", "suite.json", "--json"], env);
  expect(run).toMatchObject({ code: 0 });
  expect(run.stdout).toContain(hub.commit());
  expect((await rowsOf(cwd)).map(({ id, input }) => [id, input])).toEqual([
    ["1", "first"],
    ["2", "second"],
  ]);
  const asked = hub.requests.length;
  expect([(await bareme(cwd, ["verify", "suite.json"], env)).code, hub.requests.length]).toEqual([0, asked]);
});
