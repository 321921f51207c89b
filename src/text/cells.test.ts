import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InvalidInput } from "../core/errors.ts";
import { booleanOf, listOf, numberOf } from "./cells.ts";

const seeded = { seed: 8, numRuns: 300 };

describe("a list in a cell", () => {
  test.each([
    ['["90 jours", "12 mois"]', ["90 jours", "12 mois"]],
    ["90 jours | 12 mois", ["90 jours", "12 mois"]],
    ["90 jours ; 12 mois ;", ["90 jours", "12 mois"]],
    ["90 jours\r\n\r\n12 mois\n", ["90 jours", "12 mois"]],
    ["- 90 jours ;\n- 12 mois", ["90 jours", "12 mois"]],
    ["・有給休暇\n・20日", ["有給休暇", "20日"]],
    ["有給休暇｜20日", ["有給休暇", "20日"]],
    ["['l\\'an', \"d'un\", '10\\xa0€']", ["l'an", "d'un", "10\u00a0€"]],
    ["['a' 'b']", ["a", "b"]],
    ["[“90 jours”, « 12 mois »]", ["90 jours", "12 mois"]],
    ["[PR-QA-009, 3,5 %]", ["PR-QA-009", "3,5 %"]],
    ['[27.0, "007"]', ["27.0", "007"]],
    ["[007]", ["007"]],
    ["[vpn-2026]", ["vpn-2026"]],
    ['[{"source": "vpn", "score": 0.5}]', [{ source: "vpn", score: 0.5 }]],
    ["[]", []],
    ["  ", []],
    ["\u200b", []],
    [" – ", []],
    ['["-"]', ["-"]],
  ])("%j holds %j", (cell, items) => expect(listOf(cell, true)).toEqual(items));

  test.each(["3,5 %", "Non, 90 jours", "-5 °C", "[1] et [2]", "R&amp;D"])("%j is one item", (cell) =>
    expect(listOf(cell, true)).toEqual([cell]),
  );

  test("an item may hold a separator of lower rank than the list's", () => {
    expect(listOf("a; b | c", true)).toEqual(["a; b", "c"]);
    expect(listOf("a | b\nc", true)).toEqual(["a | b", "c"]);
  });

  test.each(['["a", "b"', '["a", "b]', "['a', 'b'] c", "[{'source': 'a'}]"])(
    "%j is refused, not taken for a phrase",
    (cell) => expect(() => listOf(cell, true)).toThrow(InvalidInput),
  );

  test("outside a table, a lone string is one item whatever it holds", () => {
    expect(listOf("a; b | c")).toEqual(["a; b | c"]);
  });

  test("what is written in any of the forms reads back the same", () => {
    const phrase = fc.stringMatching(/^[a-zé0-9日][a-zé0-9日 ,.'%€]{0,12}[a-z0-9%]$/);
    fc.assert(
      fc.property(
        fc.array(phrase, { maxLength: 5 }),
        fc.constantFrom("|", " | ", ";", "; ", "\n", "\r\n"),
        (items, joint) => {
          expect(listOf(items.join(joint), true)).toEqual(items);
          expect(listOf(JSON.stringify(items), true)).toEqual(items);
        },
      ),
      seeded,
    );
  });

  test("any text gives a list or our own error", () => {
    const text = fc.string({ unit: fc.constantFrom(..."[]{}\"'«»\\,;|\n -1.eux"), maxLength: 20 });
    fc.assert(
      fc.property(text, fc.boolean(), (inside, bracketed) => {
        try {
          return Array.isArray(listOf(bracketed ? `[${inside}]` : inside, true));
        } catch (error) {
          return error instanceof InvalidInput;
        }
      }),
      { ...seeded, numRuns: 3000 },
    );
  });
});

test("yes and no are read in three languages, and nothing else is guessed", () => {
  for (const yes of [true, 1, "TRUE", "VRAI", " Oui ", "1", "１", "はい"]) expect(booleanOf(yes)).toBe(true);
  for (const no of [false, 0, "False", "FAUX", "non", "0", "いいえ"]) expect(booleanOf(no)).toBe(false);
  for (const other of ["x", "peut-être", "2", "", null, undefined, [true]]) expect(booleanOf(other)).toBeUndefined();
});

test("a number may have a decimal comma, and text is never taken for zero", () => {
  const numbers = ["3,5", "3.5", " ４ ", "−1", "1\u202f234,5", ",5", 2].map(numberOf);
  expect(numbers).toEqual([3.5, 3.5, 4, -1, 1234.5, 0.5, 2]);
  for (const other of ["", " ", "n/a", "4/5", "1,234.5", "3 5", "0x10", "1e999", null, true]) {
    expect(numberOf(other)).toBeUndefined();
  }
});

test("an item of ten megabytes is read, however it is quoted", () => {
  const item = "a".repeat(1e7);
  for (const cell of [`["${item}", 1]`, `['${item}', 1]`, `[${item}, 1]`]) {
    expect(listOf(cell, true).map(({ length }) => length)).toEqual([item.length, 1]);
  }
});
