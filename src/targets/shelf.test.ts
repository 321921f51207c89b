import { expect, test } from "vitest";
import { Shelf } from "./shelf.ts";

test("values come back in any order, from memory and from disk", () => {
  const shelf = new Shelf(100);
  const values = Array.from({ length: 30 }, (_, n) => ({ answer: "é猫😀".repeat(n) }));
  const takers = values.map((value) => shelf.put(value));
  expect(takers.toReversed().map((take) => take())).toEqual(values.toReversed());
});
