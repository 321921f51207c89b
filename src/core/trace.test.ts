import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { snapshot, traced, tracing } from "./trace.ts";

async function spansOf(work) {
  const spans = [];
  await tracing((span) => spans.push(span), work);
  return spans;
}

test("outside a run, a traced function returns what the function does, with its this", () => {
  const promise = Promise.resolve();
  const owner = {
    promise,
    get: traced(function () {
      return this.promise;
    }),
  };
  expect(owner.get()).toBe(promise);
});

test("interleaved steps each keep their own nested spans", async () => {
  const rank = traced(function rank(n) {
    return n * 2;
  });
  const retrieve = traced("retrieve", async (n) => {
    await sleep((n * 7) % 5);
    return rank(n) + 1;
  });
  const steps = await Promise.all(Array.from({ length: 20 }, (_, n) => spansOf(() => retrieve(n))));
  steps.forEach((spans, n) => {
    const children = [{ name: "rank", input: n, output: n * 2, children: [] }];
    expect(spans).toMatchObject([{ name: "retrieve", input: n, output: n * 2 + 1, children }]);
  });
});

test("a failure is recorded and still thrown", async () => {
  const fail = () => {
    throw new Error("offline");
  };
  const spans = await spansOf(async () => {
    expect(traced("sync", fail)).toThrow("offline");
    await expect(traced("async", async () => fail())()).rejects.toThrow("offline");
  });
  expect(spans.map(({ name, error }) => `${name}: ${error}`)).toEqual(["sync: offline", "async: offline"]);
});

test("another copy of the library records into the same step", async () => {
  vi.resetModules();
  const copy = await import("./trace.ts");
  expect(copy.traced).not.toBe(traced);
  expect(await spansOf(copy.traced("elsewhere", () => 1))).toMatchObject([{ name: "elsewhere", output: 1 }]);
});

test("a snapshot is JSON of bounded size, whatever the value", () => {
  const odd = { big: 1n, nan: Number.NaN, set: new Set([1]), map: new Map([["a", 1]]), bytes: new Uint8Array(3) };
  odd.self = odd;
  expect(snapshot(odd)).toEqual({ big: "1", nan: "NaN", set: [1], map: { a: 1 }, bytes: "[3 bytes]", self: "…" });
  const huge = Array(1000).fill(Array(1000).fill("word ".repeat(1000)));
  expect(JSON.stringify(snapshot(huge)).length).toBeLessThan(21_000);
  expect(snapshot({ toJSON: () => JSON.parse("{") })).toMatch(/^\[unreadable/);
});
