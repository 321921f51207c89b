import { expect, test } from "vitest";
import { incompleteBeta, normalBelow, t95, tTails, z95 } from "./distributions.ts";

test("Student's t equals its closed forms, and tends to the normal", () => {
  expect(t95(1)).toBeCloseTo(Math.tan(0.475 * Math.PI), 7);
  expect(t95(2)).toBeCloseTo(0.95 * Math.sqrt(2 / (1 - 0.95 ** 2)), 7);
  expect(t95(199_999)).toBeCloseTo(z95, 4);
  expect([0, 1, Infinity].map((t) => tTails(t, 1))).toEqual([1, expect.closeTo(0.5, 7), 0]);
});

test("a small binomial tail keeps its digits", () => {
  expect(incompleteBeta(0.5, 200, 1) / 2 ** -200).toBeCloseTo(1, 7);
});

test("the normal distribution has 2.5% beyond each end of its interval", () => {
  expect([-z95, z95].map(normalBelow)).toEqual([expect.closeTo(0.025, 12), expect.closeTo(0.975, 12)]);
});
