import fc from "fast-check";
import { expect, test } from "vitest";
import { joined, markPhrases } from "../report/pages/segments.ts";
import { markDifferences } from "./text-diff.ts";

const text = fc
  .array(fc.constantFrom("jours", "25", " ", "\n", "é", "東京", "です", "😀", "<b>"))
  .map((all) => all.join(""));

test("marking never changes a text", () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(markDifferences(before, after)?.map(joined) ?? [before, after]).toEqual([before, after]);
      expect(joined(markPhrases(before, { required: ["25 jours"], forbidden: ["東京", "25"] }))).toBe(before);
    }),
    { seed: 1 },
  );
});

test("long texts with little in common are left unmarked, unless one merely goes on", () => {
  const opening = "La paie part le 27.";
  expect(markDifferences(opening.repeat(9), "Aucune information ici. ".repeat(9))).toBeUndefined();
  const more = " Voir aussi la note".repeat(9);
  expect(markDifferences(opening, opening + more)[1]).toEqual([{ text: opening }, { text: more, mark: "added" }]);
});
