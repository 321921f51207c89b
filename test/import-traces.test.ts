import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { serveCollector } from "./support/collector.ts";
import { bareme, folder, jsonLines, rowsOf, write } from "./support/command.ts";
import { serveJudge } from "./support/judge.ts";
import { chat, imported, message, otlp, span } from "./support/traces.ts";
import { openViewer } from "./support/viewer.ts";

const [question, answer] = ["How long is leave?", "It is 25 days a year, for everyone."];
const passage = "Every employee gets 25 days of leave a year.";
const root = (attributes = {}, rest = {}) => span("POST", attributes, { to: 9, ...rest });
const under = (name, attributes, from, rest = {}) => span(name, attributes, { parent: "POST", from, ...rest });
const chain = (input, output) => ({ "openinference.span.kind": "CHAIN", "input.value": input, "output.value": output });
const retriever = (query) => ({
  "openinference.span.kind": "RETRIEVER",
  "input.value": query,
  "retrieval.documents.0.document.id": "leave",
  "retrieval.documents.0.document.content": passage,
});
const importSpans = (spans, flags) => imported({ "t.jsonl": jsonLines(spans.map((one) => otlp(one))) }, flags);
const system = message("system", "You are the HR assistant.");

describe("the question and the answer of a trace", () => {
  // biome-ignore format: a table
  const forms = {
    "GenAI messages": [span("chat", chat([system, message("user", question)], answer))],
    "OpenLLMetry": [span("chat", { "gen_ai.prompt.0.role": "system", "gen_ai.prompt.0.content": "Be brief.", "gen_ai.prompt.1.role": "user", "gen_ai.prompt.1.content": [{ type: "text", text: question }], "gen_ai.completion.0.finish_reason": "stop", "gen_ai.completion.0.content": answer })],
    "an event for each message": [span("chat", { "gen_ai.operation.name": "chat" }, { events: [["gen_ai.system.message", { content: "Be brief." }], ["gen_ai.user.message", { content: question }], ["gen_ai.choice", { message: { content: answer } }]] })],
    "events of content": [span("chat", { "gen_ai.request.model": "m" }, { events: [["gen_ai.content.prompt", { "gen_ai.prompt": [{ role: "user", content: question }] }], ["gen_ai.content.completion", { "gen_ai.completion": [{ role: "assistant", content: answer }] }]] })],
    "an event of details": [span("chat", {}, { events: [["gen_ai.client.inference.operation.details", chat(question, answer)]] })],
    "the AI SDK": [root({ "ai.operationId": "ai.streamText", "ai.prompt": { system: "Be brief.", messages: [{ role: "user", content: question }] }, "ai.response.text": answer }), under("do", { "ai.operationId": "ai.streamText.doStream", "ai.prompt.messages": [{ role: "user", content: [{ type: "text", text: question }] }], "ai.response.text": answer }, 1)],
    "Langfuse's attributes": [root({ "langfuse.trace.input": { query: question }, "langfuse.trace.output": { reply: answer } })],
    "a decorated function": [root({ "traceloop.span.kind": "workflow", "traceloop.entity.input": { args: ["user-12345678901234567890", question], kwargs: {} }, "traceloop.entity.output": JSON.stringify(answer) })],
    "a JSON wrapper": [root(chain({ user_id: "u1", body: { message: question } }, { data: { answer }, took: 3 }))],
    "a stream at the root": [root(chain(question, "<async_generator object ask at 0x7f>")), under("llm", chat(question, answer), 1)],
    "a labelled prompt": [span("chat", chat(`Use the context.\n\nContext:\n${passage}\n\nQuestion: ${question}\nAnswer:`, answer))],
    "a prompt with the question first": [span("chat", chat(`Question: ${question}\n\nContext:\n${passage}`, answer))],
    "LlamaIndex's prompt": [span("chat", chat(`Context information is below.\n---\n${passage}\n---\nGiven the context information, answer the query.\nQuery: ${question}\nAnswer: `, answer))],
    "a tagged prompt": [span("chat", chat(`<documents>${passage}</documents>\n${question}`, answer))],
    "a prompt with no label": [root(), under("search", retriever("leave length"), 1), under("llm", chat(`Answer from this:\n${passage}\n\n${question}`, answer), 2)],
    "a prompt with only its context labelled": [span("chat", chat(`Context:\n${passage}\n\n${question}`, answer))],
    "a model's JSON that names its answer": [span("chat", chat(question, JSON.stringify({ answer, confidence: 1 })))],
    "a router first": [root(), under("a", chat(`Pick a team for this: ${question}`, "hr"), 1), under("b", chat([system, message("user", question)], answer), 2)],
    "a rewritten question": [root(), under("a", chat([message("system", "Make a search query."), message("user", question)], "leave length"), 1), under("search", retriever("leave length"), 2), under("b", chat(`Context: ${passage}\nQuestion: leave length`, answer), 3)],
    "a title afterwards": [root(), under("a", chat(question, answer), 1), under("b", chat([message("system", "Generate a short title for this chat."), message("user", question)], "Length of leave"), 2)],
    "a verdict afterwards": [root(), under("a", chat(question, answer), 1), under("b", chat(`Is this safe? ${answer}`, "yes"), 2)],
    "a draft that is polished": [root(), under("a", chat(question, "25 days, I believe, or so."), 1), under("b", chat("Polish: 25 days, I believe, or so.", answer), 2)],
    "a retry": [root(), under("a", chat(question), 1, { error: "429" }), under("b", chat(question, answer), 2)],
  };
  test.each(Object.entries(forms))("are found in %s", async (_, spans) => {
    const { cases, answers } = await importSpans(spans.toReversed());
    expect([cases[0].input, answers[0].answer, answers[0].error]).toEqual([question, answer, undefined]);
  });

  test("are found in OTLP log records, in another file than their span", async () => {
    const body = (values) => ({
      kvlistValue: { values: Object.entries(values).map(([key, value]) => ({ key, value })) },
    });
    const record = (eventName, values) => ({ traceId: "t1", spanId: "chat", eventName, body: body(values) });
    const logRecords = [
      record("gen_ai.user.message", { content: { stringValue: question } }),
      record("gen_ai.choice", { message: body({ content: { stringValue: answer } }) }),
    ];
    const { cases, answers } = await imported({
      "logs.json": { resourceLogs: [{ scopeLogs: [{ logRecords }] }] },
      "spans.json": otlp(span("chat", { "gen_ai.operation.name": "chat" })),
    });
    expect([cases[0].input, answers[0].answer]).toEqual([question, answer]);
  });

  test("are not cut out of a user's own words", async () => {
    const own = "I have read the policy.\nQuestion: does it hold for interns?";
    expect((await importSpans([span("chat", chat(own, answer))])).cases[0].input).toBe(own);
  });
});

test.each([
  ["its root failed", [root(chain(question, "Sorry."), { error: "boom" })], "POST: boom"],
  [
    "its server answered 500",
    [root({ "http.response.status_code": "500" }), under("a", chat(question, answer), 1)],
    "POST: status 500",
  ],
  [
    "its last call failed after a router's",
    [root(), under("a", chat(question, "hr"), 1), under("b", chat(question), 2, { error: "timeout" })],
    "b: timeout",
  ],
  [
    "an apology hides the failure",
    [root(chain(question, "Sorry.")), under("b", chat(question), 2, { error: "timeout" })],
    "b: timeout",
  ],
  ["it returned an error", [root(chain(question, { error: "no index" }))], 'the reply says error: "no index"'],
])("a trace is an error when %s", async (_, spans, error) => {
  const { cwd, answers, report } = await importSpans(spans);
  expect([answers[0].answer, answers[0].error, report.errors]).toEqual([undefined, error, 1]);
  expect((await bareme(cwd, ["run", "out/suite.yaml"])).code).toBe(3);
  expect((await rowsOf(cwd))[0].errors.target).toBe(error);
});

test.each([
  ["a text", chain(question, "")],
  ["a wrapper", chain(question, { answer: "" })],
  ["a null", chain(question, { answer: null })],
  ["Langfuse's attribute", { "langfuse.trace.input": question, "langfuse.trace.output": "" }],
])(
  "an output that the application recorded as empty, in %s, is not replaced by its model's reply",
  async (_, attributes) => {
    const { answers } = await importSpans([root(attributes), under("llm", chat(question, answer), 1)]);
    expect(answers[0].answer).toBe("");
  },
);

test("a lone call that routes or classifies is no answer, unless the user asked for that", async () => {
  const asking = (text, trace) => root({ "openinference.span.kind": "CHAIN", "input.value": text }, { trace });
  const classifier = [message("system", "Classify the question as hr or it."), message("user", question)];
  const own = "Classify the whale.";
  const { answers, report } = await importSpans([
    span("chat", chat(classifier, "hr"), { trace: "a" }),
    span("intent_router", chat(question, "hr"), { trace: "b" }),
    asking(question, "c"),
    under("llm", chat(`Classify this as hr or it: ${question}`, "hr"), 1, { trace: "c" }),
    asking(question, "d"),
    under("route_question", {}, 1, { trace: "d" }),
    span("llm", chat(question, "hr"), { trace: "d", parent: "route_question", from: 1 }),
    asking(own, "e"),
    under("llm", chat(own, "A mammal."), 1, { trace: "e" }),
    span("chat openrouter/m", chat("Capital of France?", "Paris"), { trace: "f" }),
  ]);
  expect(answers.map((one) => one.answer).sort()).toEqual(["A mammal.", "Paris"]);
  expect(report.skipped).toMatchObject([{ count: 4, reason: expect.stringContaining("only route") }]);
});

test("calls, latency and spans reach the run and the viewer", async () => {
  const call = (id, days) => ({ type: "tool_call", id, name: "book", arguments: { days } });
  const calls = { role: "assistant", parts: [call("c1", 2), call("c2", 3)] };
  const tool = (days) => ({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "book",
    "gen_ai.tool.call.arguments": { days },
  });
  const results = { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "booked" }] };
  const { cwd } = await importSpans([
    root(),
    under("look-up", retriever(question), 1),
    under("a", chat(question, calls), 2),
    under("t1", tool(2), 3),
    under("t2", tool(3), 4, { error: "full" }),
    under("b", chat([message("user", question), calls, results], answer), 5),
  ]);
  await bareme(cwd, ["run", "out/suite.yaml"]);
  const [row] = await rowsOf(cwd);
  expect(row).toMatchObject({ answer, latency: 9 });
  expect(row.tool_calls).toEqual([
    { name: "book", arguments: { days: 2 }, result: "booked" },
    { name: "book", arguments: { days: 3 }, error: "full" },
  ]);
  const viewer = await openViewer(cwd);
  const [{ run }] = (await viewer.get("runs")).runs;
  const [{ trace }] = (await viewer.get("case", { run, id: row.id })).attempts;
  const [, outermost, ...inner] = trace.bars;
  expect(inner.slice(0, 3).map(({ name, kind, from }) => [name, kind, Math.round(from - outermost.from)])).toEqual([
    ["look-up", "function", 1],
    ["a", "model", 2],
    ["book", "tool", 3],
  ]);
});

test("a session is one conversation in time order, and overlapping exports repeat nothing", async () => {
  const session = { "gen_ai.conversation.id": "s1" };
  const history = [system, message("user", question), message("assistant", answer)];
  const first = otlp(span("chat", { ...session, ...chat(question, answer) }));
  const second = otlp(
    span(
      "chat",
      { ...session, ...chat([...history, message("user", "And part time?")], "Pro rata.") },
      { trace: "t2", from: 60 },
    ),
  );
  const { cwd, cases } = await imported({ "a.jsonl": jsonLines([second, first]), "b.jsonl": jsonLines([first]) });
  expect(cases).toMatchObject([{ turns: [{ input: question }, { input: "And part time?" }], count: 1 }]);
  expect(cases[0].history).toBeUndefined();
  await bareme(cwd, ["run", "out/suite.yaml"]);
  expect((await rowsOf(cwd))[0].turns.map((turn) => turn.answer)).toEqual([answer, "Pro rata."]);

  const alone = await imported({ "b.json": second });
  expect(alone.cases[0].input.map(({ content }) => content)).toEqual([question, answer, "And part time?"]);
  await bareme(alone.cwd, ["run", "out/suite.yaml"]);
  expect((await rowsOf(alone.cwd))[0].answer).toBe("Pro rata.");
});

test("Langfuse's traces, observations and scores come together from separate files", async () => {
  const trace = {
    id: "t",
    project_id: "p",
    timestamp: "2025-01-01 10:00:00",
    input: JSON.stringify({ question }),
    output: answer,
  };
  const found = {
    id: "o",
    trace_id: "t",
    type: "RETRIEVER",
    name: "search",
    start_time: "2025-01-01 10:00:00",
    output: [{ page_content: passage }],
  };
  const score = (name, value, source) => ({ id: name, trace_id: "t", name, value, source, comment: `${name}!` });
  const { cases, answers } = await imported({
    "scores.jsonl": jsonLines([score("thumbs", 0, "API"), score("user-tone", 1, "EVAL")]),
    "traces.jsonl": jsonLines([trace]),
    "observations.json": { data: [found] },
  });
  expect(cases).toMatchObject([{ input: question, feedback: 0, feedback_comment: "thumbs!" }]);
  expect(answers).toMatchObject([{ answer, sources: [{ page_content: passage }] }]);
});

test("what cannot be read is counted by its reason", async () => {
  const calling = { role: "assistant", parts: [{ type: "tool_call", id: "c", name: "book", arguments: {} }] };
  const good = jsonLines([otlp(span("chat", chat("Où ?", answer)))]);
  const lines = jsonLines([
    otlp(span("chat", { "gen_ai.operation.name": "chat" }, { trace: "a" })),
    otlp(span("chat", chat("__REDACTED__", "__REDACTED__"), { trace: "b" })),
    otlp(span("chat", chat(question), { trace: "c" })),
    otlp(span("chat", chat(question, calling), { trace: "d" })),
    otlp(span("GET /health", {}, { trace: "e" })),
    otlp(root({}, { trace: "f" }), under("router", chat(question, "hr"), 1, { trace: "f" })),
  ]);
  const cut = Buffer.from(good).subarray(0, Buffer.from(good).indexOf("ù") + 1);
  const { report } = await imported({ "t.jsonl": Buffer.concat([Buffer.from(good.slice(50) + good + lines), cut]) });
  expect(report.cases).toBe(1);
  expect(Object.fromEntries(report.skipped.map(({ reason, count }) => [reason, count]))).toEqual({
    "a line that is cut off, or is not JSON": 2,
    "its content was not captured": 2,
    "no answer was captured": 1,
    "no answer: its model calls only route, classify or check, and no span records an output": 1,
    "no answer: it ends with a tool call": 1,
    "no span of a model, or with an input": 1,
  });
});

test("Barème's own traces give back its questions, answers and conversations", async () => {
  const collector = await serveCollector();
  const cwd = folder({
    "app.mjs": `export default (input) => ({ answer: "Re: " + input, sources: [{ id: "leave", text: "${passage}" }] });`,
    "suite.json": {
      cases: [
        { input: "One?", reference: "1" },
        { input: "Two?", reference: "2" },
        { turns: ["A?", "B?"], reference: "b" },
      ],
      target: { module: "app.mjs" },
      scorers: ["exact"],
    },
  });
  await bareme(cwd, ["run", "suite.json"], { ...collector.withContent, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" });
  const { cases, answers } = await imported({ "t.jsonl": collector.requests.map(({ body }) => body).join("\n") });
  const byInput = (input) => answers[cases.findIndex((one) => (one.input ?? one.turns[0].input) === input)];
  expect(cases).toHaveLength(3);
  expect(byInput("One?")).toMatchObject({ answer: "Re: One?", sources: [{ id: "leave", text: passage }] });
  expect(byInput("A?").turns).toMatchObject([{ answer: "Re: A?" }, { input: "B?", answer: "Re: B?" }]);
});

test("a model's data stays whole, and messages that were cut off are no question", async () => {
  const data = JSON.stringify({ name: "Bob", text: "hello" });
  const cut = { ...chat(question, answer), "gen_ai.input.messages": JSON.stringify([system]).slice(0, 60) };
  const { answers, report } = await importSpans([
    root(chain(question, data)),
    under("a", chat(question, data), 1),
    span("b", cut, { trace: "t2" }),
  ]);
  expect(answers.map((one) => one.answer)).toEqual([data]);
  expect(report.skipped).toMatchObject([{ reason: "its content was cut off by the exporter", count: 1 }]);
});

test("a script that asks several questions in one trace gives a case for each", async () => {
  const asking = (n) => [
    { ...under(`agent${n}`, chain(`Q${n}?`, `A${n}`), n * 2), name: "agent" },
    span(`llm${n}`, chat(`Q${n}?`, `A${n}`), { parent: `agent${n}`, from: n * 2 }),
  ];
  const { cases, answers } = await importSpans([root(), ...asking(1), ...asking(2)]);
  expect(cases.map(({ input }, at) => [input, answers[at].answer])).toEqual([
    ["Q1?", "A1"],
    ["Q2?", "A2"],
  ]);
});

test("grounded checks a session's answers against what each turn retrieved", async () => {
  const turn = (trace, from, asked) => [
    root({ "session.id": "s" }, { trace, from, to: from + 5 }),
    under("look-up", retriever(asked), from + 1, { trace }),
    under("llm", chat(asked, answer), from + 2, { trace }),
  ];
  const { cwd } = await importSpans([...turn("t1", 0, question), ...turn("t2", 60, "Really?")]);
  const suite = readFileSync(join(cwd, "out/suite.yaml"), "utf8");
  write(cwd, { "out/suite.yaml": suite.replace("  - checks", "  - grounded: { passAt: 1 }") });
  for (const [quote, code] of [
    ["25 days of leave", 0],
    ["30 days of leave", 1],
  ]) {
    const judge = await serveJudge(() => JSON.stringify({ claims: [{ claim: answer, quote, supported: true }] }));
    const run = await bareme(cwd, ["run", "out/suite.yaml", "--judge", "compatible:j", "--judge-url", judge.url]);
    expect([run.code, judge.requests.length], run.all).toEqual([code, 2]);
  }
});
