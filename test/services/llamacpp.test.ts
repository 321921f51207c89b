import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { StopRun } from "../../src/core/errors.ts";
import { bareme, folder, rowsOf } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { llamaProgram, startLlama } from "../support/llama.ts";
import { ask, modelsIn } from "../support/models.ts";
import { reply, serve } from "../support/server.ts";

if (!llamaProgram) process.stderr.write('Skipped "llama.cpp": set BAREME_LLAMA_SERVER to the path of llama-server\n');

const bare = "{{ bos_token }}{% for message in messages %}{{ message.content }}{% endfor %}";
const opening = "Once upon a time";
const sequel = /^, there was a little girl named Lily\./;

describe.runIf(llamaProgram)("llama.cpp", () => {
  const server = {};
  const open = (options, env = {}) =>
    modelsIn(env, { "bare.jinja": bare }).model({
      id: "llamacpp:stories",
      baseUrl: server.url,
      temperature: 0,
      maxTokens: 24,
      ...options,
    });

  describeData("gguf", "a real server", () => {
    beforeAll(async () => {
      Object.assign(server, await startLlama());
      return server.stop;
    });

    test("chat, the server's template and ChatML put one prompt to the model", async () => {
      const ways = [{}, { api: "completion" }, { template: "chatml" }, { id: "compatible:stories" }];
      const replies = [];
      for (const options of ways) replies.push(await ask(await open(options), opening));
      const [{ text, spans }] = replies;
      expect(text).toMatch(/\w+ \w+/);
      expect(spans[0]).toMatchObject({ version: "stories260K.gguf", usage: { outputTokens: 24, cost: null } });
      expect(replies).toMatchObject(ways.map(() => ({ text, finish: "length", spans: [{ usage: spans[0].usage }] })));
    });

    test("a template file gives the model its text after one start token", async () => {
      const { text, spans } = await ask(await open({ template: "bare.jinja" }), opening);
      expect(text).toMatch(sequel);
      expect(spans[0].usage.inputTokens).toBe(5);
    });

    test("a Hub model's template does the same", async () => {
      const config = { chat_template: bare, bos_token: "<s>", eos_token: "</s>" };
      const hub = await serve(({ path }) =>
        path === "/o/n/resolve/main/tokenizer_config.json" ? config : reply(404, {}),
      );
      const { text, spans } = await ask(await open({ template: { hub: "o/n" } }, { HF_ENDPOINT: hub.url }), opening);
      expect(text).toMatch(sequel);
      expect(spans[0].usage.inputTokens).toBe(5);
    });

    test.each(["chat", "completion"])("%s holds the reply to a schema", async (api) => {
      const properties = { score: { type: "integer", enum: [1, 2, 3] } };
      const schema = { type: "object", properties, required: ["score"], additionalProperties: false };
      const { text } = await ask(await open({ api, maxTokens: 200 }), opening, { schema });
      expect([1, 2, 3]).toContain(JSON.parse(text).score);
    });

    test.each(["chat", "completion"])("%s fails a prompt over the context, and that step alone", async (api) => {
      const { error } = await ask(await open({ api }), "長".repeat(6000));
      expect(error.message).toMatch(/HTTP 400: .*exceeds the available context size.*it$/);
      expect(error).not.toBeInstanceOf(StopRun);
    });

    test("a wrong key stops the run, and the right one works", async () => {
      const locked = await startLlama("--api-key", "right-0123456789");
      onTestFinished(locked.stop);
      const withKey = async (LLAMA_API_KEY) =>
        ask(await open({ baseUrl: locked.url, api: "completion" }, { LLAMA_API_KEY }));
      expect((await withKey("wrong-0123456789")).error.message).toContain("Check LLAMA_API_KEY.");
      expect((await withKey("right-0123456789")).finish).toBe("length");
    });

    describeData("elyza", "ELYZA-tasks-100", () => {
      /** Runs the preset with its target on the first server and its judge on the last. */
      function runOn(cwd, servers, ...flags) {
        for (const { stop } of servers) onTestFinished(stop);
        const models = ["--model", "llamacpp:stories", "--model-url", servers[0].url];
        const judge = ["--judge", "llamacpp:stories", "--judge-url", servers.at(-1).url];
        const cases = ["--cases", dataPath("elyza", "test.csv")];
        return bareme(cwd, ["run", "elyza", ...cases, ...models, ...judge, "--concurrency", "2", "--json", ...flags]);
      }

      test("three tasks go through with whole prompts and answers", { timeout: 900_000 }, async () => {
        const run = await runOn(folder({}), [await startLlama()], "--limit", "3");
        const { metrics, usage } = run.json();
        expect([run.code, metrics.elyza.scored]).toEqual([0, 3]);
        expect(usage.judge.inputTokens).toBeGreaterThan(3 * 2000);
      });

      test("its 100 tasks are answered and graded, by a judge held to its schema", { timeout: 900_000 }, async () => {
        // To take half a minute and not ten, the target stops at its first full stop, and the judge's server shows
        // its model only the last line of each prompt.
        const cwd = folder({ "last.jinja": "{{ messages[-1].content.split('\\n')[-1] }}" });
        const servers = [
          await startLlama("--reverse-prompt", "."),
          await startLlama("--chat-template-file", join(cwd, "last.jinja")),
        ];
        const run = await runOn(cwd, servers);

        const { metrics, latency, usage } = run.json();
        expect(metrics.elyza).toMatchObject({ scored: 100, errors: 0 });
        expect(run.code).toBe(0);
        const grades = (await rowsOf(cwd)).map(({ scores }) => scores.elyza);
        expect(grades.every((grade) => [1, 2, 3, 4, 5].includes(grade))).toBe(true);
        expect(metrics.elyza.mean).toBeCloseTo(grades.reduce((sum, grade) => sum + grade) / 100, 6);
        expect(latency.mean).toBeGreaterThan(0);
        expect(usage).toMatchObject({ inputTokens: expect.toSatisfy((tokens) => tokens > 30_000), cost: null });
      });
    });
  });
});
