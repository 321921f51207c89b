import { expect, test } from "vitest";
import { encode, readSaved } from "../../../test/support/saved-as.ts";

const read = (content, source, options) => readSaved("cases.csv", content, source, options);
const clean = [
  { id: "007", question: "Combien, au juste ?" },
  { id: "008", question: "Deux\nlignes" },
];

test.each(
  Object.entries({
    commas: 'id,question\n007,"Combien, au juste ?"\n008,"Deux\nlignes"',
    semicolons: 'id;question\r\n007;Combien, au juste ?\r\n008;"Deux\r\nlignes"\r\n',
    tabs: 'id\tquestion\r007\tCombien, au juste ?\r008\t"Deux\rlignes"\r',
    "a sep= line": 'sep=^\nid^question\n007^Combien, au juste ?\n008^"Deux\nlignes"\n',
    "title rows": 'Jeu de test, RH;\nQuestion;\n\nid;question\n007;Combien, au juste ?\n008;"Deux\nlignes"\n',
    "empty rows and columns": ';;;\n;id;;question\n;007;;Combien, au juste ?\n;;;\n \n;008;;"Deux\nlignes"\n;;;\n',
    "spaces around names and cells": ' id , question\u00a0\n007, "Combien, au juste ?"\n008, "Deux\nlignes" \n',
    "a delimiter after each row": 'id;question\n007;Combien, au juste ?;\n008;"Deux\nlignes";\n',
    "comments, rules and a second header":
      'id;question\n---;---\n007;Combien, au juste ?\n# more\nid;question\n008;"Deux\nlignes"',
    "Excel's Unicode text": encode(
      '\ufeffid\tquestion\r\n007\tCombien, au juste ?\r\n008\t"Deux\nlignes"\r\n',
      "utf-16le",
    ),
  }),
)("a table with %s gives the same rows", async (_, content) => {
  expect(await read(content)).toMatchObject({ values: clean, problems: [] });
});

test("each row has the line on which it starts, and rows left out above the header are announced", async () => {
  const { lines, notes } = await read('sep=,\nTitle\n\nid,question\n1,"a\nb\nc"\n\n2,d\n');
  expect(lines).toEqual([5, 9]);
  expect(notes).toEqual([expect.stringContaining("the header is on line 4")]);
});

test("a single column keeps its commas and semicolons", async () => {
  const { values } = await read("question\nOui, non\nNon, oui; peut-être\n");
  expect(values).toEqual([{ question: "Oui, non" }, { question: "Non, oui; peut-être" }]);
});

test("without a known name, the delimiter is the one that makes the rows regular", async () => {
  expect((await read("Notes\nnom;note\nA, B;3,5\nC;4\n")).values).toEqual([
    { nom: "A, B", note: "3,5" },
    { nom: "C", note: "4" },
  ]);
});

test("quotes that people type stay in the text", async () => {
  const { values } = await read('id,question\n1,A 5" disk?\n2,"Hello" means what?\n');
  expect(values.map(({ question }) => question)).toEqual(['A 5" disk?', '"Hello" means what?']);
});

test.each([
  ['1,"never closed\n2,b\n', "never closed"],
  ['1,"not closed\n2,"b"\n', "not closed where its cell ends"],
  ['1,"say \\"hi\\""\n', "which CSV does not know"],
  ["1,Hello, world\n", "3 cells, and the header 2"],
  ["1,#NOM?\n", "spreadsheet error #NOM?"],
])("the row %j is an error on its own line", async (rows, message) => {
  const { problems } = await read(`id,question\n0,fine\n${rows}`);
  expect(problems).toMatchObject([{ severity: "error", line: 3, message: expect.stringContaining(message) }]);
});

test("reading goes on after a bad row only for a caller that collects problems", async () => {
  const content = "id,question\n1,a,b\n2,c\n3,d,e\n";
  expect(await read(content)).toMatchObject({ lines: [3], problems: [{ line: 2 }, { line: 4 }] });
  await expect(read(content, {}, { onProblem: undefined })).rejects.toThrow("cases.csv:2");
});

test("a short row and a value under no name are kept, with a warning", async () => {
  const { values, problems } = await read("id,,question\n1,x,a\n2,y\n");
  expect(values).toEqual([
    { id: "1", "column 2": "x", question: "a" },
    { id: "2", "column 2": "y", question: "" },
  ]);
  expect(problems).toMatchObject([
    { severity: "warning", line: 2 },
    { severity: "warning", line: 3 },
  ]);
});

test("a repeated column loses nothing, and is an error when it is a known field", async () => {
  const { values, problems } = await read("question,note,note,question\na,b,c,d\n");
  expect(Object.values(values[0])).toEqual(["a", "b", "c", "d"]);
  expect(problems.map(({ severity }) => severity)).toEqual(["warning", "error"]);
});

test("the apostrophe that keeps a spreadsheet from computing a cell is removed, and no other", async () => {
  expect((await read("question\n'=1+1\n'Tis so\n")).values).toEqual([{ question: "=1+1" }, { question: "'Tis so" }]);
});

test("a text that an export wrapped in a formula is read as the spreadsheet shows it", async () => {
  const { values } = await read('id,question\n="007",=A1\n"=""008""",b\n');
  expect(values).toEqual([
    { id: "007", question: "=A1" },
    { id: "008", question: "b" },
  ]);
});

test("`delimiter` overrides the guess", async () => {
  expect((await read("a,b:c\n1,2:3\n", { delimiter: ":" })).values).toEqual([{ "a,b": "1,2", c: "3" }]);
});

test("an empty file, or a header alone, has no rows", async () => {
  for (const content of ["", "\n\n", "id,question\n"]) expect((await read(content)).values).toEqual([]);
});

test("a cell or a header past its limit is refused", async () => {
  await expect(read(`question\n"${`${"x".repeat(999)}\n`.repeat(17_000)}`)).rejects.toThrow(/:2 .*limit of 16 MB/);
  await expect(read(`question${",x".repeat(1000)}\n`)).rejects.toThrow("limit of 1,000 columns");
});
