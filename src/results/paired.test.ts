import { expect, test } from "vitest";
import { seeded } from "../../bench/gate-simulation.ts";
import { fixture } from "../../test/support/data.ts";
import { holm, PairedTally } from "./paired.ts";

const { mcnemar_exact_two_sided, paired_scores_1_to_5 } = fixture("statistics.json");

function paired(pairs, scale = [0, 1]) {
  const tally = new PairedTally(scale);
  for (const [a, b] of pairs) tally.add(a, b);
  return tally.figure;
}
const times = (count, pair) => Array(count).fill(pair);
const changes = (regressed, fixed, same) =>
  paired([...times(regressed, [1, 0]), ...times(fixed, [0, 1]), ...times(same, [1, 1])]);

test.each(mcnemar_exact_two_sided)(
  "$regressed regressed and $fixed fixed give SciPy's p",
  ({ regressed, fixed, p }) => {
    const figure = changes(regressed, fixed, 20);
    expect(figure.test).toBe("mcnemar");
    expect(figure.p / p).toBeCloseTo(1, 6);
  },
);

test("scores get SciPy's paired t test", () => {
  const { a, b, b_minus_a } = paired_scores_1_to_5;
  const figure = paired(
    a.map((score, index) => [score, b[index]]),
    [1, 5],
  );
  for (const [key, value] of Object.entries(b_minus_a)) expect(figure[key]).toBeCloseTo(value, 6);
});

test("the interval of a rate holds its estimate, and excludes zero only where the exact test does", () => {
  for (const same of [0, 3, 30, 500]) {
    for (let regressed = 0; regressed <= 14; regressed++) {
      for (let fixed = regressed + same === 0 ? 1 : 0; fixed <= 14; fixed++) {
        const { low, high, difference, p } = changes(regressed, fixed, same);
        expect([low <= difference && difference <= high, low > 0 || high < 0]).toEqual([true, p < 0.05]);
      }
    }
  }
});

test("equal differences get the sign test and an interval that is not a point", () => {
  const same = paired(times(30, [4, 4]), [1, 5]);
  expect(same).toMatchObject({ test: "sign", difference: 0, p: 1, needed: { difference: 0.2 } });
  expect(same.high).toBeCloseTo(0.454, 3);
  expect(paired(times(3, [3, 4]), [1, 5])).toMatchObject({ p: expect.closeTo(0.25), low: 0, needed: { cases: 6 } });
  expect(paired(times(10, [3, 4]), [1, 5])).toMatchObject({ p: expect.closeTo(2 / 1024, 6), needed: null });
});

test("means of repeats that differ by rounding alone are equal", () => {
  expect(paired(times(40, [0.1 + 0.2, 0.3]))).toMatchObject({ difference: 0, p: 1, lower: 0 });
});

test("as many cases as it asks for find the difference about four times in five", () => {
  const { cases } = changes(5, 1, 34).needed;
  const random = seeded(1);
  const draw = (chance = random() * 40) => (chance < 5 ? [1, 0] : chance < 6 ? [0, 1] : [1, 1]);
  const found = Array.from({ length: 1000 }, () => paired(Array.from({ length: cases }, () => draw())).p < 0.05);
  expect(found.filter(Boolean).length / 1000).toBeCloseTo(0.8, 1);
});

test("Holm's correction keeps the order given and never falls", () => {
  expect(holm([0.04, 0.01, 0.03, 0.5]).map((p) => Number(p.toFixed(6)))).toEqual([0.09, 0.04, 0.09, 0.5]);
});
