import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { readSaved, xlsx, zip } from "../../../test/support/saved-as.ts";

const read = async (sheets, source) => readSaved("cases.xlsx", await xlsx(sheets), source);
const table = (question) => [
  ["id", "question"],
  ["1", question],
];

/** A workbook of one sheet, from the XML of its cells. */
const rawWorkbook = (sheet, strings = "", properties = "") =>
  zip({
    "xl/workbook.xml": `<workbook>${properties}<sheets><sheet name="A" r:id="a"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="/xl/a.xml"/>
      <Relationship Id="b" Type="x/sharedStrings" Target="b.xml"/></Relationships>`,
    "xl/a.xml": `<x:worksheet><x:row><x:c t="inlineStr"><x:is><x:t>question</x:t></x:is></x:c></x:row>${sheet}</x:worksheet>`,
    "xl/b.xml": `<sst>${strings}</sst>`,
  });

test("rows under a title keep their numbers in the sheet", async () => {
  const found = await read({ A: [["Jeu de test"], [], [null, " ID", "Question "], [], [null, "007", "a\r\nb"]] });
  expect(found).toMatchObject({ values: [{ ID: "007", Question: "a\nb" }], lines: [5], problems: [] });
});

test.each([
  [7, "000", "007"],
  [27, "0.0", "27.0"],
  [3.456, "0.0", "3.456"],
  [0.1 + 0.2, undefined, "0.3"],
  [0.07, "0%", "7%"],
  [1500, '#,##0 "days"', "1500"],
  [45_323, "dd/mm/yyyy", "2024-02-01"],
  [45_323.5, "dd/mm/yyyy hh:mm", "2024-02-01 12:00"],
  [1.5, "[h]:mm", "36:00"],
  [true, undefined, "true"],
])("%s in the format %s reads as %s", async (value, format, question) => {
  expect((await read({ A: [["question"], [{ value, format }]] })).values).toEqual([{ question }]);
});

test("a cell merged over several rows belongs to each", async () => {
  const { values } = await read({
    A: [
      ["category", "question"],
      [{ value: "piège", rowSpan: 2 }, "a"],
      [null, "b"],
      [null, "c"],
    ],
  });
  expect(values.map(({ category }) => category)).toEqual(["piège", "piège", ""]);
});

test("the sheet of cases is found behind one of instructions, and announced", async () => {
  const { values, notes } = await read({ Lisez: [["Consignes"], ["Une ligne par cas"]], Cas: table("a") });
  expect(values).toEqual([{ id: "1", question: "a" }]);
  expect(notes).toEqual([expect.stringContaining('read the sheet "Cas" and left out "Lisez"')]);
});

test("two sheets of cases need `sheet`, as a name or a position", async () => {
  const sheets = { Fréquent: table("a"), Piège: table("b") };
  await expect(read(sheets)).rejects.toThrow(/"Fréquent", "Piège".*sheet:/s);
  for (const sheet of ["piege", 2]) expect((await read(sheets, { sheet })).values[0].question).toBe("b");
  await expect(read(sheets, { sheet: "Pieges" })).rejects.toThrow('did you mean "Piège"');
  await expect(read(sheets, { sheet: 0 })).rejects.toThrow("count from 1");
});

test("rich text is joined, without the readings that Japanese Excel adds", async () => {
  const strings = "<si><r><t>東京</t></r><r><t>_x000D_\n&amp;</t></r><rPh><t>トウキョウ</t></rPh></si>";
  const { values } = await readSaved("cases.xlsx", rawWorkbook('<row><c t="s"><v>0</v></c></row>', strings));
  expect(values).toEqual([{ question: "東京\n&" }]);
});

test("a formula gives its result, and one that failed or was never computed is an error", async () => {
  const rows =
    '<row><c><f>1+1</f><v>2</v></c></row><row><c t="e"><v>#REF!</v></c></row><row><c><f>A1</f><v/></c></row>';
  const { values, problems } = await readSaved("cases.xlsx", rawWorkbook(rows));
  expect(values[0]).toEqual({ question: "2" });
  expect(problems).toMatchObject([
    { line: 3, severity: "error" },
    { line: 4, severity: "error" },
  ]);
});

test("a workbook is recognised under another name, and a file that is none is named for what it is", async () => {
  const bytes = await xlsx({ A: table("a") });
  expect((await readSaved("cases.csv", bytes)).values).toHaveLength(1);
  await expect(readSaved("cases.xlsx", bytes.subarray(0, 900))).rejects.toThrow("damaged");
  await expect(readSaved("cases.xlsx", zip({ "content.xml": "<a/>" }))).rejects.toThrow("not an xlsx workbook");
  for (const name of ["cases.xls", "cases.xlsx"]) {
    await expect(readSaved(name, Buffer.from("d0cf11e0a1b11ae1", "hex"))).rejects.toThrow("password or an old format");
  }
});

test("the size that an archive declares is refused past the limit, and never exceeded", async () => {
  const declaring = (size) => {
    const bytes = Buffer.from(rawWorkbook(`<row><c><v>${randomBytes(300_000).toString("hex")}</v></c></row>`));
    bytes.writeUInt32LE(size, bytes.lastIndexOf("xl/a.xml") - 22);
    return readSaved("cases.xlsx", bytes);
  };
  await expect(declaring(2 ** 28)).rejects.toThrow("limit of 256 MB");
  await expect(declaring(500)).rejects.toThrow("damaged");
});
