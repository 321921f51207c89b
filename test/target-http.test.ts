import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { completion, reply, serve } from "./support/server.ts";
import { runIn, suiteFor } from "./support/target.ts";

test("a reply is read by its paths, and each bad reply is its step's error", async () => {
  const replies = {
    good: { data: { text: "25 jours" }, hits: [{ doc: { filename: "a.pdf" } }, { doc: { filename: "b.pdf" } }] },
    empty: { data: { text: "" }, hits: null },
    renamed: { data: { message: "25 jours" }, status: "ok" },
    failed: { error: "index offline" },
    page: reply(200, "<html>Sign in</html>"),
    refused: reply(422, { detail: "question too long" }),
  };
  const server = await serve(({ body }) => replies[body.question]);
  const http = { url: server.url, body: { question: "{{ input }}" }, answer: "data.text", sources: "hits[*].doc" };
  const cases = Object.keys(replies).map((id) => ({ id, input: id, sources: ["b"] }));
  const run = await runIn(suiteFor({ http }, cases, {}, { scorers: ["retrieval"] }));
  expect(run.rows.good).toMatchObject({ answer: "25 jours", scores: { recall: 1, mrr: 0.5 } });
  expect(run.rows.empty).toMatchObject({ answer: "", scores: { recall: 0 } });
  expect(run.errors).toEqual({
    renamed: expect.stringContaining('no "data.text"; its keys are: data, status, data.message'),
    failed: expect.stringContaining("index offline"),
    page: expect.stringMatching(/not JSON.*Sign in/),
    refused: expect.stringMatching(/422.*question too long/),
  });
  const traces = server.requests.map(({ headers }) => headers.traceparent);
  expect(new Set(traces).size).toBe(6);
  for (const trace of traces) expect(trace).toMatch(/^00-[\da-f]{32}-[\da-f]{16}-01$/);
});

test("a second request gives named lists, and shares the headers of the first on the same server only", async () => {
  const handle = ({ path }) => (path === "/qa" ? { answer: "yes" } : { dense: ["x", "a"], sparse: ["y"], took: 2 });
  const [own, other] = [await serve(handle), await serve(handle)];
  for (const server of [own, other]) {
    const retrieval = { url: `${server.url}/search?q={{ input }}` };
    const http = { url: `${own.url}/qa`, headers: { "X-Team": "hr" }, retrieval };
    const cases = [{ id: "1", input: "a b", sources: ["a"] }];
    const run = await runIn(suiteFor({ http }, cases, {}, { scorers: ["retrieval"] }));
    expect(run.rows["1"].scores).toMatchObject({ recall: 1, mrr: 1 / 3, "recall.dense": 1, "recall.sparse": 0 });
  }
  expect(own.requests[0]).toMatchObject({ method: "GET", path: "/search?q=a%20b", headers: { "x-team": "hr" } });
  expect(other.requests[0].headers).not.toHaveProperty("x-team");
});

test("a key that the server echoes reaches neither the run file nor the output", async () => {
  const server = await serve(({ headers, path }) => ({ answer: `${headers.authorization} ${path}` }));
  const http = { url: `${server.url}/qa?token=query-secret-1`, headers: { Authorization: "Bearer ${PASS}" } };
  const cwd = suiteFor({ http }, ["a"]);
  const run = await runIn(cwd, [], { PASS: "header-secret-2" });
  expect(server.requests[0].headers.authorization).toBe("Bearer header-secret-2");
  expect(run.answers.a).toBe("Bearer [hidden] /qa?token=[hidden]");
  const runs = join(cwd, ".bareme/runs");
  const stored = readdirSync(runs).map((name) => readFileSync(join(runs, name), "latin1"));
  expect([run.all, ...stored].join()).not.toMatch(/query-secret-1|header-secret-2/);
});

test("a template sees a field only when the suite lists it", async () => {
  const server = await serve(({ body }) => ({ answer: body }));
  const http = { url: server.url, body: { q: "{{ input }}", lang: "{{ lang }}", at: "{{ id }}/{{ repeat }}" } };
  const cases = [{ id: "a", input: { text: "{{ lang }}" }, lang: "fr" }];
  const unlisted = await runIn(suiteFor({ http }, cases));
  expect(unlisted.all).toMatch(/uses "lang".*target\.fields/);
  expect([unlisted.code, server.requests.length]).toEqual([2, 0]);
  const listed = await runIn(suiteFor({ http, fields: ["lang"] }, cases));
  expect(listed.answers.a).toEqual({ q: { text: "{{ lang }}" }, lang: "fr", at: "a/1" });
});

test("a model gets its system prompt and its prompt, from text or a file, and the input as it is by default", async () => {
  const server = await serve(() => completion("<think>hmm</think>Paris"));
  const model = { id: "compatible:small", baseUrl: server.url };
  const cases = [{ id: "a", input: "Capital of {{ lang }} {input}?", lang: "French" }];
  const target = { model, system: "Speak {{ lang }}.", prompt: "prompt.txt", fields: ["lang"] };
  expect((await runIn(suiteFor(target, cases, { "prompt.txt": "Q: {input}" }))).answers.a).toBe("Paris");
  await runIn(suiteFor({ model, syntax: "format" }, cases));
  expect(server.requests.map(({ body }) => body.messages)).toEqual([
    [
      { role: "system", content: "Speak French." },
      { role: "user", content: "Q: Capital of {{ lang }} {input}?" },
    ],
    [{ role: "user", content: "Capital of {{ lang }} {input}?" }],
  ]);
});

test.each([
  ["Answer well.", /the same for every case/],
  ["{{ input }} {{ reference }}", /uses "reference", which it cannot see/],
  ["{{ question }}", /did you mean "input"/],
])("the prompt %j is refused before any call", async (prompt, message) => {
  const server = await serve(() => completion("Paris"));
  const target = { model: { id: "compatible:small", baseUrl: server.url }, prompt };
  const run = await runIn(suiteFor(target, [{ input: "Capital?", reference: "Paris" }]));
  expect(run.all).toMatch(message);
  expect([run.code, server.requests.length]).toEqual([2, 0]);
});
