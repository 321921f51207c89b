import fc from "fast-check";
import { expect, test } from "vitest";
import { scenarios, simulate } from "../../../bench/gate-simulation.ts";
import { answersToConfirm, decide } from "./decision.ts";
import { chanceOfDrop } from "./permutation.ts";

const promised = scenarios.filter(({ atMost, atLeast }) => atMost ?? atLeast);

test.each(promised.filter(({ before }) => before.length === 30))("$name: the gate keeps its promise", (scenario) => {
  const { blocked, extraAnswers } = simulate(scenario, 2000);
  expect(blocked).toBeGreaterThanOrEqual(scenario.atLeast ?? 0);
  expect(blocked).toBeLessThanOrEqual(scenario.atMost ?? 1);
  if (scenario.atMost) expect(extraAnswers).toBeLessThanOrEqual(25);
});

test("re-asks grow with the suite, so that 534 cases that pass half the time seldom raise an alarm", () => {
  const answers = answersToConfirm({ cases: 2670, repeats: 3 });
  expect(answers).toBeGreaterThan(answersToConfirm({ cases: 30, repeats: 3 }));
  expect(534 * 0.5 ** (3 + answers)).toBeLessThan(0.005);
  const unchanged = promised.find(({ before, atMost }) => before.length === 2670 && atMost);
  expect(simulate(unchanged, 100).blocked).toBeLessThanOrEqual(0.02);
});

test("the paired test equals a count of every way to deal the scores", () => {
  const grades = (size) => fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1, maxLength: size });
  const totals = (pool, drawn) =>
    drawn === 0 ? [0] : pool.flatMap((score, at) => totals(pool.slice(at + 1), drawn - 1).map((sum) => sum + score));
  const property = fc.property(
    fc.array(fc.record({ before: grades(3), now: grades(2) }), { maxLength: 4 }),
    (strata) => {
      const deals = strata.reduce(
        (sums, { before, now }) =>
          sums.flatMap((sum) => totals([...before, ...now], now.length).map((more) => sum + more)),
        [0],
      );
      const observed = strata.flatMap(({ now }) => now).reduce((sum, score) => sum + score, 0);
      expect(chanceOfDrop(strata, [1, 5])).toBeCloseTo(
        deals.filter((sum) => sum <= observed).length / deals.length,
        10,
      );
    },
  );
  fc.assert(property, { seed: 11, numRuns: 200 });
});

test("on a very large suite, the normal law gives the sign test's answer", () => {
  const strata = [...Array(5100).fill({ before: [1], now: [0] }), ...Array(4900).fill({ before: [0], now: [1] })];
  expect(chanceOfDrop(strata, [0, 1])).toBeCloseTo(0.0233, 4);
});

test("an error is never the evidence that blocks, nor the evidence that clears", () => {
  const decision = (now) => {
    const trials = [{ id: "a", before: [1, 1, 1], now }];
    return decide([{ metric: "pass", scale: [0, 1], trials }], { repeats: 1, baseline: { cases: 30, repeats: 3 } });
  };
  expect([...decision(["error"]).asks]).toEqual([["a", 2]]);
  expect(decision(["error", 1]).status).toBe("passed");
  expect(decision([0, "error"])).toMatchObject({ status: "inconclusive", asks: new Map() });
  expect(decision([...Array(20).fill(0), "error"]).status).toBe("inconclusive");
});
