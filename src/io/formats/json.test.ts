import { expect, test } from "vitest";
import { readSaved } from "../../../test/support/saved-as.ts";

const clean = [{ question: "a" }, { question: "b" }];
const layouts = {
  "one a line, with blank lines": ['\n{"question":"a"}\n \n{"question":"b"}', [2, 4]],
  "an array": ['[\n  {\n    "question": "a"\n  },\n  {"question": "b"}\n]\n', [2, 5]],
  "an array on one line": ['[{"question":"a"},{"question":"b"}]', [1, 1]],
  "a `cases` key": ['{"id": "set", "cases": [{"question":"a"},\n{"question":"b"}]}', [1, 2]],
  "a `Questions` key": ['{"meta": {"v": 1},\n"Questions": [\n{"question":"a"},\n{"question":"b"}]}', [3, 4]],
  "a `data` key on one line": ['{"data": [{"question":"a"}, {"question":"b"}]}\n', [1, 1]],
  "any other single list": ['{"items": [\n{"question":"a"},\n{"question":"b"}\n]}', [2, 3]],
  "indented objects in a row": ['{\n "question": "a"\n}\n{\n "question": "b"\n}\n', [1, 4]],
  "lines in a Markdown fence": ['```json\n{"question":"a"}\n{"question":"b"}\n```', [2, 3]],
  "comments and trailing commas": ['// set\n{"question":"a",},\n# next\n{"question":"b"},\n', [2, 4]],
};

test.each(Object.entries(layouts))("entries as %s are read under any file name", async (_, [content, lines]) => {
  for (const name of ["cases.json", "cases.JSONL"]) {
    expect(await readSaved(name, content)).toMatchObject({ values: clean, lines, problems: [] });
  }
});

test("a file with no telling name is read by its content", async () => {
  for (const content of ['{"question":"a"}\n{"question":"b"}', "- question: a\n- question: b", "question\na\nb"]) {
    expect((await readSaved("cases.txt", content)).values).toEqual(clean);
  }
});

test("a lone case is not mistaken for a list of its sources", async () => {
  const only = { question: "a", sources: [{ id: "d" }], data: [{ x: 1 }] };
  expect((await readSaved("cases.jsonl", JSON.stringify(only))).values).toEqual([only]);
});

test("two lists that could each be the cases are refused", async () => {
  await expect(readSaved("cases.json", { cases: clean, data: clean })).rejects.toThrow('"cases" and "data"');
});

test.each(["27.0", "1.50", "1e3", "-0", "12345678901234567890", "0.0000001"])(
  "%s keeps its spelling",
  async (number) => {
    const { values, spelt } = await readSaved("cases.jsonl", `{"id": ${number}, "n": 2}\n{"a": {"b": [1, ${number}]}}`);
    expect(values[0].id).toBe(Number(number));
    expect(spelt).toEqual([{ id: number, n: 2 }, { a: { b: [1, number] } }]);
  },
);

test("NaN, which pandas writes for an empty cell, is null", async () => {
  expect((await readSaved("cases.jsonl", '{"question":"a","reference":NaN}')).values[0].reference).toBeNull();
});

test("what Python and people write is read, and a text that holds the same marks is left alone", async () => {
  const { spelt } = await readSaved("cases.json", '[{"id": 007, "a": [NaN, -Infinity],\u00a0"b": "NaN\t# ```"}] # end');
  expect(spelt).toEqual([{ id: "007", a: [null, "-Infinity"], b: "NaN\t# ```" }]);
});

test.each([
  '[{"a":1}',
  '[{"a":1}]]',
  '{"a":1}}',
  '[{"a":1}] /* b',
  '{"a":"\\d\t"}',
  '{"a":1 "b":2}',
  '{"a":1.}',
  "[1,,2]",
])("%s is refused on its line", (text) =>
  expect(readSaved("cases.json", text)).rejects.toThrow("cases.json:1  invalid JSON"),
);

test("every bad line is reported with its cause, and the good ones are read", async () => {
  const content = [
    '{"question":"cut',
    '{"question":"a"}',
    "{'question':'b'}",
    '{"a":1,"a":2}',
    '"text"',
    '{"a":"C:\\dir"}',
    '{"question":"b"}',
  ];
  const { values, problems } = await readSaved("cases.jsonl", content.join("\n"));
  expect(values).toEqual(clean);
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    expect.stringMatching(/^1 .*no closing quote/),
    expect.stringMatching(/^3 .*double quotes/),
    '4 the key "a" is given twice',
    expect.stringMatching(/^5 .*named fields/),
    expect.stringMatching(/^6 .*lone backslash/),
  ]);
});

test("a syntax error in an array names its line", async () => {
  await expect(readSaved("cases.json", '[\n{"a":1}\n{"a":2}\n]')).rejects.toThrow(
    'cases.json:3  invalid JSON: expected ","',
  );
});

test("__proto__ is a key like any other", async () => {
  const { values } = await readSaved("cases.json", '[{"__proto__": {"question": "a"}}]');
  expect([Object.keys(values[0]), values[0].question]).toEqual([["__proto__"], undefined]);
});

test("a case past the limit on size or nesting is refused, and a large one is read", async () => {
  const lines = (value) => `{"question":"a"}\n{"question":${value}}\n`;
  const deep = await readSaved("cases.jsonl", lines("[".repeat(50_000) + "]".repeat(50_000)));
  expect(deep.problems).toMatchObject([{ line: 2, message: expect.stringContaining("100 levels") }]);
  await expect(readSaved("cases.jsonl", lines(`"${"x".repeat(17 * 2 ** 20)}"`))).rejects.toThrow(/:2 .*16 MB/);
  await expect(readSaved("cases.json", { question: "x".repeat(17 * 2 ** 20) })).rejects.toThrow(/:1 .*16 MB/);
  const large = await readSaved("cases.jsonl", lines(JSON.stringify('é"\n'.repeat(1e6))));
  expect(large.values[1].question).toHaveLength(3e6);
});
