import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { folder, jsonLines } from "../../test/support/command.ts";
import { readCases } from "./read.ts";

async function read(files, sources = Object.keys(files)) {
  const home = folder(files);
  const [cases, problems] = [[], []];
  const context = {
    resolve: (path) => join(home, path),
    notify: () => undefined,
    onProblem: (problem) => problems.push(problem),
  };
  for await (const placed of readCases(sources, context)) if (!placed.unread) cases.push(placed.case);
  return { cases, problems, said: problems.map(({ message, fix }) => `${message} / ${fix}`) };
}

const readRows = (rows, options = {}) => read({ "c.jsonl": jsonLines(rows) }, [{ file: "c.jsonl", ...options }]);
const csv = (rows) => rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(";")).join("\r\n");

describe("fields", () => {
  test("the same cases give the same JSON from JSON Lines, YAML and a French table", async () => {
    const { cases, problems } = await read({
      "c.jsonl":
        '{"zone":"B","lang":"fr","checks":["refus","contient"],"question":"Taux ?","doit_contenir":[27.0,"3,5 %"],"id":"007","sources":"paie","critere":"","interdit":[],"categorie":"Piège"}',
      "c.yaml": `questions:
  - id: 007
    category: piege
    lang: fr
    zone: B
    note:
    input: Taux ?
    must_include: [27.0, "3,5 %"]
    expect_sources: [paie]
    expect_refusal: oui
    checks: [contains, refusal]`,
      "c.csv": csv([
        ["ID", " Catégorie ", "Question", "Doit contenir", "Interdit", "Sources", "Checks", "zone", "lang", "note"],
        ["007", "PIEGE ", "Taux ?", "27.0 | 3,5 %", "", "paie", "Contient, Refus", "B", "fr", ""],
      ]),
    });
    const expected =
      '{"id":"007","input":"Taux ?","category":"Piège","must_include":["27.0","3,5 %"],"must_not_include":[],"sources":["paie"],"expect_refusal":true,"checks":["contains","refusal"],"fields":{"lang":"fr","zone":"B"}}';
    expect(problems).toEqual([]);
    expect(cases.map((testCase) => JSON.stringify(testCase))).toEqual([expected, expected, expected]);
  });

  test("a phrase past its limit is refused", async () => {
    const { cases, said } = await readRows([5000, 5001].map((size) => ({ input: "q", interdit: "a".repeat(size) })));
    expect(cases).toHaveLength(1);
    expect(said).toEqual([expect.stringContaining('"interdit" has a phrase over the limit of 5,000 characters')]);
  });

  test("a column that may be blank gives empty text, with one warning", async () => {
    const rows = ["a", "b"].map((input) => ({ input, delai: " ", note: "" }));
    const { cases, problems } = await readRows(rows, { mayBeBlank: ["Délai", "absent"] });
    expect(cases.map(({ fields }) => fields)).toEqual([{ delai: "" }, { delai: "" }]);
    expect(problems).toMatchObject([{ severity: "warning", message: expect.stringContaining('"delai" is blank') }]);
  });

  test("a dash in a table means none, and a question of invisible characters is empty", async () => {
    const { cases, said } = await read({ "c.csv": "question;interdit;expect_refusal;attendu\nq;-;–;—\n\u200b;a;;\n" });
    expect(cases).toEqual([{ id: "1", input: "q", must_include: [], must_not_include: [], sources: [], fields: {} }]);
    expect(said).toEqual([expect.stringContaining("the question is empty")]);
  });

  test("any cases read back the same from a table as from JSON Lines", async () => {
    const phrase = fc.stringMatching(/^[a-zé日][a-zé0-9日 '"%.]{0,10}[a-z0-9]$/);
    const row = fc.record({
      id: fc.stringMatching(/^\d{1,3}$/),
      question: phrase,
      interdit: fc.array(phrase),
      no: fc.boolean(),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(row, { minLength: 1 }), fc.constantFrom(" | ", ";", "\n"), async (rows, joint) => {
        const table = rows.map(({ id, question, interdit, no }) => [
          id,
          question,
          interdit.join(joint),
          no ? "VRAI" : "FAUX",
        ]);
        const fromTable = await read({ "c.csv": csv([["Id", "Question", "Interdit", "Expect refusal"], ...table]) });
        const fromLines = await readRows(rows.map(({ no, ...rest }) => ({ ...rest, expect_refusal: no })));
        expect(fromTable.cases).toHaveLength(rows.length);
        expect(JSON.stringify(fromTable.cases)).toBe(JSON.stringify(fromLines.cases));
      }),
      { seed: 8, numRuns: 25 },
    );
  });

  test("default ids number the rows across sources", async () => {
    const { cases } = await read({
      "a.jsonl": '{"input":"a"}\n\n{"input":"b","id":"x"}\n',
      "b.jsonl": '{"input":"c","id":""}\n',
    });
    expect(cases.map(({ id }) => id)).toEqual(["1", "x", "3"]);
  });

  test("an input is any JSON value, and other fields keep their types", async () => {
    const inputs = [{ a: [1.5] }, ["x"], 0, false, " padded\n"];
    const { cases } = await readRows(inputs.map((input) => ({ input, weight: 0.5, messages: [{ role: "user" }] })));
    expect(cases.map(({ input }) => input)).toEqual(inputs);
    expect(cases[0].fields).toEqual({ messages: [{ role: "user" }], weight: 0.5 });
  });

  test("a question is empty however that is written", async () => {
    const { said } = await readRows([{ input: "q" }, ...[null, " ", [], {}, undefined].map((input) => ({ input }))]);
    expect(said).toEqual(Array(5).fill(expect.stringContaining("the question is empty")));
  });

  test("a code keeps its zeros in an ordinary field", async () => {
    const { cases } = await read({ "c.yaml": "- { input: q, postcode: 01200, level: 3, reference: 27.0 }" });
    expect(cases[0]).toMatchObject({ reference: "27.0", fields: { level: 3, postcode: "01200" } });
  });

  test("an empty list of checks switches the checks off, and a stated expectation outranks the list", async () => {
    const { cases } = await readRows([
      { input: "a", must_include: "x", checks: [] },
      { input: "b", expect_refusal: false, checks: "refusal" },
    ]);
    expect(cases).toMatchObject([{ checks: [] }, { expect_refusal: false, checks: ["refusal"] }]);
  });

  test("commas in a cell do not separate, and are pointed out once for the column", async () => {
    const rows = [
      ["question", "interdit"],
      ["a", "x, y"],
      ["b", "z, t"],
      ["c", "3,5"],
      ["d", '["u, v"]'],
    ];
    const { cases, problems } = await read({ "c.csv": csv(rows) });
    expect(cases.map((testCase) => testCase.must_not_include)).toEqual([["x, y"], ["z, t"], ["3,5"], ["u, v"]]);
    expect(problems).toMatchObject([{ severity: "warning", line: 2, message: expect.stringContaining("1 more case") }]);
  });
});

describe("mapping", () => {
  test("fields takes columns however they are spelt, nested paths and new names", async () => {
    const { cases, problems } = await readRows(
      [{ FRAGE: "q", input: "context", gold: { docs: [{ id: "d" }], lang: "de" } }],
      {
        fields: { question: "Frage", sources: "gold.docs", lang: "gold.lang" },
      },
    );
    expect(problems).toEqual([]);
    expect(cases[0]).toMatchObject({ input: "q", sources: ["d"], fields: { input: "context", lang: "de" } });
  });

  test("a mapped column may be absent from most records", async () => {
    const rows = Array.from({ length: 1200 }, (_, index) => ({
      input: `q${index}`,
      ...(index === 1100 && { Verbot: "x" }),
    }));
    const { cases, problems } = await readRows(rows, { fields: { must_not_include: "Verbot" } });
    expect(problems).toEqual([]);
    expect(cases.map(({ input }) => input)).toEqual(rows.map(({ input }) => input));
    expect(cases[1100].must_not_include).toEqual(["x"]);
  });

  test.each([
    [{ Frage: "input" }, /wrong way round.*fields: \{ input: Frage \}/],
    [{ input: "Fragen" }, /has no "Fragen".*did you mean "Frage"/],
    [{ input: "Frage", reference: "gold.text" }, /has no "gold.text".*its columns are Frage, Antwort/],
    [{ imput: "Frage" }, /"imput".*did you mean "input"/],
    [{}, /no column for the question.*its columns are Frage, Antwort/],
  ])("fields: %j is one error", async (fields, expected) => {
    const { said } = await readRows(Array(3).fill({ Frage: "q", Antwort: "a" }), { fields });
    expect(said).toEqual([expect.stringMatching(expected)]);
  });

  test("two columns that claim one field are named once, and fields or keep settles it", async () => {
    const rows = Array(20).fill({ question: "q", prompt: "p" });
    expect((await readRows(rows)).said).toEqual([expect.stringMatching(/both "question" and "prompt".*19 more cases/)]);
    for (const options of [{ keep: ["prompt"] }, { fields: { input: "question" } }]) {
      const { cases, problems } = await readRows(rows, options);
      expect(problems).toEqual([]);
      expect(cases[0]).toMatchObject({ input: "q", fields: { prompt: "p" } });
    }
  });

  test("a near miss is an error unless it is kept, or harmless beside the real field", async () => {
    expect((await readRows([{ input: "q", source: "wiki" }])).said).toEqual([
      expect.stringContaining('mean "sources"'),
    ]);
    expect((await readRows([{ input: "q", source: "wiki" }], { keep: ["Source"] })).cases[0].fields).toEqual({
      source: "wiki",
    });
    expect((await readRows([{ input: "q", source: "wiki", sources: ["d"] }])).problems).toEqual([]);
    expect((await readRows([{ input: "q", interdit: [], interdits: ["x"] }])).problems).toHaveLength(1);
    expect((await readRows([{ questoin: "q" }])).said).toEqual([expect.stringContaining('mean "question"')]);
  });
});

test("each unreadable cell is reported with its line, and reading goes on", async () => {
  const { cases, problems } = await read({
    "c.csv": csv([
      ["question", "interdit", "expect_refusal"],
      [" ", "x", ""],
      ["b", '["x", "y"', "peut-être"],
      ["#REF!", "", ""],
      ["d", "x", "non"],
    ]),
  });
  expect(problems.map(({ line, message }) => `${line} ${message}`).sort()).toEqual([
    "2 the question is empty",
    '3 "expect_refusal" is "peut-être", which is neither yes nor no',
    '3 "interdit" opens as a list in brackets but is not one',
    '4 "question" holds the spreadsheet error #REF!',
  ]);
  expect(cases.at(-1)).toMatchObject({ id: "4", input: "d", expect_refusal: false });
});

test("an empty or absent file is one error, and the next source is still read", async () => {
  const files = { "empty.jsonl": "\n", "head.csv": "id,question\n", "c.jsonl": '{"input":"q"}' };
  const { cases, problems } = await read(files, ["empty.jsonl", "absent.jsonl", "head.csv", "c.jsonl"]);
  expect(problems.map(({ file }) => /\w+\.\w+$/.exec(file)[0])).toEqual(["empty.jsonl", "absent.jsonl", "head.csv"]);
  expect(cases).toHaveLength(1);
});
