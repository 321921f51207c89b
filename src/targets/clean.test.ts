import { expect, test } from "vitest";
import { clean } from "./clean.ts";
import { loops } from "./clean-loops.ts";

const between = ["<|begin_of_solution|>", "<|end_of_solution|>"];

test.each([
  ["think<|begin_of_solution|>\nyes\n<|end_of_solution|>after", "yes"],
  ["<|begin_of_solution|>cut off", "cut off"],
  ["no tag", "no tag"],
  ["I open with <|begin_of_solution|> now. <|begin_of_solution|>yes<|end_of_solution|>", "yes"],
  ["<|begin_of_solution|>one<|end_of_solution|><|begin_of_solution|>tw", "one"],
  ["<|end_of_solution|>x<|begin_of_solution|>yes<|im_end|>", "yes"],
  ["why<|begin_of_solution|><|end_of_solution|>", ""],
])("only the solution of %j is kept", (text, kept) => {
  expect(clean({ text }, { between, tokens: true }).text).toBe(kept);
});

test("what comes before the solution joins the reasoning", () => {
  const reply = { text: "<|begin_of_thought|>then<|end_of_thought|><|begin_of_solution|>yes", reasoning: "first" };
  expect(clean(reply, { between, tokens: true })).toEqual({ text: "yes", reasoning: "first\n\nthen" });
});

test.each([
  ["## Titre\n• **Délai Légal**: *six* mois", "Titre\n• Délai Légal: six mois"],
  ["* **Action :** __payer__ ***vite***", "* Action : payer vite"],
  ["**a *b* c** et **d**", "a b c et d"],
  ["```markdown\n- `L. 441-10`\n```", "- L. 441-10"],
  ["a\n\n---\n\n> cité", "a\n\ncité"],
  ["[le texte](https://example.org/a_b_c)", "le texte (https://example.org/a_b_c)"],
])("the Markdown of %j is removed", (text, plain) => {
  expect(clean({ text }, { markdown: true }).text).toBe(plain);
});

test.each([
  "5 * 3 * 2",
  "2*3*4",
  "2**3**4",
  "delai_legal_max",
  "#1 du marché",
  "> 50 salariés",
  "article R*196-1 et R*197-3",
])("%j is not taken for Markdown", (text) => expect(clean({ text }, { markdown: true }).text).toBe(text));

const distinct = (count) => Array.from({ length: count }, (_, index) => `Phrase${index} unique${index}.`).join(" ");

test.each([
  ["4 of 10 sentences repeat", `${distinct(5)} ${"Encore. ".repeat(5)}`, true],
  ["3 of 10 sentences repeat", `${distinct(6)} ${"Encore. ".repeat(4)}`, false],
  ["one endless sentence", "il faut payer la taxe et ".repeat(3), true],
  ["4 of 10 triples repeat", "a b c d e f a b c d e f", false],
  ["abbreviations", "Art. L. 1 ici. Art. L. 2 là. Art. L. 3 ailleurs. Art. L. 4 enfin.", false],
  ["Japanese", "はい、そうです。".repeat(4), true],
  ["nothing", "", false],
])("whether an answer loops: %s", (_, text, expected) => {
  expect(loops(text)).toBe(expected);
});
