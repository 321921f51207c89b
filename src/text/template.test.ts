import fc from "fast-check";
import { expect, test } from "vitest";
import { InvalidInput } from "../core/errors.ts";
import { compileTemplate } from "./template.ts";

const scope = { input: "Q", answer: "A", délai: 30, doc: { ids: ["x", "y"] } };
const compile = (text, syntax) => compileTemplate({ text, file: "p.txt" }, { known: ["input", "answer"], syntax });
const render = async (text, values = scope, syntax = undefined) => (await compile(text, syntax)).render(values);

test.each([
  ["{{ input }} {{answer}} {{ délai }}", "Q A 30"],
  ['{{ answer }} {"score": {"a": 1}} {other}', 'A {"score": {"a": 1}} {other}'],
  ["{{ doc }} {{ doc.ids }} {{ doc.ids | join: '+' }}", '{"ids":["x","y"]} ["x","y"] x+y'],
  ["{% for id in doc.ids %}<{{ id }}>{% endfor %}", "<x><y>"],
  ["{% if reference %}{{ reference }}{% else %}none{% endif %} {{ criterion | default: '-' }}", "none -"],
  ["{% raw %}{{ answer }}{% endraw %} {{- input -}} .", "{{ answer }}Q."],
])("Liquid renders %j", async (text, expected) => expect(await render(text)).toBe(expected));

test.each([
  ["{input}: {answer}", "Q: A"],
  ['{answer} {{"score": {{"a": 1}}}} {{input}} {{{input}}}', 'A {"score": {"a": 1}} {input} {Q}'],
  ['{délai} {{"score": 1}}', '30 {"score": 1}'],
  ["{answer!r} {answer!s} {doc[ids][1]} {doc.ids}", '"A" A y ["x","y"]'],
  ['{answer} {"scores": {"a": 1}} {} {score: 1}', 'A {"scores": {"a": 1}} {} {score: 1}'],
])("Python's format renders %j", async (text, expected) => expect(await render(text)).toBe(expected));

test("a field that has an operator's name is written in brackets", async () => {
  const template = await compile('{{ ["contains"] }}');
  expect([template.names, template.render({ contains: "x" })]).toEqual([["contains"], "x"]);
});

test("`syntax` overrules detection", async () => {
  expect(await render("{{ input }} {answer}", scope, "liquid")).toBe("Q {answer}");
  expect(await render("{{ input }}", scope, "format")).toBe("{ input }");
});

test("names are the top-level ones that come from outside", async () => {
  const { names } = await compile("{% assign n = 1 %}{% for id in doc.ids %}{{ id }}{{ n }}{% endfor %}{{ answer }}");
  expect(names).toEqual(["doc", "answer"]);
  expect((await compile("{doc[ids]} {answer} {answer}")).names).toEqual(["doc", "answer"]);
});

test.each(["\n{{ anwser }}", "\n{{ anwser | upcase }}", "{input}\n{anwser}"])(
  "a slip in %j is named with its file, its line and the likely name",
  (text) => expect(render(text)).rejects.toThrow('p.txt:2  "anwser" has no value\n  did you mean "answer"?'),
);

test.each([
  "{% include 'package.json' %}",
  "{% render 'package.json' %}",
  "{% layout 'package.json' %}",
  "{{ input | shout }}",
  "{% if input %}",
  "{{ input",
  "{{ contains }}",
  "{answer:>10}",
])("%j is refused when it is read", (text) => expect(compile(`\n${text}`)).rejects.toThrow(/^p\.txt:2 /));

test.each([
  "{{ constructor }}",
  "{{ size }}",
  "{{ doc.constructor }}",
  "{doc.__proto__}",
  "{% for i in (1..9999999999) %}{% endfor %}",
])("%j is refused when it is rendered", (text) => expect(render(text)).rejects.toThrow(InvalidInput));

const fragments = [..."{}%|.[]:!'\" \n-1", "{{", "}}", "{%", "%}", "answer", "doc", "if ", "endif", "for x in ", "raw"];
const texts = fc.oneof(
  fc.array(fc.constantFrom(...fragments), { maxLength: 20 }).map((parts) => parts.join("")),
  fc.string({ unit: "binary" }),
);

test("a value is written as it is, whatever it holds", async () => {
  const templates = await Promise.all(["{answer}", "{{ answer }}", "{{- answer }}"].map((text) => compile(text)));
  const property = fc.property(texts, (answer) => templates.every((one) => one.render({ answer }) === answer));
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("any text renders or is invalid input", async () => {
  const settles = (text) =>
    render(text).then(
      (rendered) => typeof rendered === "string",
      (error) => error instanceof InvalidInput,
    );
  await fc.assert(fc.asyncProperty(texts, settles), { seed: 1, numRuns: 1000 });
  for (const fragment of [...fragments, "{a", "{{ a"]) expect(await settles(fragment.repeat(20_000))).toBe(true);
});
