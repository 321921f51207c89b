import { join } from "node:path";
import { expect, test } from "vitest";
import { RunFile } from "../src/store/run-file.ts";
import { Store } from "../src/store/store.ts";
import { bareme, folder } from "./support/command.ts";
import { describePython, runIn, suiteFor } from "./support/target.ts";

const ids = ["a", "b", "c", "d", "e", "f"];

/** Runs a target on each of `ids` at once, and gives the stored spans of each answer. */
async function trace(target, files) {
  const cwd = suiteFor(target, ids, files);
  const run = await runIn(cwd, ["--concurrency", "6"]);
  const store = new Store(join(cwd, ".bareme/runs"));
  const file = RunFile.open(store.fileOf(run.json().run));
  const spans = [...file.entries()].map(({ steps }) => file.detail(steps[0]).spans);
  file.close();
  return { run, spans };
}

const nested = ids.map((id) => [
  { name: "retrieve", input: id, output: [`${id}!`], children: [{ name: "rerank", input: id, output: `${id}!` }] },
]);

test("a module's traced calls are stored with their own step, even when it fails", async () => {
  const source = `
    import { traced } from "bareme";
    const rerank = traced("rerank", (question: string) => question + "!");
    const retrieve = traced("retrieve", async (question: string) => {
      await new Promise((resolve) => setTimeout(resolve, 110 - question.charCodeAt(0)));
      return [rerank(question)];
    });
    export default async (question: string) => ({ sources: await retrieve(question), answer: question === "c" ? undefined : "" });`;
  const { run, spans } = await trace({ module: "target.ts" }, { "target.ts": source });
  expect(Object.keys(run.errors)).toEqual(["c"]);
  expect(spans).toMatchObject(nested);
});

test("a scorer's traced calls are stored with its own step", async () => {
  const cwd = folder({
    "suite.mjs": `
      import { traced } from "bareme";
      const score = traced("tone", () => true);
      export default { cases: [{ input: "a" }], target: () => "b", scorers: [{ name: "tone", score }] };`,
  });
  const run = await bareme(cwd, ["run", "suite.mjs", "--json"]);
  const file = RunFile.open(new Store(join(cwd, ".bareme/runs")).fileOf(run.json().run));
  const spans = [...file.entries()].flatMap(({ steps }) => steps.flatMap((step) => file.detail(step).spans ?? []));
  file.close();
  expect(spans).toMatchObject([{ name: "tone", output: true }]);
});

test("returned spans count their tokens, and a malformed one costs no answer", async () => {
  const usage = { inputTokens: 10, outputTokens: 2, cost: 0.5 };
  const given = [{ name: "ask", start: 1_800_000_000, seconds: 2, model: "m", usage }, "junk", { seconds: "x" }];
  const source = `export default () => ({ answer: "", spans: ${JSON.stringify(given)} });`;
  const { run, spans } = await trace({ module: "target.mjs" }, { "target.mjs": source });
  expect(run.json().usage).toMatchObject({ inputTokens: 60, outputTokens: 12, cost: 3 });
  expect(spans[0]).toMatchObject([
    { name: "ask", kind: "model", start: 1_800_000_000_000, seconds: 2 },
    { name: "unnamed", kind: "function", start: 1_800_000_002_000 },
  ]);
});

describePython("traces in Python", () => {
  test.each([
    ["def", "time.sleep", ""],
    ["async def", "await asyncio.sleep", "await"],
  ])("calls traced in %s are stored with their own step", async (def, sleep, wait) => {
    const source = `
import asyncio, time
from bareme import traced

@traced("rerank")
def shout(question): return question + "!"

@traced
${def} retrieve(question):
    ${sleep}((110 - ord(question)) / 1000)
    return [shout(question)]

assert shout("outside a step") == "outside a step!"

${def} answer(question): return {"answer": "", "sources": ${wait} retrieve(question)}`;
    expect((await trace({ python: "target.py:answer" }, { "target.py": source })).spans).toMatchObject(nested);
  });
});
