import { describe, expect, test } from "vitest";
import { replay } from "../bench/decided-simulation.ts";
import { seeded } from "../bench/gate-simulation.ts";
import { MeanAbove, sequenceInterval } from "../src/results/confidence-sequence.ts";
import { randomOrder } from "../src/results/random-order.ts";
import { meanOf } from "../src/results/statistics.ts";

const cases = (size, resultOf) => Array.from({ length: size }, (_, index) => resultOf(index));
/** The failures come last, as in a file sorted by difficulty. */
const passing = (rate, size = 1000) => cases(size, (index) => Number(index < rate * size));
const shuffled = (values, seed) => Array.from(randomOrder(String(seed), values.length), (index) => values[index]);
const run = async (results, gates, more = {}, seed = "seed") =>
  (await replay({ variants: [results], gates, ...more }, seed))[0];
const statuses = ({ gates }) => gates.map(({ status }) => status);

describe("the order", () => {
  test("is the same for a seed in every version, since runs store only the seed", () => {
    expect([...randomOrder("seed", 8)]).toMatchInlineSnapshot(`
      [
        5,
        4,
        3,
        6,
        1,
        2,
        0,
        7,
      ]
    `);
  });

  test("makes every arrangement as likely as another", () => {
    const counts = {};
    for (let seed = 0; seed < 6000; seed++) {
      const order = randomOrder(String(seed), 3).join("");
      counts[order] = (counts[order] ?? 0) + 1;
    }
    expect(Object.keys(counts).sort()).toEqual(["012", "021", "102", "120", "201", "210"]);
    for (const count of Object.values(counts)) expect(Math.abs(count - 1000)).toBeLessThan(100);
  });
});

describe("the test of a mean", () => {
  const populations = {
    "a coin": passing(0.5, 300),
    "rare failures": passing(0.97, 300),
    "rare passes": passing(0.03, 300),
    grades: cases(300, (index) => (index % 5) / 4),
    "skips among them": cases(300, (index) => (index % 3 ? Number(index < 200) : undefined)),
  };
  const trueMean = (values) => meanOf(values.filter((value) => value !== undefined));

  test.each(Object.entries(populations))(
    "on %s at the bar, a look after every case errs within the risk",
    (_, values) => {
      const isEverShown = (seed) => {
        const above = new MeanAbove(trueMean(values) + 1e-9, values.length, 0.05);
        return shuffled(values, seed).some((value) => above.add(value) ?? above.isShown);
      };
      const wrong = meanOf(cases(1500, (seed) => Number(isEverShown(seed))));
      expect(wrong).toBeLessThanOrEqual(0.05);
      expect(wrong).toBeGreaterThan(0.005);
    },
  );

  test.each(Object.entries(populations))("on %s, the interval holds where the sample looks best", (_, values) => {
    const truth = trueMean(values);
    const covers = (seed) => {
      const order = shuffled(values, seed);
      let [lead, luckiest] = [0, { z: -Infinity }];
      for (const [index, value] of order.slice(0, 150).entries()) {
        lead += (value ?? truth) - truth;
        if (lead / Math.sqrt(index + 1) > luckiest.z) luckiest = { z: lead / Math.sqrt(index + 1), index };
      }
      const { low, high } = sequenceInterval(order.slice(0, luckiest.index + 1), values.length, [0, 1]);
      return low <= truth && truth <= high;
    };
    expect(meanOf(cases(300, (seed) => Number(covers(seed))))).toBeGreaterThanOrEqual(0.95);
  });

  test("what is shown with errors at the bottom is shown once they have scores, so a retry is no second chance", () => {
    const random = seeded(1);
    let shown = 0;
    for (let trial = 0; trial < 100; trial++) {
      const [withErrors, whole] = [new MeanAbove(0.5, 400, 0.01), new MeanAbove(0.5, 400, 0.01)];
      for (const value of shuffled(passing(0.65, 400), trial).slice(0, 200)) {
        withErrors.add(random() < 0.03 ? 0 : value);
        whole.add(value);
        if (withErrors.isShown && !whole.isShown) throw new Error(`trial ${trial}`);
      }
      shown += withErrors.isShown;
    }
    expect(shown).toBeGreaterThan(50);
  });
});

describe("a run", () => {
  test.each([
    ["a min that holds", passing(0.9), { metric: "pass", min: 0.7 }, {}, "passed"],
    ["a min that fails, on cases sorted by difficulty", passing(0.6), { metric: "pass", min: 0.8 }, {}, "failed"],
    ["a max that holds", passing(0.02), { metric: "pass", max: 0.2 }, {}, "passed"],
    ["a max that fails", passing(0.4), { metric: "pass", max: 0.2 }, {}, "failed"],
    ["a range that holds", passing(0.5), { metric: "pass", min: 0.3, max: 0.7 }, {}, "passed"],
    ["a range that is overshot", passing(0.9), { metric: "pass", min: 0.3, max: 0.7 }, {}, "failed"],
    ["grades that hold", cases(1000, (at) => 3 + (at % 3)), { metric: "score", min: 3.5 }, { scale: [1, 5] }, "passed"],
    ["grades that fail", cases(1000, (at) => 2 + (at % 3)), { metric: "score", min: 3.5 }, { scale: [1, 5] }, "failed"],
    ["pass over repeats", cases(1000, (at) => [1, at % 2, 1]), { metric: "pass", min: 0.7 }, { repeats: 3 }, "passed"],
    [
      "pass^3 on the same",
      cases(1000, (at) => [1, at % 2, 1]),
      { metric: "pass^3", min: 0.7 },
      { repeats: 3 },
      "failed",
    ],
    [
      "skips by the user's scorer",
      cases(1000, (at) => (at % 2 ? "skip" : 1)),
      { metric: "pass", min: 0.8 },
      {},
      "passed",
    ],
    ["skips beside failures", cases(1000, (at) => (at % 4 ? "skip" : 0)), { metric: "pass", min: 0.5 }, {}, "failed"],
    ["a p95 that holds", passing(1), { metric: "latency_p95", max: 2 }, { seconds: passing(0) }, "passed"],
    ["a p95 that fails", passing(1), { metric: "latency_p95", max: 0.5 }, { seconds: passing(0.2) }, "failed"],
    ["a p50 that holds", passing(1), { metric: "latency_p50", max: 0.5 }, { seconds: passing(0.2) }, "passed"],
    ["a min of 1 that fails", passing(0.95), { metric: "pass", min: 1 }, {}, "failed"],
  ])("stops early on %s", async (_, results, gate, more, status) => {
    const summary = await run(results, [gate], more);
    expect(summary).toMatchObject({ status, cases: 1000, earlyStop: { reason: "decided" }, stopped: undefined });
    expect(summary.asked).toBeLessThan(400);
    expect(summary.answers).toMatchObject({ total: summary.asked * (more.repeats ?? 1), pending: 0, errors: 0 });
  });

  test.each([
    ["a min of 1 that holds", passing(1, 300), { metric: "pass", min: 1 }, "passed"],
    ["a max of 0 that holds", passing(0, 300), { metric: "pass", max: 0 }, "passed"],
    ["a mean time", passing(1, 300), { metric: "latency_mean", max: 9 }, "passed"],
    ["a scorer that skips all", cases(300, () => "skip"), { metric: "pass", min: 0.1 }, "inconclusive"],
    [
      "errors on the hard cases",
      cases(300, (at) => (at < 180 ? 1 : "error")),
      { metric: "pass", min: 0.8 },
      "inconclusive",
    ],
    [
      "a quick target that errs",
      cases(300, (at) => (at % 5 ? 1 : "error")),
      { metric: "latency_p50", max: 9 },
      "inconclusive",
    ],
  ])("asks every case for %s", async (_, results, gate, status) => {
    const summary = await run(results, [gate]);
    expect(summary).toMatchObject({ status, asked: 300 });
    expect(summary.earlyStop).toBeUndefined();
  });

  test("one leak fails a min of 1, wherever the order puts it", async () => {
    const results = cases(30, (at) => Number(at > 0));
    for (let seed = 0; seed < 40; seed++)
      expect((await run(results, [{ metric: "pass", min: 1 }], {}, String(seed))).status).toBe("failed");
  });

  test("failures that are slow to come weigh as much as quick passes, and asking does not run far past them", async () => {
    const results = passing(0.7);
    const seconds = results.map((passes) => (passes ? 0 : 3000));
    const summary = await run(results, [{ metric: "pass", min: 0.9 }], { seconds });
    expect(summary.status).toBe("failed");

    const stuck = randomOrder("seed", 1000).indexOf(0);
    const held = await run(passing(1), [{ metric: "pass", min: 0.5 }], {
      seconds: cases(1000, (at) => (at === stuck ? 1e5 : 0)),
    });
    expect(held.status).toBe("passed");
    expect(held.asked).toBeGreaterThan(30);
    expect(held.asked).toBeLessThan(80);
  });

  describe("on an order whose first cases are the only good ones", () => {
    const ranks = [...randomOrder("seed", 1000)];
    const half = { metric: "pass", min: 0.5 };

    test("goes on when the cases in flight take back a pass", async () => {
      const { asked } = await run(passing(1), [half]);
      const results = ranks.map((rank) => Number(rank < asked - 6));
      expect((await run(results, [half])).status).toBe("failed");
    });

    test("fails when the cases asked for another gate rule the pass out", async () => {
      const categories = ranks.map((rank) => (rank < 100 ? "first" : "rest"));
      const results = ranks.map((rank) => Number(rank < 100));
      const summary = await run(results, [half, { metric: "pass", where: { category: "rest" }, max: 0 }], {
        categories,
      });
      expect([summary.asked < 1000, ...statuses(summary)]).toEqual([true, "failed", "passed"]);
    });
  });

  describe("with a gate on a rare category", () => {
    const categories = cases(3000, (at) => (at % 30 ? "usual" : "rare"));
    const overall = { metric: "pass", min: 0.5 };
    const rare = (limit) => ({ metric: "pass", where: { category: "rare" }, ...limit });
    const brokenWhenRare = categories.map((category) => Number(category === "usual"));

    test("fails when only that category is broken", async () => {
      const summary = await run(brokenWhenRare, [overall, rare({ min: 0.5 })], { categories });
      expect(summary.status).toBe("failed");
      expect(summary.asked).toBeLessThan(100);
    });

    test("asks all its cases, and keeps them from weighing on the other figures", async () => {
      const summary = await run(brokenWhenRare, [overall, rare({ max: 0 })], { categories });
      expect(statuses(summary)).toEqual(["passed", "passed"]);
      expect(summary.categories.rare.pass).toMatchObject({ mean: 0, cases: 100 });
      expect(summary.asked).toBeLessThan(160);
      expect(summary.metrics.pass.mean).toBeGreaterThan(0.85);
      expect(summary.gates[0].value).toBe(summary.metrics.pass.mean);
    });

    test("leaves the others undecided once one has failed", async () => {
      const gates = [rare({ min: 1 }), { metric: "pass", min: 0.96 }];
      const summary = await run(brokenWhenRare, gates, { categories });
      expect([summary.status, ...statuses(summary)]).toEqual(["failed", "failed", "inconclusive"]);
      expect(summary.gates[1].reason).toMatch(/^undecided after \d+ of its 3,000 cases$/);
    });
  });

  test("with several gates right at their thresholds, is wrong at most once in a hundred in all", async () => {
    const categories = cases(80, (at) => `part ${at % 4}`);
    const gates = [0, 1, 2, 3].map((part) => ({
      metric: "pass",
      where: { category: `part ${part}` },
      min: 0.5,
      max: 0.5,
    }));
    let wrong = 0;
    for (let seed = 0; seed < 100; seed++)
      wrong += (await run(passing(0.5, 80), gates, { categories }, String(seed))).status !== "passed";
    expect(wrong).toBeLessThanOrEqual(1);
  });
});

describe("a matrix", () => {
  const variant = (rate, seed, size = 1500) => shuffled(passing(rate, size), `variant ${seed}`);

  test("stops asking a variant once it is beaten, and ends with the best", async () => {
    const [poor, best, near] = await replay({ variants: [variant(0.3, 1), variant(0.8, 2), variant(0.68, 3)] }, "seed");
    expect(best.earlyStop).toEqual({ reason: "best" });
    expect(near.earlyStop).toMatchObject({ reason: "beaten", by: { run: "1" }, metric: "pass" });
    expect(poor.earlyStop.reason).toBe("beaten");
    expect(poor.asked).toBeLessThan(near.asked / 2);
    expect(best.asked).toBeLessThan(700);
  });

  test("decides the gates of a beaten variant too", async () => {
    const gates = [
      { metric: "pass", min: 0.3 },
      { metric: "pass", max: 0.97 },
    ];
    const [poor, best] = await replay({ variants: [variant(0.32, 1), variant(0.9, 2)], gates }, "seed");
    expect([best.status, poor.status, poor.gates[0].status]).toEqual(["passed", "passed", "passed"]);
  });

  test("errors neither beat a variant nor get it beaten", async () => {
    const erring = cases(300, (at) => (at % 2 ? 1 : "error"));
    const summaries = await replay({ variants: [erring, variant(0.75, 1, 300)] }, "seed");
    expect(summaries.map(({ asked }) => asked)).toEqual([300, 300]);
  });

  test("exact ties end with the last case, and a variant is called beaten at most once in a hundred", async () => {
    const variants = [1, 1, 2, 3].map((seed) => variant(0.5, seed, 60));
    let wrong = 0;
    for (let seed = 0; seed < 100; seed++)
      wrong += (await replay({ variants }, String(seed))).some(({ asked }) => asked < 60);
    expect(wrong).toBeLessThanOrEqual(1);
  });
});
