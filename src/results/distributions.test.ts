import fc from "fast-check";
import jStat from "jstat";
import { expect, test } from "vitest";
import { incompleteBeta, normalBelow, t95, tTails } from "./distributions.ts";

const seeded = { seed: 1, numRuns: 500 };
const between = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((value) => value / 1000);

test.each([1, 2, 3, 7, 29, 99, 2669, 199_999])("Student's percentile on %i degrees equals jStat's", (degrees) => {
  expect(t95(degrees)).toBeCloseTo(jStat.studentt.inv(0.975, degrees), 5);
});

test("Student's t on one degree equals its closed form", () => {
  expect(t95(1)).toBeCloseTo(Math.tan(0.475 * Math.PI), 10);
  expect([0, 1, Infinity].map((t) => tTails(t, 1))).toEqual([1, expect.closeTo(0.5, 13), 0]);
});

test("the incomplete beta function equals jStat's", () => {
  const agree = (x, a, b) => expect(incompleteBeta(x, a, b)).toBeCloseTo(jStat.ibeta(x, a, b), 6);
  fc.assert(
    fc.property(between(0, 1), between(0.5, 300), between(0.5, 300), (...args) => void agree(...args)),
    seeded,
  );
});

test("a small tail keeps its digits", () => {
  expect(incompleteBeta(0.5, 200, 1) / 2 ** -200).toBeCloseTo(1, 10);
});

test("the normal distribution equals jStat's", () => {
  fc.assert(
    fc.property(between(-10, 10), (z) => void expect(normalBelow(z)).toBeCloseTo(jStat.normal.cdf(z, 0, 1), 13)),
    seeded,
  );
});
