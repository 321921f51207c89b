import { expect, test } from "vitest";
import { cover, judges, mostlyFives, passOrFail, promised } from "../../../bench/coverage-simulation.ts";
import { correctedScore } from "./corrected-score.ts";

const oneToFive = { scale: [1, 5], kind: "score" };
const labelled = (...pairs) => pairs.map(([judge, people]) => ({ judge, people }));

test("the estimate follows the formula of prediction-powered inference", () => {
  // Cov(Y, f) / Var f is 4/5 and n/N is 1, so the weight is 0.4: 0.4 × 4.5 + (2.5 − 0.4 × 3.5).
  const result = correctedScore(labelled([2, 1], [3, 3], [4, 2], [5, 4]), [4, 5, 4, 5], oneToFive);
  expect(result).toMatchObject({ lambda: expect.closeTo(0.4, 9), mean: expect.closeTo(2.9, 9) });
  expect([result.labelsOnly.mean, result.judgeOnly.mean]).toEqual([2.5, 4]);
});

test.each([
  ["contradicts people", labelled([1, 4], [5, 2], [3, 3]), [5, 5]],
  ["never varies", labelled([5, 4], [5, 2], [5, 3]), [1, 1]],
  ["has no other case", labelled([4, 4], [2, 2], [3, 3]), []],
])("a judge that %s gets no weight", (_, cases, others) => {
  expect(correctedScore(cases, others, oneToFive)).toMatchObject({ lambda: 0, mean: 3 });
});

test("one label says nothing", () => {
  expect(correctedScore(labelled([4, 4]), [4, 5], oneToFive)).toMatchObject({ low: 1, high: 5 });
});

test.each([
  ["Right on 95%", 0.8],
  ["Right on 90%", 0.7],
  ["Right on 75%", 0.9],
  ["A coin", 0.95],
  ["Lenient: passes 30% of failures", 0.5],
])("the interval covers at 15, 50 and 150 labels: %s, at a rate of %d", (judge, rate) => {
  for (const { covered } of cover(passOrFail(rate, judges[judge], 300), 600)) expect(covered).toBeGreaterThan(promised);
});

test("the interval covers grades that crowd at the top", () => {
  for (const { covered } of cover(mostlyFives, 600)) expect(covered).toBeGreaterThan(promised);
});

test.each([0.5, 0.8])("a good judge narrows the labels' own interval at a rate of %d", (rate) => {
  for (const { width } of cover(passOrFail(rate, judges["Right on 95%"]), 100)) expect(width).toBeLessThan(0.95);
});
