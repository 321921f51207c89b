import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { Sample, wilson } from "./statistics.ts";

const known = fixture("statistics.json");

test.each(known.wilson_95)("Wilson's interval for $passed of $cases equals SciPy's", ({ passed, cases, low, high }) => {
  expect(wilson(passed / cases, cases)).toEqual({ low: expect.closeTo(low, 9), high: expect.closeTo(high, 9) });
});

test("a sample's figures and Student's interval equal SciPy's", () => {
  const { a, summary_of_a: expected } = known.paired_scores_1_to_5;
  const sample = Sample.of(a);
  const { low, high } = sample.studentInterval([1, 5]);
  const found = {
    mean: sample.mean,
    median: sample.quantile(0.5),
    sample_std: sample.std,
    t_low: low,
    t_high: high,
    p95_linear: sample.quantile(0.95),
  };
  for (const [name, value] of Object.entries(expected)) expect(found[name], name).toBeCloseTo(value, 7);
});

test("an interval stays within its scale, and one value leaves all of it open", () => {
  expect(Sample.of([5, 5, 4]).interval([1, 5]).high).toBe(5);
  expect(Sample.of([4]).interval([1, 5])).toEqual({ low: 1, high: 5 });
});

test.each([2, 18, 2000])("%i equal scores have an interval of some width, which holds them", (size) => {
  for (const score of [0, 0.3, 1]) {
    const { low, high } = Sample.of(Array(size).fill(score)).interval([0, 1]);
    expect([low <= score, score <= high, high - low > 1 / size / 2]).toEqual([true, true, true]);
  }
});

test("a score's interval is Student's on the sample with each end of the scale added", () => {
  // [4, 4, 5, 3, 1, 5] has mean 11/3 and variance 34/15, and t is 2.5706 at 5 degrees of freedom.
  const half = 2.5706 * Math.sqrt(34 / 15 / 6);
  expect(Sample.of([4, 4, 5, 3]).interval([1, 5])).toEqual({ low: expect.closeTo(11 / 3 - half, 3), high: 5 });
});

test("a quantile between two ranks is interpolated", () => {
  expect(Sample.of([10, 1, 2, 3]).quantile(0.95)).toBeCloseTo(8.95, 12);
});
