import { join } from "node:path";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import readExcel from "read-excel-file/node";
import { expect, test, vi } from "vitest";
import { folder } from "../../../test/support/command.ts";
import { hostileTexts } from "../../../test/support/hostile.ts";
import { readRecords } from "../../io/records.ts";
import { csvLines } from "./csv.ts";
import { workbookBytes } from "./xlsx.ts";

const csvOf = (grid) => [...csvLines(grid)].join("");
const sheetsOf = async (...args) => readExcel(await workbookBytes(...args));
const sheetXml = async (sheet) => strFromU8(unzipSync(await workbookBytes([sheet]))["xl/worksheets/sheet1.xml"]);

const awkward = fc.string({ unit: fc.constantFrom(..."'=+-@\",;|# \t\n\u0007aé日<&", "_x0041_"), maxLength: 8 });
const texts = [
  ...hostileTexts,
  "constructor",
  "__proto__",
  "a\ufffdb\ufdd0",
  ...fc.sample(awkward, { seed: 1, numRuns: 2000 }),
];
const grid = { head: ["id", "input", "=note"], rows: texts.map((text, index) => [index, text, "x"]) };

async function readBack(name, content) {
  const file = join(folder({ [name]: content }), name);
  const records = [];
  for await (const { values } of readRecords({ file }, { notify: vi.fn() })) records.push(values);
  return records;
}

test("CSV has a byte order mark, CRLF, bare numbers, and nothing for a missing value", () => {
  const rows = [
    [-1.5, 0, true],
    [null, undefined, NaN],
    ['say "a"', "a;b", "a\nb"],
  ];
  expect(csvOf({ head: ["a", "b", "c"], rows })).toBe(
    '\ufeffa,b,c\r\n-1.5,0,true\r\n,,\r\n"say ""a""","a;b","a\nb"\r\n',
  );
});

test("no CSV cell starts as a formula does", () => {
  const cells = parse(csvOf(grid), { bom: true }).flat();
  expect(cells).toHaveLength(3 * (texts.length + 1));
  expect(cells.filter((cell) => /^(\s*[=+\-@]|\t)/.test(cell))).toEqual([]);
});

test("CSV takes its rows one at a time", () => {
  function* rows() {
    for (let number = 1; ; number++) yield [number];
  }
  const [, first, second] = csvLines({ head: ["n"], rows: rows() });
  expect([first, second]).toEqual(["1\r\n", "2\r\n"]);
});

test("our reader gives back the text of a CSV file that we wrote", async () => {
  const expected = texts.map((text, id) => ({
    id: `${id}`,
    input: text.toWellFormed().replace("\0", "␀"),
    "=note": "x",
  }));
  expect(await readBack("sheet.csv", csvOf(grid))).toEqual(expected);
});

test("our reader gives back the text of a workbook that we wrote", async () => {
  const expected = texts.map((text, id) => ({ id: `${id}`, input: text.toWellFormed(), "=note": "x" }));
  expect(await readBack("sheet.xlsx", await workbookBytes([{ name: "Cases", ...grid }]))).toEqual(expected);
});

test("a workbook keeps numbers, booleans and text apart, past column Z too", async () => {
  const head = Array.from({ length: 30 }, (_, index) => `c${index}`);
  const row = [0, 1 / 3, -2e-9, true, "007", null, NaN, ...Array(22).fill("a"), 29];
  const [{ data }] = await sheetsOf([{ name: "A", head, rows: [row] }]);
  expect(data).toEqual([head, row.with(6, null)]);
});

test("a header is frozen and has filters, and columns fit their text up to a limit", async () => {
  const xml = await sheetXml({
    name: "A",
    head: ["a", "b", "c", "d"],
    rows: [[1, "x".repeat(20), "日".repeat(20), "x".repeat(900)]],
  });
  expect(xml).toMatch(/<pane [^>]*ySplit="1" [^>]*state="frozen".*<autoFilter ref="A1:D1"/);
  expect([...xml.matchAll(/ width="(\d+)"/g)].map(([, width]) => Number(width))).toEqual([11, 24, 44, 60]);
});

test("a word that every object has as a key is stored as it is", async () => {
  const bytes = await workbookBytes([{ name: "A", head: ["constructor"], rows: [] }]);
  expect(strFromU8(unzipSync(bytes)["xl/sharedStrings.xml"])).toContain(">constructor<");
});

test("text over Excel's limit is cut with a mark, never within a character", async () => {
  const rows = [["a".repeat(32_767)], ["a".repeat(32_768)], [`a${"😀".repeat(20_000)}`]];
  const [{ data }] = await sheetsOf([{ name: "A", head: ["text"], rows }]);
  expect(data.slice(1).flat()).toEqual([rows[0][0], `${"a".repeat(32_760)}… [cut]`, `a${"😀".repeat(16_379)}… [cut]`]);
});

test("rows that a sheet cannot hold go on in the next, under the header", async () => {
  const numbers = (length) => Array.from({ length }, (_, index) => [index]);
  const sheets = await sheetsOf(
    [
      { name: "Over", head: ["n"], rows: numbers(601) },
      { name: "Full", head: ["n"], rows: numbers(300) },
      { name: "Empty", head: ["n"], rows: [] },
    ],
    300,
  );
  expect(sheets.map(({ sheet }) => sheet)).toEqual(["Over", "Over (2)", "Over (3)", "Full", "Empty"]);
  expect(sheets.map(({ data }) => data[0])).toEqual(Array(5).fill(["n"]));
  expect(sheets.slice(0, 3).flatMap(({ data }) => data.slice(1))).toEqual(numbers(601));
});
