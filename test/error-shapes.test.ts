import { expect, test } from "vitest";
import { withReasoningApart } from "../src/text/reasoning.ts";
import { bareme, jsonLines } from "./support/command.ts";
import { completion, reply, serve } from "./support/server.ts";
import { describePython, runIn, suiteFor } from "./support/target.ts";

const recorded = (replies, cases = Object.keys(replies), suite = {}) =>
  runIn(
    suiteFor(
      { recorded: "a.jsonl" },
      cases,
      { "a.jsonl": jsonLines(Object.entries(replies).map(([id, one]) => ({ id, ...one }))) },
      suite,
    ),
  );
const answers = (table) => Object.fromEntries(Object.entries(table).map(([id, answer]) => [id, { answer }]));
const statuses = (run) => Object.fromEntries(run.list.map(({ id, status }) => [id, status]));
const all = (table, status) => Object.fromEntries(Object.keys(table).map((id) => [id, status]));

test("a framework's report of failure is an error on a case that only forbids a phrase", async () => {
  const replies = {
    ...answers({
      stack: new Error("two\nlines").stack,
      java: "java.io.IOException: down\n\tat a.B.c(B.java:3)",
      python: 'Error: Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1',
      line: String(new TypeError("fetch failed")),
      repr: "KeyError('index')",
      undefined: "undefined",
      none: "None\n",
      object: String({}),
      statusLine: "502 Bad Gateway",
      dumped: '{"error": "index offline"}',
      fastApi: { detail: "Not authenticated" },
      gateway: { message: "Internal server error" },
      spring: { timestamp: "2026", status: 500, error: "Internal Server Error", path: "/qa", node: 3 },
      lambda: { errorMessage: "boom", errorType: "Error", stackTrace: ["a"] },
      problem: { type: "about:blank", title: "Not Found", status: 404, instance: "/qa" },
      pair: [{ error: "index offline" }, 500],
      page: "<!DOCTYPE html><html><body>502 Bad Gateway</body></html>",
      nginx: "<html>\r\n<head><title>504 Gateway Time-out</title></head></html>",
      calls: { role: "assistant", content: null, tool_calls: [{ id: "1" }] },
      wrapped: { choices: [{ message: { role: "assistant", content: null } }] },
    }),
    timeout: { answer: "Par", status: "timeout" },
    label: { answer: "Par", state: "DEADLINE_EXCEEDED" },
    nested: { answer: "Par", status: { code: 500 } },
  };
  const run = await recorded(replies);
  expect([run.code, statuses(run)]).toEqual([3, all(replies, "error")]);
});

test("an answer about errors is scored", async () => {
  const replies = {
    ...answers({
      explained: "Traceback (most recent call last): is the first line of a Python error.",
      advice: "TypeError: this means a wrong type.\nLook\n  at the line above.",
      sentence: "None of them.",
      status: "A 502 Bad Gateway comes from the proxy.",
      page: "<html><head><title>Our 500 shops</title></head></html>",
      "Write a 404 page in HTML": "<html><title>404 Not Found</title></html>",
      greeting: { message: "Bonjour" },
      town: { code: 45000, name: "Orléans" },
      ranked: ["Paris", 500],
    }),
    done: { answer: "Oui", status: { code: 200 }, state: "no_error", code: "raise ValueError(x)" },
  };
  const run = await recorded(replies);
  expect(statuses(run)).toEqual(all(replies, "passed"));
});

test("None is scored where the case says what is right, and where a model said it", async () => {
  const cases = [
    { id: "right", input: "?", must_include: ["None"] },
    { id: "wrong", input: "?", must_include: ["Paris"] },
    { id: "unread", input: "?", reference: "Paris" },
  ];
  const run = await recorded(answers({ right: "None", wrong: "None", unread: "None" }), cases);
  expect(statuses(run)).toEqual({ right: "passed", wrong: "failed", unread: "error" });
  const server = await serve(() => completion("None"));
  expect((await runIn(suiteFor({ model: { id: "compatible:m", baseUrl: server.url } }, ["a"]))).code).toBe(0);
});

test("only the final words of a text or of a chat message are the answer", async () => {
  const run = await recorded(
    answers({
      blank: { role: "assistant", content: "" },
      thinking: "<think>Oui</think>",
      text: "[THINK]never said[/THINK]Oui",
      message: { role: "assistant", content: "Oui", reasoning_content: "never said" },
      parts: { role: "model", parts: [{ thought: true, text: "never said" }, { text: "Oui" }] },
    }),
  );
  expect(run.answers).toMatchObject({ thinking: "", text: "Oui" });
  expect(Object.values(statuses(run))).toEqual(["failed", "failed", "passed", "passed", "passed"]);
});

test.each([
  ["<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>12<|return|>", "12"],
  ["<|channel|>analysis<|message|>hm", ""],
  ["analysishmassistantfinal12", "12"],
  ["◁think▷hm◁/think▷12", "12"],
  ["<|channel>thought\nhm<channel|>12", "12"],
  ["<think></think>\n<reasoning>hm</reasoning>12", "12"],
])("%j holds the answer %j", (text, answer) => {
  expect(withReasoningApart({ text })).toEqual({ text: answer, reasoning: "hm" });
});

test("a server's large integer keeps its digits", async () => {
  const bodies = { bare: "9007199254740993", inside: '{"order":9007199254740993,"share":0.1234567890123456}' };
  const server = await serve(({ body }) => reply(200, `{"answer":${bodies[body.input]}}`));
  const cases = [
    { id: "bare", input: "bare", reference: bodies.bare },
    { id: "inside", input: "inside", reference: bodies.inside },
    { id: "rounded", input: "inside", reference: bodies.inside.replace("993", "992") },
  ];
  const run = await runIn(suiteFor({ http: { url: server.url } }, cases, {}, { scorers: ["exact"] }));
  expect(statuses(run)).toEqual({ bare: "passed", inside: "passed", rounded: "failed" });
});

describePython("a Python function", () => {
  test("that returns a body and a status fails with that status", async () => {
    const table = '{"a": ({"error": "offline"}, 500), "b": ("Sorry", 503, {}), "c": ({"answer": "Oui"}, 200)}';
    const run = await runIn(suiteFor({ python: "t.py:f" }, ["a", "b", "c"], { "t.py": `f = lambda q: ${table}[q]` }));
    expect(run.errors).toEqual({ a: expect.stringMatching(/500.*offline/), b: expect.stringContaining("503") });
    expect(run.answers.c).toBe("Oui");
  });
});

test.each([
  [2, [["human", "hi"]]],
  [2, "[('system', 'Be brief.'), ('human', 'hi')]"],
  [0, [["cat", "chat"]]],
])("verify exits with %i on the pairs %j", async (code, input) => {
  const server = await serve(() => completion("Oui"));
  const cwd = suiteFor({ model: { id: "compatible:m", baseUrl: server.url } }, [{ id: "a", input }]);
  expect((await bareme(cwd, ["verify", "suite.json"])).code).toBe(code);
});
