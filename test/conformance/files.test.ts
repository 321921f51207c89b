import { readdirSync, readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { dataPath, describeData } from "../support/data.ts";
import { canHold, csv, encode, readFileRecords, readSaved, xlsx } from "../support/saved-as.ts";

describeData("csv-spectrum", "csv-spectrum", () => {
  test("each of the 11 files gives its expected rows, with line ends within cells as line feeds", async () => {
    const names = readdirSync(dataPath("csv-spectrum/csvs"));
    expect(names).toHaveLength(11);
    for (const name of names) {
      const json = readFileSync(dataPath("csv-spectrum/json", name.replace(".csv", ".json")), "utf8");
      const { values, problems } = await readFileRecords(dataPath("csv-spectrum/csvs", name));
      expect({ name, values, problems }).toEqual({
        name,
        values: JSON.parse(json.replaceAll("\\r\\n", "\\n")),
        problems: [],
      });
    }
  });
});

describeData("elyza", "ELYZA-tasks-100 as people save it", () => {
  const original = () => parse(readFileSync(dataPath("elyza/test.csv"), "utf8").replaceAll("\r\n", "\n"));
  const recordsOf = ([, ...rows]) => rows.map(([input, output, eval_aspect]) => ({ input, output, eval_aspect }));

  test.each([
    ["published", "a.csv", () => readFileSync(dataPath("elyza/test.csv"))],
    ["UTF-16", "a.csv", (rows) => encode(`\ufeff${csv(rows, "\t")}`, "utf-16le")],
    ["UTF-16 without a byte-order mark", "a.csv", (rows) => encode(csv(rows), "utf-16be")],
    ["semicolons", "a.csv", (rows) => csv(rows, ";")],
    ["xlsx", "a.xlsx", (rows) => xlsx({ tasks: rows })],
  ])("as %s, it gives the same 100 rows", async (_, name, save) => {
    const { values, problems } = await readSaved(name, await save(original()));
    expect(values).toHaveLength(100);
    expect({ values, problems }).toEqual({ values: recordsOf(original()), problems: [] });
  });

  test("as Shift_JIS, it gives the rows that it can hold, together or each alone", async () => {
    const [header, ...rows] = original().filter((row) => canHold(row.join(), "shift_jis"));
    expect(rows.length).toBeGreaterThan(80);
    for (const table of [[header, ...rows], ...rows.map((row) => [header, row])]) {
      const { values, notes } = await readSaved("a.csv", encode(csv(table), "shift_jis"));
      expect({ values, notes }).toEqual({ values: recordsOf(table), notes: [expect.stringContaining("Shift_JIS")] });
    }
  });
});

describeData("parquet", "Apache's Parquet test files", () => {
  const read = async (name) => (await readFileRecords(dataPath("parquet", name))).values;

  test("all 12 are read into plain JSON", async () => {
    const names = readdirSync(dataPath("parquet")).filter((name) => name.endsWith(".parquet"));
    expect(names).toHaveLength(12);
    for (const name of names) {
      const rows = await read(name);
      expect(rows.length).toBeGreaterThan(0);
      expect(JSON.parse(JSON.stringify(rows))).toEqual(rows);
    }
  });

  test("the one with an expected CSV matches it", async () => {
    const [, ...expected] = parse(readFileSync(dataPath("parquet/delta_encoding_optional_column_expect.csv")));
    const rows = await read("delta_encoding_optional_column.parquet");
    expect(rows.map((row) => Object.values(row).map((value) => `${value ?? ""}`))).toEqual(expected);
  });

  test("lists stay lists", async () => {
    expect((await read("list_columns.parquet"))[0]).toEqual({
      int64_list: [1, 2, 3],
      utf8_list: ["abc", "efg", "hij"],
    });
  });

  test("a file cut short is refused", async () => {
    const half = readFileSync(dataPath("parquet/alltypes_plain.parquet")).subarray(0, 900);
    await expect(readSaved("a.parquet", half)).rejects.toThrow("cannot be read as Parquet");
  });
});
