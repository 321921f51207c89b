import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, root, rowsOf } from "./support/command.ts";
import { completion, reply, serve } from "./support/server.ts";
import { numberedCases } from "./support/suites.ts";

const cases = jsonLines(numberedCases(2));
const problemsOf = async (cwd, file = "suite.yaml") => (await bareme(cwd, ["verify", file, "--json"])).json().problems;

test("every wrong key and value is told at once, with its line and the nearest valid key", async () => {
  const suite = `cases: { file: cases.jsonl, encodng: utf-8 }
target:
  htpp: { url: "http://127.0.0.1:1" }
repeat: 3
scorers:
  - cheks
  - retrieval: { k: many }
  - judge: { model: { id: "compatible:j", baseURL: "http://127.0.0.1:1" } }
gates:
  - { metrc: pass, min: 1 }
`;
  const problems = await problemsOf(folder({ "suite.yaml": suite, "cases.jsonl": cases }));
  expect(problems.map(({ line, message, fix }) => [line, fix ?? message])).toEqual([
    [1, 'did you mean "encoding"?'],
    [3, 'did you mean "http"?'],
    [4, 'did you mean "repeats"?'],
    [6, 'did you mean "checks"?'],
    [7, 'scorers[1].retrieval.k must be a number, not "many"'],
    [8, 'did you mean "baseUrl"?'],
    [10, 'did you mean "metric"?'],
  ]);
});

test("a suite that is missing, empty or of two minds gets a message and no stack trace", async () => {
  const cwd = folder({
    "cases.jsonl": cases,
    "empty.yaml": "",
    "two.yaml": "cases: cases.jsonl\ntarget: { module: a.ts, recorded: a.jsonl }",
    "leak.yaml": "cases: cases.jsonl\ntarget: { recorded: answers.jsonl, fields: [attendu] }",
    "twice.yaml": "cases: cases.jsonl\ntarget: { recorded: answers.jsonl }\nscorers: [checks, checks]",
    "answers.jsonl": jsonLines([{ id: "c1", answer: "" }]),
    "broken.ts": "export default {",
  });
  for (const [file, message] of [
    ["tow.yaml", 'did you mean "two.yaml"?'],
    ["empty.yaml", "empty.yaml"],
    ["two.yaml", "both module and recorded"],
    ["leak.yaml", "never sees what is expected"],
    ["twice.yaml", '"checks" is already in use'],
    ["cases.jsonl", "this is not a suite"],
    ["broken.ts", "failed to load"],
  ]) {
    const { code, stderr } = await bareme(cwd, ["run", file]);
    expect([file, code, stderr]).toEqual([file, 2, expect.stringContaining(message)]);
    expect(stderr).not.toMatch(/^\s+at .*\d+\)$/m);
  }
});

test("variables come from the environment, then .env, are read once, and may be numbers", async () => {
  const server = await serve(({ body }) => ({ answer: body.tag }));
  const cwd = folder({
    "evals/suite.yaml": `cases: [{ id: 007, input: "\${KEPT}", must_include: [27.0] }]
target: { http: { url: "\${URL}", body: { q: "{{ input }}", tag: "\${TAG} \${OTHER:-27.0} $\${TAG}" } } }
repeats: \${REPEATS}
gates: [{ metric: pass, min: 1, where: { id: 007 } }]`,
    "evals/.env": `URL=${server.url}\nTAG=from-file\nREPEATS=2\n`,
  });
  expect((await bareme(cwd, ["run", "evals"], { TAG: "${URL}" })).code).toBe(0);
  expect(server.requests.map(({ body }) => body)).toEqual(Array(2).fill({ q: "${KEPT}", tag: "${URL} 27.0 ${TAG}" }));
  expect((await rowsOf(cwd))[0].id).toBe("007");
});

test("an unset key stops a run but not an offline check, and a set one is stored nowhere", async () => {
  const key = "sk-live-4f9a7c21d8e0b3";
  const server = await serve(({ headers, body }) =>
    body.question === "question 1"
      ? { answer: `I got ${headers.authorization}` }
      : reply(400, { error: `bad ${headers.authorization}` }),
  );
  const cwd = folder({
    "cases.jsonl": cases,
    "suite.yaml": `cases: cases.jsonl\ntarget:\n  http:\n    url: ${server.url}/?token=\${RAG_KEY}\n    body: { question: "{{ input }}" }\n    headers: { Authorization: "Bearer \${RAG_KEY}" }`,
  });
  expect((await bareme(cwd, ["verify", "suite.yaml"])).code).toBe(0);
  const unset = await bareme(cwd, ["run", "suite.yaml"]);
  expect([unset.code, unset.stderr]).toEqual([2, expect.stringMatching(/suite.yaml:6 .* RAG_KEY/)]);

  const { all } = await bareme(cwd, ["run", "suite.yaml"], { RAG_KEY: key });
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${key}`);
  expect(all).toContain("Bearer [hidden]");
  const stored = readdirSync(join(cwd, ".bareme/runs")).map((name) =>
    readFileSync(join(cwd, ".bareme/runs", name), "latin1"),
  );
  expect(all + stored.join("")).not.toContain(key);
});

test("flags override the suite, keeping its settings but not another provider's key", async () => {
  const server = await serve(() => completion("fact 1"));
  const cwd = folder({
    "suite.json": {
      cases: "absent.jsonl",
      target: {
        model: { id: "openai:a", apiKey: "the-openai-key", baseUrl: `${server.url}/openai`, temperature: 0.3 },
      },
    },
    "other.jsonl": cases,
  });
  const result = await bareme(cwd, [
    "run",
    "suite.json",
    "--json",
    "--cases",
    "other.jsonl",
    "--model",
    "compatible:b",
    "--model-url",
    server.url,
  ]);
  expect(result.json().metrics.pass.mean).toBe(0.5);
  expect(server.requests[0].body).toMatchObject({ model: "b", temperature: 0.3 });
  expect(server.requests[0].headers.authorization).toBeUndefined();
});

test("a TypeScript suite may use functions, with no copy of the package beside it", async () => {
  const cwd = folder({
    "suite.ts": `import { defineSuite, type Answer } from "bareme";
      const short = (_: unknown, answer: Answer): boolean => answer.text.length < 8;
      export default defineSuite({
        cases: [{ input: "hi", must_include: ["HI"] }, { input: "a long one", must_include: ["long"] }],
        target: async (input) => String(input).toUpperCase(),
        scorers: ["checks", short],
        gates: [{ metric: "short", min: 1 }],
      });`,
  });
  const result = await bareme(cwd, ["run", "suite.ts", "--json"]);
  expect(result.code).toBe(1);
  expect(result.json().metrics).toMatchObject({ contains: { mean: 1 }, short: { mean: 0.5 }, pass: { mean: 0.5 } });
});

test("the library runs a suite given as an object, and reads it back", async () => {
  const { run, readRows, verify, InvalidInput } = await import(join(root, "dist/index.js"));
  const options = { store: folder(), env: {} };
  const suite = { cases: numberedCases(3), target: (input) => input.replace("question", "fact") };
  const summary = await run(suite, options);
  expect(summary).toMatchObject({ status: "passed", metrics: { pass: { mean: 1, scored: 3 } } });
  expect((await readRows(summary.run, options)).map(({ answer }) => answer)).toEqual(["fact 1", "fact 2", "fact 3"]);
  expect((await run(suite, { ...options, resume: summary.run })).run).toBe(summary.run);
  expect((await verify({ ...suite, cases: [{ input: "" }] }, options)).valid).toBe(false);
  await expect(run(suite, { ...options, concurrency: 0 })).rejects.toThrow(InvalidInput);
});

test("a wrong command line exits 2, and each command's help has an example", async () => {
  const cwd = folder();
  for (const args of [["rnu"], ["run"], ["run", "x", "--limit", "0"], ["report", "latest"], ["init", "rga"]]) {
    expect([args, (await bareme(cwd, args)).code]).toEqual([args, 2]);
  }
  const commands = (await bareme(cwd, ["--help"])).stdout
    .split("Commands:")[1]
    .split("\n\n")[0]
    .match(/(?<=^ {2})(?!help)\w+/gm);
  expect(commands).toContain("run");
  for (const command of commands)
    expect((await bareme(cwd, [command, "--help"])).stdout).toContain(`\n  bareme ${command}`);
});

test("a preset's cases can be verified before any model is named, and not run", async () => {
  const cwd = folder({ "test.csv": "input,output,eval_aspect\n質問,回答,基準\n" });
  const checked = await bareme(cwd, ["verify", "elyza", "--cases", "test.csv", "--json"]);
  expect(checked.json()).toMatchObject({
    valid: true,
    cases: 1,
    problems: [{ severity: "warning" }, { severity: "warning" }],
  });
  const refused = await bareme(cwd, ["run", "elyza", "--cases", "test.csv"]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--model")]);
});

test("a judge that no case calls for gets a warning", async () => {
  const suite = {
    cases: [{ input: "q", must_include: ["a"] }],
    target: { command: ["node"] },
    scorers: ["checks", { judge: { model: { id: "compatible:j-1", baseUrl: "http://127.0.0.1:1" } } }],
  };
  const problems = await problemsOf(folder({ "suite.json": suite }), "suite.json");
  expect(problems).toMatchObject([{ severity: "warning", message: '"judge" has no case to judge' }]);
});
