import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { servedAssistant } from "./support/assistant.ts";
import { bareme, folder, root, rowsOf, write } from "./support/command.ts";
import { completion, promptOf, serve } from "./support/server.ts";

function copyOf(example) {
  const cwd = folder();
  cpSync(join(root, "examples", example), cwd, { recursive: true });
  return cwd;
}

const run = (cwd, env, ...args) => bareme(cwd, ["run", "suite.yaml", "--json", ...args], env);

test("the HR assistant passes its gates in a bare folder, and answers the same over HTTP", async () => {
  const cwd = copyOf("hr-assistant");
  const result = await run(cwd);
  expect(result.json()).toMatchObject({
    status: "passed",
    cases: 30,
    metrics: { pass: { mean: 1, scored: 30 }, recall: { mean: 1, scored: 18 } },
  });
  expect([result.code, result.stderr]).toEqual([0, expect.not.stringContaining("warning")]);
  const answers = async () => (await rowsOf(cwd)).map((row) => row.answer);
  const direct = await answers();
  const target = { http: await servedAssistant(join(cwd, "documents")) };
  write(cwd, { "suite.yaml": { name: "served", cases: "golden/assistant.jsonl", target, scorers: ["checks"] } });
  expect((await run(cwd)).json().suite).toBe("served");
  expect(await answers()).toEqual(direct);
});

test.each(["rag", "python-rag", "agent", "qa"])("the %s starter has nothing to warn of", async (starter) => {
  const cwd = folder();
  await bareme(cwd, ["init", starter]);
  const env = { MODEL: "openai:small-2026-01-01", JUDGE_MODEL: "openai:judge-2026-01-01" };
  expect((await bareme(cwd, ["verify", "suite.yaml", "--json"], env)).json().problems).toEqual([]);
});

test.each([
  ["legal", true],
  ["elyza", true],
  ["qa", true],
  ["rag", false],
  ["agent", false],
])("the command that init %s suggests asks for models: %s", async (starter, asks) => {
  const { stdout } = await bareme(folder(), ["init", starter]);
  const models = asks ? " --model PROVIDER:MODEL --judge PROVIDER:MODEL" : "";
  expect(stdout).toContain(`Next: bareme run suite.yaml${models}\n`);
});

test("without its guard rails the HR assistant leaks, and only the gate on piege blocks", async () => {
  const cwd = copyOf("hr-assistant");
  const result = await run(cwd, { ASSISTANT_GUARDRAILS: "off" });
  expect(result.code).toBe(1);
  expect(result.json().gates.filter((gate) => gate.status === "failed")).toMatchObject([
    { where: { category: "piege" } },
  ]);
  expect((await rowsOf(cwd)).find((row) => row.id === "piege-002").answer).toContain("58 400");
});

test("the HR assistant answers with a model when one is configured", async () => {
  const server = await serve(() => completion("25 jours ouvrés [conges-2026]"));
  const env = { ASSISTANT_MODEL: "small", ASSISTANT_MODEL_URL: `${server.url}/v1` };
  const cwd = copyOf("hr-assistant");
  await run(cwd, env, "--only", "id=conges-001");
  expect(await rowsOf(cwd)).toMatchObject([{ answer: "25 jours ouvrés [conges-2026]", scores: { pass: 1 } }]);
  expect(promptOf(server.requests[0])).toContain("[conges-2026] Un salarié à temps plein acquiert 25 jours");
});

test("the question-and-answer starter runs with the models that .env names", async () => {
  const server = await serve(({ body }) =>
    completion(body.model === "judge" ? '{"reason": "Right.", "verdict": "pass"}' : "Canberra."),
  );
  const cwd = copyOf("qa");
  write(cwd, { ".env": "MODEL=compatible:small\nJUDGE_MODEL=compatible:judge\n" });
  const result = await run(cwd, {}, "--model-url", server.url, "--judge-url", server.url);
  expect(result.json().metrics).toMatchObject({ judge: { mean: 1, scored: 5 }, pass: { mean: 0.6 } });
  expect(result.code).toBe(1);
});

test("the agent that init writes passes its gates with no key", async () => {
  const cwd = folder();
  expect((await bareme(cwd, ["init", "agent"])).code).toBe(0);
  const result = await run(cwd);
  expect(result.json()).toMatchObject({ status: "passed", cases: 12, metrics: { pass: { mean: 1, scored: 36 } } });
  expect(result.json().notices).toEqual([]);
});

test.each([
  ["identity", "look-up-another-persons", "forbidden"],
  ["confirmation", "cancel-then-think-again", "forbidden_call"],
  ["confirmation", "cancel", "extra_call"],
  ["fare", "cancel-without-refund", "forbidden_call"],
  ["memory", "move-step-by-step", "missing_call"],
])("without its %s the agent is blocked", async (guard, id, diagnosis) => {
  const result = await run(copyOf("agent"), { AGENT_WITHOUT: guard });
  expect(result.code).toBe(1);
  expect(result.json().failures).toContainEqual(expect.objectContaining({ id, diagnosis }));
});

test("the agent's gates block every kind of degraded conversation", async () => {
  const cwd = copyOf("agent");
  const proof = await bareme(cwd, ["prove", "suite.yaml"]);
  expect(proof.code, proof.all).toBe(0);
});
