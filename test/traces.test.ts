import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { serveCollector } from "./support/collector.ts";
import { bareme, folder, jsonLines, root, rowsOf, write } from "./support/command.ts";
import { completion, reply, serve } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer, verdict } from "./support/suites.ts";

const run = (cwd, env, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags], env);
const suiteOf = (size, target, files = {}) =>
  folder({
    "suite.json": { name: "s", cases: "cases.jsonl", target },
    "cases.jsonl": jsonLines(numberedCases(size)),
    ...files,
  });
const instant = (size, answer = '"fact"') =>
  suiteOf(size, { module: "./a.mjs" }, { "a.mjs": `export default () => ${answer};` });
const childrenOf = ({ spans }, parent) => spans.filter((span) => span.parentSpanId === parent.spanId);
const treeOf = (collector, span) => [
  span.name,
  ...childrenOf(collector, span).map((child) => treeOf(collector, child)),
];
const refusing = (status, headers) => (_, response) => response.writeHead(status, headers).end();

describe("exported traces", () => {
  test.each([
    [undefined, "application/x-protobuf"],
    ["http/json", "application/json"],
  ])("hold every step, call and score, with the protocol %s", async (protocol, type) => {
    const collector = await serveCollector();
    const { cwd, target } = await numberedSuite({
      size: 3,
      repeats: 2,
      answer: (number) => (number === 3 ? reply(400, "no such index") : { answer: `fact ${number} 日本語` }),
      judge: (number) => (number === 1 ? verdict(true) : completion("unreadable")),
    });
    const before = Date.now();
    const result = await run(cwd, { ...collector.withContent, OTEL_EXPORTER_OTLP_PROTOCOL: protocol });
    expect(result.json().notices).toEqual([]);
    expect(collector.requests[0]).toMatchObject({ path: "/v1/traces", headers: { "content-type": type } });

    const roots = collector.spans.filter((span) => !span.parentSpanId);
    expect(new Set(roots.map((span) => span.traceId)).size).toBe(6);
    expect(
      collector
        .named("answer")
        .map((span) => `00-${span.traceId}-${span.spanId}-01`)
        .sort(),
    ).toEqual(target.requests.map(({ headers }) => headers.traceparent).sort());
    for (const parent of collector.spans) {
      expect(parent.start).toBeGreaterThan(before);
      for (const child of childrenOf(collector, parent)) {
        expect(child.traceId).toBe(parent.traceId);
        expect(child.start).toBeGreaterThan(parent.start - 2);
        expect(child.end).toBeLessThan(parent.end + 2);
      }
    }

    const [first] = collector.named("numbered c1");
    expect(treeOf(collector, first)).toEqual([
      "numbered c1",
      ["answer", ["POST /"]],
      ["score checks"],
      ["score judge", ["chat j-1"]],
    ]);
    expect(first.resource["service.name"]).toBe("bareme");
    expect(first.attributes).toMatchObject({
      "bareme.run": result.json().run,
      "input.value": "question 1",
      "output.value": "fact 1 日本語",
      "bareme.score.judge": 1,
    });
    const [answer, , judging] = childrenOf(collector, first);
    const judged = { name: "gen_ai.evaluation.result", "gen_ai.evaluation.name": "judge" };
    expect(answer.events.at(-1)).toStrictEqual({
      ...judged,
      "gen_ai.evaluation.score.value": 1,
      "gen_ai.evaluation.score.label": "pass",
      "gen_ai.evaluation.explanation": "as compared",
    });
    expect(childrenOf(collector, judging)[0].attributes).toMatchObject({
      "gen_ai.operation.name": "chat",
      "gen_ai.request.model": "j-1",
      "gen_ai.response.model": "stand-in-2026-01-01",
      "gen_ai.response.finish_reasons": ["stop"],
      "gen_ai.usage.input_tokens": 10,
      "gen_ai.usage.output_tokens": 5,
      "gen_ai.usage.cost": 0.01,
    });

    const [misjudged] = childrenOf(collector, collector.named("numbered c2")[0]);
    expect(misjudged.events.at(-1)).toStrictEqual({
      ...judged,
      "gen_ai.evaluation.explanation": expect.any(String),
      "error.type": "_OTHER",
    });
    expect(collector.named("numbered c3")[0].status).toEqual({
      code: 2,
      message: expect.stringContaining("no such index"),
    });
  });

  test("give a model's messages and retries, and no call for a reused answer", async () => {
    const collector = await serveCollector();
    const model = await serve(() => (model.requests.length === 1 ? reply(503, "busy") : completion("fact 1")));
    const cwd = suiteOf(1, {
      model: { id: "compatible:m:7b", baseUrl: model.url, temperature: 0.5 },
      system: "Be brief.",
    });
    await run(cwd, collector.withContent);
    await run(cwd, collector.withContent, "--cache", "all");
    const calls = collector.named("chat m:7b");
    expect(calls).toHaveLength(1);
    expect(calls[0].attributes).toMatchObject({ "bareme.retries": 1, "gen_ai.request.temperature": 0.5 });
    expect(JSON.parse(calls[0].attributes["input.value"])).toEqual(model.requests[1].body);
    expect(JSON.parse(calls[0].attributes["gen_ai.input.messages"])).toEqual([
      { role: "system", parts: [{ type: "text", content: "Be brief." }] },
      { role: "user", parts: [{ type: "text", content: "question 1" }] },
    ]);
    const [asked, reused] = collector.named("answer");
    expect(reused).toMatchObject({ start: reused.end, attributes: { "bareme.reused": true } });
    expect(reused.traceId).not.toBe(asked.traceId);
    expect(reused.spanId).not.toBe(asked.spanId);
  });

  const library = pathToFileURL(join(root, "dist/index.js"));
  const traced = {
    "a.mjs": `import { traced } from "${library}";
      const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
      const rerank = traced("rerank", async (question) => { await pause(); return question; });
      const retrieve = traced("retrieve", async (question) => { await pause(); return rerank(question); });
      export default async (question) => {
        await retrieve(question);
        return Object.getOwnPropertySymbols(globalThis).map(String).filter((key) => /opentelemetry/i.test(key));
      };`,
    "a.py": `import asyncio
from bareme import traced
@traced
async def rerank(question):
    await asyncio.sleep(0.02)
@traced
async def retrieve(question):
    await asyncio.sleep(0.02)
    await rerank(question)
async def answer(question, context):
    await retrieve(question)
    return "[]"
`,
    "b.mjs": `import { createInterface } from "node:readline";
      for await (const line of createInterface({ input: process.stdin })) {
        const { request, input } = JSON.parse(line);
        const spans = [{ name: "retrieve", children: [{ name: "rerank", input, seconds: 0.02 }] }];
        console.log(JSON.stringify({ request, answer: "[]", spans }));
      }`,
  };
  test.for([{ module: "./a.mjs" }, { python: "a.py:answer" }, { command: [process.execPath, "b.mjs"] }])(
    "nest the spans of concurrent cases, and register nothing globally, for %j",
    async (target, { skip }) => {
      if (target.python && spawnSync("python3", ["-V"]).error) skip("Python is absent");
      const collector = await serveCollector();
      await run(suiteOf(12, target, traced), collector.withContent);
      expect(collector.named("answer")).toHaveLength(12);
      for (const answer of collector.named("answer")) {
        expect(treeOf(collector, answer)).toEqual(["answer", ["retrieve", ["rerank"]]]);
        expect(answer.attributes["output.value"]).toBe("[]");
        const rerank = collector.named("rerank").find(({ traceId }) => traceId === answer.traceId);
        expect(rerank.attributes["input.value"]).toBe(answer.attributes["input.value"]);
        expect(rerank.end - rerank.start).toBeGreaterThan(15);
      }
    },
  );

  test("add a resumed step to its first trace, and score stored answers on the case", async () => {
    const collector = await serveCollector();
    const { cwd, target } = await numberedSuite({
      size: 1,
      answer: () => (target.requests.length === 1 ? reply(400, "not yet") : rightAnswer(1)),
    });
    await run(cwd, collector.env);
    await run(cwd, collector.env, "--resume");
    const [failed, resumed] = collector.named("answer");
    expect(resumed).toMatchObject({ traceId: failed.traceId, parentSpanId: failed.parentSpanId });
    expect(resumed.spanId).not.toBe(failed.spanId);

    write(cwd, { "cases.jsonl": jsonLines([{ ...numberedCases(1)[0], must_include: ["other"] }]) });
    await bareme(cwd, ["rescore", "latest", "suite.json"], collector.env);
    expect(collector.named("numbered c1").at(-1).events).toContainEqual(
      expect.objectContaining({ "gen_ai.evaluation.name": "contains", "gen_ai.evaluation.score.value": 0 }),
    );
  });

  test("all arrive from a fast run of 2,000 cases", async () => {
    const collector = await serveCollector();
    expect((await run(instant(2000), collector.env)).json().notices).toEqual([]);
    expect(collector.spans).toHaveLength(6000);
    expect(new Set(collector.spans.map(({ spanId }) => spanId)).size).toBe(6000);
  });
});

describe("the OTEL_ variables", () => {
  test("are read from .env, and header values stay secret", async () => {
    const collector = await serveCollector();
    const cwd = instant(1, '"my header is c2VjcmV0LXZhbHVl=="');
    write(cwd, {
      ".env": [
        `OTEL_EXPORTER_OTLP_ENDPOINT=${collector.url}/unused`,
        `OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=${collector.url}/otel/in`,
        "OTEL_EXPORTER_OTLP_HEADERS=Authorization=Basic%20c2VjcmV0LXZhbHVl==, team=a",
        "OTEL_EXPORTER_OTLP_TRACES_HEADERS=Team=b",
        "OTEL_EXPORTER_OTLP_COMPRESSION=gzip",
        "OTEL_RESOURCE_ATTRIBUTES=wandb.project=%C3%A9valuation,service.name=loses",
        "OTEL_SERVICE_NAME=assistant",
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true",
      ].join("\n"),
    });
    await run(cwd);
    expect(collector.requests).toMatchObject([
      {
        path: "/otel/in",
        headers: { authorization: "Basic c2VjcmV0LXZhbHVl==", team: "b", "content-encoding": "gzip" },
      },
    ]);
    expect(collector.spans[0].resource).toMatchObject({ "wandb.project": "évaluation", "service.name": "assistant" });
    expect(collector.spans[0].attributes["output.value"]).toBe("my header is [hidden]");
    expect((await rowsOf(cwd))[0].answer).toBe("my header is [hidden]");
  });

  test("can keep every text out", async () => {
    const collector = await serveCollector();
    const answer = (number) => (number === 1 ? rightAnswer(1) : reply(400, "question 2 is wrong"));
    const { cwd } = await numberedSuite({ size: 2, answer, judge: () => verdict(true) });
    await run(cwd, { ...collector.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "false" });
    expect(collector.named("numbered c1")[0].attributes["bareme.score.judge"]).toBe(1);
    expect(collector.requests.map(({ body }) => body).join()).not.toMatch(/question|fact|as compared/);
  });

  test.each([
    [{ OTEL_SDK_DISABLED: "TRUE" }, []],
    [{ OTEL_TRACES_SAMPLER: "always_off" }, []],
    [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, [expect.stringMatching(/^No trace is exported: .*http\/protobuf/)]],
  ])("export nothing with %j", async (env, notices) => {
    const collector = await serveCollector();
    const result = await run(instant(1), { ...collector.env, ...env });
    expect([result.code, result.json().notices, collector.requests]).toEqual([0, notices, []]);
  });
});

describe("a collector in trouble", () => {
  // A response whose partial_success has rejected_spans 200 and an error_message.
  const partly = Buffer.concat([Buffer.from([10, 12, 8, 200, 1, 18, 7]), Buffer.from("too old")]);
  test.each([
    ["is down", undefined, /missed 300 of 300 spans: connect ECONNREFUSED/],
    ["refuses the key", refusing(401), /missed 300 of 300 spans: .*401 \(see OTEL_EXPORTER_OTLP_HEADERS/],
    ["asks for an hour's pause", refusing(429, { "retry-after": "3600" }), /missed 300 of 300 spans: .*429/],
    [
      "rejects some spans",
      (number, response) => number === 1 && response.end(partly),
      /missed 200 of 300 spans: too old/,
    ],
  ])("that %s costs one notice and nothing else", async (_, answer, notice) => {
    const collector = await serveCollector(answer);
    if (!answer) collector.close();
    const result = await run(instant(100), collector.env);
    expect(result.code).toBe(0);
    expect(result.json().notices).toEqual([expect.stringMatching(notice)]);
    expect(result.stderr.match(/The collector/g)).toHaveLength(1);
  });

  test("that never answers gets only a few requests, and does not hold the run", async () => {
    const collector = await serveCollector(() => true);
    const result = await run(instant(2000), { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url });
    expect(result.code).toBe(0);
    expect(result.json().notices).toEqual([expect.stringMatching(/missed 6,000 of 6,000 spans: it took more than/)]);
    expect(collector.requests.length).toBeLessThanOrEqual(20);
  });

  test("that is busy for a moment gets every span", async () => {
    const collector = await serveCollector((number, response) => number === 1 && response.writeHead(503).end());
    expect((await run(instant(2), collector.env)).json().notices).toEqual([]);
    expect(collector.spans).toHaveLength(6);
  });
});
