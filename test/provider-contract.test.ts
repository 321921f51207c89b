import { describe, expect, test } from "vitest";
import { StopRun } from "../src/core/errors.ts";
import { providers } from "../src/models/providers/index.ts";
import { ask, modelsIn, times } from "./support/models.ts";
import { key, standIn, wireFormats } from "./support/providers.ts";

const schema = {
  type: "object",
  properties: { reason: { type: "string" }, score: { type: "integer" } },
  required: ["reason", "score"],
  additionalProperties: false,
};

test("every provider has a stand-in", () => {
  const covered = new Set(Object.values(wireFormats).map(({ id }) => id.split(":")[0]));
  expect([...covered]).toEqual([...providers.keys()]);
});

describe.each(Object.entries(wireFormats))("%s", (_, format) => {
  const having = (...errors) => errors.filter((name) => name in format.errors);

  async function open(behave, options = {}, env = {}) {
    const server = await standIn(format, behave);
    const models = modelsIn({ ...server.env, ...env });
    return { ...models, server, model: await models.model({ id: format.id, ...format.options, ...options }) };
  }

  test("sends the messages and settings, and records the reply, its version, tokens and cost", async () => {
    const settings = { temperature: 0.3, maxTokens: 512 };
    const { model, server } = await open(() => ({ text: "東京です。" }), { ...settings, headers: { "X-Team": "qa" } });
    const messages = [
      { role: "system", content: "Réponds « vite »." },
      { role: "user", content: "首都は?" },
    ];
    const { text, finish, spans } = await ask(model, "", { messages });

    const [{ body, headers }] = server.requests;
    expect([text, finish]).toEqual(["東京です。", undefined]);
    expect(format.promptOf(body)).toMatch(/Réponds « vite »\..*首都は\?/s);
    expect(format.settingsOf(body)).toEqual(settings);
    expect(headers["x-team"]).toBe("qa");
    expect(spans).toMatchObject([{ model: format.id, input: body, output: text, version: "served-2026-01-01" }]);
    const cost = format.priced ? expect.toSatisfy((dollars) => dollars > 1e-4 && dollars < 1e-2) : null;
    expect(spans[0].usage).toEqual({ inputTokens: 1000, outputTokens: 200, cost });
  });

  test("sends no setting that the user left unset, nor another provider's", async () => {
    const { model, server } = await open(() => ({ text: "Hi" }), { safety: "BLOCK_NONE", contextSize: 4096 });
    await ask(model);
    const [{ body, text }] = server.requests;
    expect(format.settingsOf(body)).toEqual(format.needsCap ? { maxTokens: expect.any(Number) } : {});
    expect(text.includes("BLOCK_NONE")).toBe(format.id.includes("gemini"));
    expect(text.includes("4096")).toBe(format.id.startsWith("ollama"));
  });

  test("keeps reasoning apart from the answer", async () => {
    const { model } = await open(() => ({ text: "42", reasoning: "Six times seven." }));
    expect(await ask(model)).toMatchObject({ text: "42", reasoning: "Six times seven." });
  });

  test.each(Object.keys(format.finishes))("gives an empty answer that ended by %s as an answer", async (finish) => {
    const { model } = await open(() => ({ text: "", finish }));
    expect(await ask(model)).toMatchObject({ text: "", finish: finish === "stop" ? undefined : finish });
  });

  if (format.schemaOf)
    test("asks for structured output", async () => {
      const { model, server } = await open(() => ({ text: '{"reason":"a </think> b","score":4}' }));
      expect((await ask(model, "Grade", { schema })).text).toBe('{"reason":"a </think> b","score":4}');
      expect(format.schemaOf(server.requests[0].body)).toMatchObject({ properties: schema.properties });
    });

  test.each(having("limit", "overload"))("tries again after its %s error", async (error) => {
    const outcomes = [error, { text: "Hi" }];
    const { model } = await open(() => outcomes.shift());
    expect(await ask(model)).toMatchObject({ text: "Hi", spans: [{ retries: 1 }] });
  });

  test.each(having("long", "blocked"))("fails only the step whose prompt is %s, at once", async (error) => {
    const behave = (body) => (format.promptOf(body).includes("bad") ? error : { text: "Hi" });
    const { model, server, notices } = await open(behave, { maxTokens: 512 });
    const failed = await ask(model, "bad");
    expect(failed.error).not.toBeInstanceOf(StopRun);
    expect(failed.spans[0].error).toContain(format.id);
    expect((await ask(model)).text).toBe("Hi");
    expect([server.requests.length, notices]).toEqual([2, []]);
  });

  test.each(having("credit", "model"))("stops the run on its %s error, within one wave", async (error) => {
    const { model, server } = await open(() => error);
    const results = [...(await times(3, () => ask(model))), await ask(model)];
    for (const result of results) expect(result.error).toBeInstanceOf(StopRun);
    expect(results[0].error.message).toMatch(error === "credit" ? /Add credit/ : /Check the model's name/);
    expect(server.requests.length).toBeLessThanOrEqual(3);
  });

  test("stops the run on a bad key, and names its variable but not its value", async () => {
    const { model, server } = await open(() => ({ text: "Hi" }), {}, { [format.keyVariable]: "sk-wrong-0123456789" });
    const { error } = await ask(model);
    expect(error).toBeInstanceOf(StopRun);
    expect(error.message).toContain(format.keyVariable);
    expect(error.message).not.toContain("sk-wrong");
    expect(server.requests).toHaveLength(1);
  });

  // Without credentials, Vertex would look for the machine's own.
  if (!format.id.startsWith("vertex"))
    test("builds without a key, and names it at the first call", async () => {
      const { model, server } = await open(() => ({ text: "Hi" }), {}, { [format.keyVariable]: undefined });
      const { error } = await ask(model);
      expect(error).toBeInstanceOf(StopRun);
      expect(error.message).toMatch(new RegExp(`Set .*${format.keyVariable}`));
      expect(server.requests).toHaveLength(format.keyIsOptional ? 1 : 0);
    });

  test.each(having("cap", "temperature", "schema"))("adapts to a refused %s once, and says so", async (error) => {
    const refused = {
      cap: (body) => format.settingsOf(body).maxTokens > 2048,
      temperature: (body) => format.settingsOf(body).temperature !== undefined,
      schema: format.schemaOf,
    }[error];
    const behave = (body) => (refused(body) ? error : { text: "Hi" });
    const { model, server, notices } = await open(behave, { temperature: 0.3, maxTokens: 3000, retries: 0 });
    const results = [...(await times(2, () => ask(model, "a", { schema }))), await ask(model, "b", { schema })];

    expect(results.map(({ text }) => text)).toEqual(["Hi", "Hi", "Hi"]);
    expect(server.requests.length).toBeLessThanOrEqual(5);
    expect(notices).toEqual([expect.stringContaining(`${format.id} refuses`)]);
    expect(format.settingsOf(results[2].spans[0].input)).toEqual({
      temperature: error === "temperature" ? undefined : 0.3,
      maxTokens: error === "cap" ? 2048 : 3000,
    });
  });

  test("keeps its key out of its identity, and among the run's secrets", async () => {
    const { model, secrets } = await open(() => ({ text: "Hi" }), { retries: 1, price: { input: 1, output: 2 } });
    expect(JSON.stringify(model.identity)).not.toMatch(new RegExp(`${key}|retries|price`));
    expect(secrets.hide(key)).toBe("[hidden]");
  });
});
