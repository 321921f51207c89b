import fc from "fast-check";
import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { correlationsOf, kendall, pearson, spearman } from "./correlation.ts";

test("the three coefficients are SciPy's", () => {
  const { a, b, agreement } = fixture("statistics.json").paired_scores_1_to_5;
  expect(pearson(a, b)).toBeCloseTo(agreement.pearson, 9);
  expect(spearman(a, b)).toBeCloseTo(agreement.spearman, 9);
  expect(kendall(a, b)).toBeCloseTo(agreement.kendall_tau_b, 9);
});

test.each([pearson, spearman, kendall])("%o is undefined where a side is constant", (correlate) => {
  expect(correlate([0.1, 0.1, 0.1], [1, 2, 3])).toBeUndefined();
  expect(correlate([1, 2, 3], [4, 4, 4])).toBeUndefined();
  expect(correlate([1], [2])).toBeUndefined();
  expect(correlate([], [])).toBeUndefined();
  expect(correlate([1, 2, 3], [6, 4, 2])).toBe(-1);
});

test("Kendall's tau-b equals the count over every pair", () => {
  const grade = fc.integer({ min: -2, max: 3 });
  const signs = (values) => values.flatMap((x, at) => values.slice(at + 1).map((y) => Math.sign(x - y)));
  const dot = (x, y) => x.reduce((sum, value, at) => sum + value * y[at], 0);
  const property = fc.property(fc.array(fc.tuple(grade, grade), { maxLength: 60, size: "max" }), (pairs) => {
    const [a, b] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    const [x, y] = [signs(a), signs(b)];
    const expected = dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
    if (Number.isNaN(expected)) expect(kendall(a, b)).toBeUndefined();
    else expect(kendall(a, b)).toBeCloseTo(expected, 12);
  });
  fc.assert(property, { seed: 1 });
});

test("a missing score leaves its case out of that pair alone", () => {
  const { names, matrix, cases } = correlationsOf({ a: [1, 2, 3, 9], b: [2, 4, 6, null], flat: [5, 5, 5, 5] });
  expect(names).toEqual(["a", "b", "flat"]);
  expect(matrix).toEqual([
    [1, 1, null],
    [1, 1, null],
    [null, null, null],
  ]);
  expect(cases).toBe(3);
});
