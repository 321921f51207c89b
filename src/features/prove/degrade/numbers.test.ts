import { expect, test } from "vitest";
import { Statements } from "../../../text/statements.ts";
import { changeNumbers } from "./numbers.ts";

test.each([
  "-5 °C",
  "$2.5M",
  ".5",
  "4/12",
  "2^4",
  "10⁶",
  "\\frac{4}{12}",
  "9{,}500",
  "0.050",
  "cinq millions",
  "▲120万円",
])("an answer no longer says %j once its numbers are changed", (figure) => {
  const answer = { text: `Total : ${figure} en tout.` };
  expect(new Statements(answer.text).says(figure)).toBe(true);
  const { text } = changeNumbers({ answer, case: { input: "?", sources: [], must_include: [figure] } });
  expect(new Statements(text).says(figure)).toBe(false);
});
