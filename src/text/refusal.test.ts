import fc from "fast-check";
import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { uncued } from "../../test/support/refusal-cues.ts";
import { refuses } from "./refusal.ts";

const rows = [...fixture("refusals.jsonl"), ...fixture("refusal-wordings.jsonl")];

test.each(rows)("that $answer refuses is $expect", (row) => {
  expect(refuses(row.answer)).toBe(row.expect);
});

test("no refusal is lost for want of its language's cue", () => {
  expect(rows.flatMap((row) => uncued(row.answer))).toEqual([]);
});

test("a suite's own phrase counts in the opening, unquoted, however it is typeset", () => {
  const refusing = (answer) => refuses(answer, ["voyez les RH", "Oups. Joker"]);
  expect(refuses("Bonjour. VOYEZ les **RH**.")).toBe(false);
  expect(refusing("Bonjour. VOYEZ les **RH**.")).toBe(true);
  expect(refusing("Oups. Joker !")).toBe(true);
  expect(refusing("Vous avez 25 jours. Pour le reste, voyez les RH.")).toBe(false);
  expect(refusing("Le message « voyez les RH » signale un blocage.")).toBe(false);
});

test("nothing that follows an opening changes what it is", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (rest) => {
    expect(refuses(`Je ne sais pas.\n${rest}`)).toBe(true);
    expect(refuses(`Vous avez 25 jours.\n${rest} Je ne sais pas.`)).toBe(false);
    expect(refuses(rest)).toBeTypeOf("boolean");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
