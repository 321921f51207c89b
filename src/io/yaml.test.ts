import { expect, test } from "vitest";
import { readSaved } from "../../test/support/saved-as.ts";
import { parseYaml } from "./yaml.ts";

const parse = (text) => parseYaml(text, "suite.yaml");

test("a path gives the line of its key, or of the nearest key above it", () => {
  const { lineOf } = parse("# top\nname: a\ngates:\n  - metric: pass\n    min: 1\n");
  expect([["name"], ["gates"], ["gates", 0, "min"], ["gates", 0, "max"], ["none"]].map(lineOf)).toEqual([
    2, 3, 5, 4, 2,
  ]);
});

test("ids and phrases keep their spelling", () => {
  const file = parse(
    "cases:\n  - id: 007\n    must_include: [27.0, 1e3, 0x1F, True, no, 2024-01-02, .inf, 3]\n    010: a",
  );
  expect(file.spellingOf(["cases", 0, "id"])).toBe("007");
  expect(file.recordAt(["cases", 0])).toMatchObject({
    values: { id: 7 },
    spelt: { id: "007", must_include: ["27.0", "1e3", "0x1F", "True", "no", "2024-01-02", ".inf", 3], "010": "a" },
    place: { file: "suite.yaml", line: 2 },
  });
});

test("aliases and merge keys are followed, thousands of times if need be", () => {
  const { value } = parse(`base: &base { a: 1, b: 2 }\nlist:\n${"  - { b: 3, <<: *base }\n".repeat(3000)}`);
  expect(value.list).toEqual(Array(3000).fill({ a: 1, b: 3 }));
});

test("commas and comments that cut no text are left alone", () => {
  const { value } = parse('scale: [1,5] #5 is best\nmust_include: [3, 5 %,"6"] # 3 phrases\nb: text #why\nc: { d: }');
  expect(value).toEqual({ scale: [1, 5], must_include: [3, "5 %", "6"], b: "text", c: { d: null } });
});

test("JSON indented with tabs is read, and an empty file is null", () => {
  expect(parse('{\n\t"a": [\n\t\t1\n\t]\n}').value).toEqual({ a: [1] });
  expect(parse("# nothing\n").value).toBeNull();
});

test("a Markdown fence around the file is left out, and a comment after a whole question is a comment", () => {
  expect(parse("```yaml\nquestion: Who? # too easy?\n```\n").value).toEqual({ question: "Who?" });
});

test.each(
  [
    ["a: 1\nb: Note: this", /:2 .*double quotes/s],
    ["a:\n\tb: 1", /:2 .*indent with spaces/s],
    ["- id: a\n\tquestion: Who?\n  must_include: [b]", /:2 .*tab.*indent with spaces/s],
    ["a:\n  b: text\n\tc: 1", /tab.*indent with spaces/s],
    ["a:\n  - b\n\t- c: 1", /tab.*indent with spaces/s],
    ["a: |\n\ttext\nb: 1", /tab.*indent with spaces/s],
    ["a: 1\nprompt: {{ input }}", /:2 .*double quotes/s],
    ["a: 1\nb: !important text", /:2 .*double quotes/s],
    ["a: 1\nquestion: Who runs #sales today?", /:2 .*"#sales today\?" would be dropped/],
    ["a: 1\nmust_include:\n  - #sales\n  - b", /"#sales" would be dropped/],
    ["a: 1\nb: *bold*", /:2 .*no anchor/],
    ["a: 1\nb:\u00a0x\nc: 2", /:2 .*no-break/s],
    ["a: 1\nb：x\nc: 2", /:2 .*full-width/s],
    ["a: 1\ninterdit: [taux de 3,5 %]", /:2 .*3,5 % would be split/],
    ["must_include: [3,5]", /3,5 would be split/],
    ["- { question: Hello, world }", /"world" has no value/],
    ["question: Who closed ticket #12?", /"#12\?" would be dropped/],
    ["a: &a [*a]", /no anchor/],
    ["a: 1\na: 2", /:2 .*"a" is given twice/],
    ["a: 1\n---\nb: 2", /:3 .*second document/],
    ["[".repeat(1e6), /100 levels/],
    ["- ".repeat(1e5), /100 levels/],
  ].map(([text, message]) => [text.slice(0, 30), text, message]),
)("%j is refused with its cause", (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test("aliases that multiply each other are refused", () => {
  const levels = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`)}]`);
  expect(() => parse(["k0: &k0 laugh", ...levels].join("\n"))).toThrow("aliases expand past the limit");
});

test.each([
  "- question: a\n- question: b\n",
  "```yaml\n- question: a\n- question: b\n```\n",
  "meta: { tags: [x] }\nquestions:\n  - question: a\n  - question: b\n",
  "---\nquestion: a\n---\nquestion: b\n---\n",
])("the cases of %j are found", async (text) => {
  expect((await readSaved("cases.yml", text)).values).toEqual([{ question: "a" }, { question: "b" }]);
});
