import { expect, test } from "vitest";
import { serveCollector } from "./support/collector.ts";
import { bareme, folder, jsonLines } from "./support/command.ts";
import { numberedCases } from "./support/suites.ts";

async function noticesOf(env, size = 1, answer = '"fact"') {
  const cwd = folder({
    "suite.json": { name: "s", cases: "cases.jsonl", target: { module: "./a.mjs" } },
    "cases.jsonl": jsonLines(numberedCases(size)),
    "a.mjs": `export default () => ${answer};`,
  });
  const result = await bareme(cwd, ["run", "suite.json", "--json"], env);
  expect(result.code).toBe(0);
  return result.json().notices;
}

test("long answers are sent in requests that a collector takes", async () => {
  const collector = await serveCollector();
  expect(await noticesOf(collector.withContent, 40, '"fact ".repeat(18_000)')).toEqual([]);
  expect(collector.spans).toHaveLength(120);
  expect(Math.max(...collector.requests.map(({ body }) => body.length))).toBeLessThan(4_000_000);
});

test("spans that overflow the queue of a stalled collector are counted", async () => {
  // A fifth request comes only when the run ends.
  const responses = [];
  const collector = await serveCollector((number, response) => {
    responses.push(response);
    if (number === 5) for (const stalled of responses.slice(0, 4)) stalled.writeHead(400).end();
    return number < 5;
  });
  const [notice] = await noticesOf(collector.withContent, 3500);
  expect(collector.spans.length).toBeLessThanOrEqual(8000);
  expect(notice).toContain(`missed ${(10_500 - collector.spans.length).toLocaleString("en")} of 10,500 spans`);
});

test("a proxy carries the traces", async () => {
  const [collector, proxy] = [await serveCollector(), await serveCollector()];
  expect(await noticesOf({ ...collector.env, HTTP_PROXY: proxy.url })).toEqual([]);
  expect([proxy.requests[0].path, proxy.spans.length, collector.requests]).toEqual([
    `${collector.url}/v1/traces`,
    3,
    [],
  ]);
});

test("a redirect is followed within its origin, and keys go nowhere else", async () => {
  const redirecting = (location) =>
    serveCollector((number, response) => number === 1 && response.writeHead(307, { location }).end());
  const moved = await redirecting("/v1/traces/");
  expect([await noticesOf(moved.env), moved.spans.length]).toEqual([[], 3]);

  const elsewhere = await serveCollector();
  const leaving = await redirecting(elsewhere.url);
  expect([await noticesOf(leaving.env), elsewhere.requests]).toEqual([[expect.stringContaining("HTTP 307")], []]);
});
