import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { folder, jsonLines } from "../../test/support/command.ts";
import { csv, encode, readFileRecords, xlsx } from "../../test/support/saved-as.ts";
import { InvalidInput } from "../core/errors.ts";
import { readEnvFile } from "./env.ts";
import { parseJson } from "./json.ts";

const settings = { seed: 20_270_104, numRuns: 150 };
const from = (pieces, options) => fc.array(fc.constantFrom(...pieces), options).map((chosen) => chosen.join(""));
const marks = [",", ";", "\t", "|", '"', "'", "\n", " ", "\\", "#", ": ", "007", "27.0", "{", "]", "<b>", "&"];
const french = ["congés ", "l’été ", "à 3,5 € ", "œuvre ", "Élève ", "ça va ", "« délai » "];
const japanese = ["有給休暇は", "東京", "ですか。", "アイデア", "表示する"];

/** Rows of an id and two texts. */
const rowsOf = (words) => {
  const text = fc.tuple(fc.constantFrom(...words), from([...words, ...marks])).map((parts) => parts.join(""));
  return fc.array(fc.tuple(from(["0", "7"], { minLength: 1 }), text, text), { minLength: 1, maxLength: 6 });
};
const header = ["id", "question", "attendu"];
const recordsOf = (rows) => rows.map(([id, question, attendu]) => ({ id, question, attendu }));

function saver() {
  const here = folder();
  return (name, content) => {
    writeFileSync(join(here, name), content);
    return join(here, name);
  };
}

describe("what is written reads back the same", () => {
  const forms = {
    "commas.csv": (rows) => csv([header, ...rows], ",", "\n"),
    "semicolons.csv": (rows) => csv([["Jeu de test", "", ""], [], header, ...rows], ";", "\n"),
    "declared.csv": (rows) => `sep=|\n${csv([header, ...rows], "|", "\n")}`,
    "tabs.txt": (rows) => csv([header, ...rows], "\t", "\n"),
    "lines.json": (rows) => jsonLines(recordsOf(rows)),
    "array.jsonl": (rows) => JSON.stringify({ data: recordsOf(rows) }, null, 2),
    "cases.yaml": (rows) => stringify(recordsOf(rows)),
  };

  test.each([
    ["utf-8", "", [...french, ...japanese, "😀"]],
    ["utf-8", "\ufeff", [...french, ...japanese]],
    ["utf-16le", "\ufeff", [...french, ...japanese, "😀"]],
    ["utf-16be", "", french],
    ["windows-1252", "", french],
    ["shift_jis", "", japanese],
  ])("in %s %j, in every layout and with every line end", async (encoding, mark, words) => {
    const save = saver();
    const [form, lineEnd] = [fc.constantFrom(...Object.keys(forms)), fc.constantFrom("\n", "\r\n", "\r")];
    const property = fc.asyncProperty(rowsOf(words), form, lineEnd, async (rows, name, end) => {
      const file = save(name, encode(mark + forms[name](rows).replaceAll("\n", end), encoding));
      // A few repeated words are too little to detect an encoding from.
      const source = encoding === "utf-8" || mark ? {} : { encoding };
      expect(await readFileRecords(file, source)).toMatchObject({ values: recordsOf(rows), problems: [] });
    });
    await fc.assert(property, settings);
  });

  test("in a workbook", async () => {
    const save = saver();
    const property = fc.asyncProperty(rowsOf([...french, ...japanese]), async (rows) => {
      const file = save("cases.xlsx", await xlsx({ Cas: [header, ...rows] }));
      expect((await readFileRecords(file)).values).toEqual(recordsOf(rows));
    });
    await fc.assert(property, { ...settings, numRuns: 30 });
  });
});

describe("our parsers agree with the reference ones", () => {
  test("on any JSON", () => {
    const property = fc.property(fc.json({ stringUnit: "binary" }), (text) => {
      expect(parseJson(text, "a.json").map(({ value }) => value)).toEqual([JSON.parse(text)]);
    });
    fc.assert(property, settings);
  });

  test("on the cells of any regular CSV", async () => {
    const save = saver();
    const cell = fc.string({ unit: fc.constantFrom("a", ",", '"', "\n", " ", ";") });
    const property = fc.asyncProperty(fc.array(fc.tuple(fc.constant("1"), cell, cell)), async (rows) => {
      const text = csv([header, ...rows]);
      expect((await readFileRecords(save("a.csv", text))).values).toEqual(parseCsv(text, { columns: true }));
    });
    await fc.assert(property, settings);
  });
});

describe("any input is read, or refused with our own error", () => {
  const syntax = [
    ...marks,
    "question",
    "sep=",
    "\r",
    "\0",
    "[",
    "}",
    '"a":',
    "- ",
    "&a ",
    "*a",
    "<<: ",
    "? ",
    "!",
    "---",
    "=",
    "${",
    "é",
  ];
  const noise = fc.oneof(from(syntax, { maxLength: 40, size: "max" }), fc.uint8Array({ maxLength: 40 }));
  const settles = (reading) => reading.catch((error) => expect(error).toBeInstanceOf(InvalidInput));

  test.each(["csv", "jsonl", "yaml", "txt", "xlsx", "parquet", "env"])("as %s", async (extension) => {
    const save = saver();
    const read = extension === "env" ? (file) => readEnvFile(file, { notify: String }) : readFileRecords;
    const property = fc.asyncProperty(
      noise,
      async (content) => void (await settles(read(save(`a.${extension}`, content)))),
    );
    await fc.assert(property, settings);
  });

  test("as a workbook with a damaged byte", async () => {
    const [save, whole] = [saver(), await xlsx({ Cas: [header, ["1", "a", "b"]] })];
    const property = fc.asyncProperty(fc.nat(whole.length - 1), fc.nat(255), async (at, byte) => {
      await settles(readFileRecords(save("a.xlsx", whole.with(at, byte))));
    });
    await fc.assert(property, settings);
  });

  // A parser that takes quadratic time would need hours for these.
  test.each([" ", '"', "1", ",", "\\", "#", "/*", "${a:-", "\r"])("as half a million times %j", async (piece) => {
    const save = saver();
    const run = piece.repeat(500_000);
    for (const [name, start] of [
      ["a.csv", "id,question\n1,"],
      ["a.txt", ""],
      ["a.jsonl", '{"a":1}\n{"a":'],
    ]) {
      await settles(readFileRecords(save(name, `${start}${run}x`)));
    }
    for (const start of ["", "A=", 'A="'])
      await settles(readEnvFile(save(".env", `${start}${run}x`), { notify: String }));
  });
});
