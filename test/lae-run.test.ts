import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { bareme, jsonLines, launch, root, write } from "./support/command.ts";
import { serveHub } from "./support/hub.ts";
import { fiveHeadings, laeProject, legalCases, rubrics, verdict } from "./support/legal.ts";
import { key } from "./support/providers.ts";
import { completion, promptOf, reply, serve } from "./support/server.ts";

test("run asks in ChatML, judges on Azure's deployment and writes the Python tool's files", async () => {
  const replies = ["generated_text", "text", "content", "message", "response"];
  const tagged = `Brouillon.<|begin_of_solution|>${fiveHeadings}<|end_of_solution|>`;
  const project = await laeProject({
    count: 6,
    answer: (sample) => (sample < 5 ? { [replies[sample]]: tagged } : JSON.stringify(tagged)),
    judge: (sample) => verdict([sample * 10, 50, 50, 50, 51]),
  });
  expect((await project.run()).code).toBe(0);
  expect(project.model.requests[0].path).toBe("/generate");
  expect(project.model.requests[0].body).toEqual({
    prompt: expect.stringMatching(/^<\|im_start\|>system\n.*• Action Requise:.*Cas \d.*<\|im_start\|>assistant\n$/s),
    stream: false,
    max_new_tokens: 32768,
    temperature: 0.1,
  });
  expect(project.judge.requests[0]).toMatchObject({
    path: "/openai/deployments/gpt-4o/chat/completions?api-version=2024-12-01-preview",
    headers: { "api-key": "azure-key-0123456789" },
  });
  const [summary, lines] = [project.summary(), project.lines()];
  expect(lines.map((line) => [line.sample_idx, line.model_response])).toEqual(
    [0, 1, 2, 3, 4, 5].map((index) => [index, fiveHeadings]),
  );
  expect(lines[1].evaluation).toMatchObject({
    score_global: 42.2,
    justifications: { delai_legal: "Motif delai_legal" },
  });
  expect(summary).toMatchObject({
    ...{ model_name: "org/my-model:1.5", sample_count: 6, failed_evaluations: 0, format: 1, references: 0.5 },
    category_scores: { action_requise: { mean: 25, std: expect.closeTo(17.0783, 3), min: 0, max: 50, median: 25 } },
    scenario_scores: { travail: { scored: 3 } },
    configuration: { max_tokens: 32768, temperature: 0.1, batch_size: 20, concurrent_requests: 50 },
  });
  expect(JSON.parse(project.read("evaluation_results.json"))).toEqual({ summary, detailed_results: lines });
  expect(project.read("evaluation_summary.csv")).toMatch(/^sample_idx,.*\n0,40.2,[\d.]+,[\d.]+,0,50,50,50,51\n/);
  const log = project.read("evaluation.log");
  for (const part of ["Vous êtes juriste", "Brouillon.", "Attendu delai_legal", "global 42.2", "latency: "])
    expect(log).toContain(part);
  expect(log + project.read("evaluation_results.json")).not.toContain("azure-key");
});

test("a failure has null scores, stays out of the means and exits with 3, while a true zero is a score", async () => {
  const project = await laeProject({
    count: 5,
    answer: (sample) => (sample === 4 ? reply(400, { error: "bad prompt" }) : { text: fiveHeadings }),
    judge: (sample) => [verdict(90), verdict(0), "Je ne sais pas.", verdict(150)][sample],
  });
  const result = await project.run([], { LOG_LEVEL: "error" });
  expect(result).toMatchObject({ code: 3, stdout: expect.stringContaining("2 scored, 3 failed") });
  expect(project.summary()).toMatchObject({
    ...{ sample_count: 5, successful_evaluations: 2, failed_evaluations: 3 },
    global_score: { mean: 45, std: expect.closeTo(45), min: 0, low: 0, high: 100, mean_with_failures_as_zero: 18 },
  });
  const lines = project.lines();
  expect(lines.map((line) => line.evaluation.score_global)).toEqual([90, 0, null, null, null]);
  expect(lines.map((line) => "error" in line.metadata)).toEqual([false, false, true, true, true]);
  expect(lines[2]).toMatchObject({ model_response: fiveHeadings, evaluation: { scores: { delai_legal: null } } });
  expect(project.read("evaluation_summary.csv")).toMatch(/\n2,,[\d.]+,[\d.]+,,,,,\n/);
  expect(
    project
      .read("evaluation.log")
      .match(/- \w+ - sample \d/g)
      .sort(),
  ).toEqual([2, 3, 4].map((index) => `- ERROR - sample ${index}`));

  const stored = readdirSync(project.results, { recursive: true }).find((name) => name.endsWith(".sqlite"));
  const { stdout } = await bareme(project.cwd, ["report", join(project.results, stored)]);
  expect(stdout).toMatch(/To try the failed steps again.*: lae-eval run --resume\n/);

  Object.assign(project.behave, { answer: () => ({ text: "Oui." }), judge: () => verdict(10) });
  expect((await project.run(["--resume"])).code).toBe(0);
  expect(project.lines().map((line) => line.evaluation.score_global)).toEqual([90, 0, 10, 10, 10]);
  expect(project.asked()).toEqual([0, 1, 2, 3, 4, 4]);
});

test("--chat sends the bare question to /chat, and the variables set the rest", async () => {
  const raw = "a<|begin_of_solution|>b";
  const env = {
    RESULTS_DIR: "out/here",
    MAX_SAMPLES: 1,
    TEMPERATURE: "0.5 # warm",
    MAX_TOKENS: 9,
    EXTRACT_SOLUTION_TAGS: "False",
  };
  const project = await laeProject({ env, answer: () => ({ message: raw }) });
  await project.run(["--chat"], { MAX_TOKENS: "64" });
  expect(project.model.requests.map(({ path, body }) => [path, body])).toEqual([
    [
      "/chat",
      {
        messages: [{ role: "user", content: legalCases(1)[0].question }],
        ...{ stream: false, max_new_tokens: 64, temperature: 0.5, top_p: 0.9, do_sample: true },
      },
    ],
  ]);
  expect(project.lines()).toMatchObject([{ model_response: raw }]);
});

test("--strict asks a looping answer again at most twice, each time with other settings", async () => {
  const project = await laeProject({
    count: 3,
    answer: (sample, { body }) => ({
      text: body.temperature < [0, 0.1, 1][sample] ? "Il faut payer. ".repeat(9) : fiveHeadings,
    }),
  });
  await project.run(["--strict", "--sync"]);
  const [first, second, third] = [
    [0.01, undefined],
    [0.1, undefined],
    [0.2, 1.05],
  ];
  const sent = project.model.requests.map(({ body }) => [body.temperature, body.repetition_penalty]);
  expect(sent).toEqual([first, first, second, first, second, third]);
  expect(project.model.requests.at(-1)).toMatchObject({ path: "/chat", body: { do_sample: true } });
  expect(promptOf(project.model.requests[0])).toContain("• Action Requise:");
  expect(project.lines().map((line) => line.metadata.format)).toEqual([1, 1, 0]);
});

test("judge calls overlap up to CONCURRENT_REQUESTS, whatever BATCH_SIZE is, and not at all with --sync", async () => {
  let [now, most, awaited] = [0, 0, 5];
  const project = await laeProject({
    count: 8,
    env: { CONCURRENT_REQUESTS: 5, BATCH_SIZE: 2 },
    async judge() {
      most = Math.max(most, ++now);
      do await sleep(10);
      while (most < awaited);
      now--;
      return verdict(50);
    },
  });
  await project.run();
  expect(most).toBe(5);
  [most, awaited] = [0, 1];
  await project.run(["--sync"]);
  expect(most).toBe(1);
});

test("a hosted model and another judge are called with their own keys, on the Hub's cases", async () => {
  const hub = await serveHub({ "data/train-00000-of-00001.jsonl": jsonLines(legalCases(2)) });
  const hosted = await serve(({ body }) => completion(body.model === "juge" ? verdict(70) : fiveHeadings));
  const env = {
    ...{ HF_HUB_OFFLINE: "", HF_ENDPOINT: hub.url, OPENAI_BASE_URL: `${hosted.url}/v1`, MODEL_NAME: "" },
    ...{ EXTERNAL_PROVIDER: "OpenAI", EXTERNAL_MODEL: "gpt-4.1", OPENAI_API_KEY: "tested-key" },
    ...{ EVALUATOR_PROVIDER: "openai", EVALUATOR_MODEL: "juge", EVALUATOR_OPENAI_API_KEY: "judges-key" },
    EVALUATOR_ENDPOINT: `${hub.url}/generate`,
  };
  const project = await laeProject({ env });
  expect((await project.lae(["run", "--max-samples", "1"])).code).toBe(0);
  expect(hosted.requests.map(({ body, headers }) => [body.model, headers.authorization])).toEqual([
    ["gpt-4.1", "Bearer tested-key"],
    ["juge", "Bearer judges-key"],
  ]);
  expect(readdirSync(join(project.cwd, "results"))).toEqual(["gpt_4_1"]);
});

test.each([
  ["", "/v1/chat/completions"],
  ["/generate", "/generate"],
])("test-evaluator has a local judge at %j grade a sample", async (ending, path) => {
  const judge = await serve(() => (ending ? { generated_text: verdict(80) } : completion(verdict(80))));
  const project = await laeProject({ env: { EVALUATOR_PROVIDER: "local", EVALUATOR_ENDPOINT: judge.url + ending } });
  const result = await project.lae(["test-evaluator"]);
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/80\.00 out of 100.*Motif impact_financier/s),
  });
  expect(judge.requests).toMatchObject([{ path }]);
  expect(project.model.requests).toEqual([]);
});

test("test-evaluator fails when the judge gives no verdict", async () => {
  const project = await laeProject({ judge: () => "Bonjour." });
  expect(await project.lae(["test-evaluator"])).toMatchObject({ code: 3, stderr: expect.stringContaining("Bonjour.") });
});

test("test-providers calls the endpoint and each provider that has a key, and fails if one does", async () => {
  const good = await serve(() => completion("OK"));
  const bad = await serve(() => reply(401, { error: { message: "invalid x-api-key" } }));
  const project = await laeProject({ env: { MISTRAL_API_KEY: key, MISTRAL_BASE_URL: good.url } });
  const passed = await project.lae(["test-providers"]);
  expect(passed).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/✓ endpoint.*✓ mistral.*Not called.*openai/s),
  });
  expect(good.requests).toMatchObject([{ path: "/v1/models", headers: { authorization: `Bearer ${key}` } }]);
  expect(project.model.requests).toHaveLength(1);
  await project.lae(["test-providers"], { EXTERNAL_PROVIDER: "mistral", EXTERNAL_MODEL: "mine" });
  expect(good.requests.slice(1)).toMatchObject([{ body: { model: "mine" } }]);
  const failed = await project.lae(["test-providers"], { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: bad.url });
  expect(failed).toMatchObject({ code: 3, stdout: expect.stringMatching(/✗ anthropic.*ANTHROPIC_API_KEY/s) });
});

test("info shows the settings and what is missing, and no key", async () => {
  const env = {
    MODEL_ENDPOINT: "http://me:hunter22@127.0.0.1:9/generate?key=abc123",
    AZURE_OPENAI_API_KEY: "",
    OPENAI_API_KEY: key,
  };
  const { code, all } = await (await laeProject({ env })).lae(["info"]);
  expect(code).toBe(0);
  for (const part of [
    "http://127.0.0.1:9/generate",
    "azure:gpt-4o has no key",
    "org_my_model_1_5",
    "32768",
    rubrics[4],
  ])
    expect(all).toContain(part);
  expect(all).not.toMatch(/hunter22|abc123|sk-stand/);
});

test.each([
  [[], { MAX_TOKENS: "lots", TEMPERATURE: "0,1" }, /TEMPERATURE is "0,1".*MAX_TOKENS is "lots"/s],
  [[], { EXTERNAL_PROVIDER: "gemni" }, /did you mean "gemini"/],
  [[], { EVALUATOR_PROVIDER: "claude", EVALUATOR_MODEL: "m" }, /EVALUATOR_ANTHROPIC_API_KEY/],
  [[], { EVALUATOR_PROVIDER: "claude" }, /EVALUATOR_MODEL is not set/],
  [[], { EXTERNAL_PROVIDER: "mistral" }, /EXTERNAL_MODEL is not set/],
  [[], { MODEL_ENDPOINT: "localhost:8000" }, /MODEL_ENDPOINT is not an http/],
  [["--start-from", "-1"], {}, /whole number from 0/],
  [["--start-from", "4"], {}, /no sample 4/],
  [[], { RESULTS_DIR: "cases.jsonl" }, /cases.jsonl.*cannot be written/],
  [["--dataset", "partial.jsonl"], {}, /partial.jsonl:1.*"delai_legal" has no value/],
  [["--resume"], {}, /no run of this command/],
])("%j with %j is refused before any call", async (args, env, message) => {
  const project = await laeProject({
    files: { "partial.jsonl": jsonLines([{ ...legalCases(1)[0], delai_legal: undefined }]) },
  });
  expect(await project.run(args, env)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(project.model.requests).toEqual([]);
  expect(existsSync(join(project.results, "evaluation_summary.json"))).toBe(false);
});

test("a blank rubric is told of, and its case is still judged", async () => {
  const [first, second] = legalCases(2);
  const project = await laeProject({ cases: [first, { ...second, delai_legal: null }] });
  expect(await project.run()).toMatchObject({ code: 0, stderr: expect.stringContaining('"delai_legal" is blank') });
  expect(project.lines()[1]).toMatchObject({ ground_truth: { delai_legal: "" }, evaluation: { score_global: 50 } });
});

test("when the Hub is out of reach, the advice is to pass --dataset", async () => {
  const result = await (await laeProject()).lae(["run"]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("--dataset FILE") });
});

test("the library keeps the Python tool's names, with arguments by name or in order", async () => {
  const hosted = await serve(() => completion("<|begin_of_solution|>**Oui.**"));
  const project = await laeProject({ env: { MISTRAL_API_KEY: key, MISTRAL_BASE_URL: hosted.url } });
  write(project.cwd, {
    "use.mjs": `
      import { LesAuditsAffairesEvaluator, createClient } from "${pathToFileURL(join(root, "dist/lae.js"))}";
      const evaluator = new LesAuditsAffairesEvaluator({ useChatEndpoint: true, dataset: "cases.jsonl" });
      const first = await evaluator.runEvaluation({ maxSamples: 2 });
      const second = await evaluator.runEvaluationSync(1, 2);
      const answer = await createClient("mistral", "mistral-small").generateResponse("Faut-il {{ payer }} ?");
      console.log(JSON.stringify([first.sample_count, second.sample_count, second.global_score.mean, answer]));`,
  });
  const result = await launch(process.execPath, ["use.mjs"], { cwd: project.cwd }).ended;
  expect(result).toMatchObject({ code: 0, stderr: "" });
  expect(result.json()).toEqual([2, 3, 50, "Oui."]);
  expect(project.model.requests.map(({ path }) => path)).toEqual(["/chat", "/chat", "/chat"]);
  expect(hosted.requests[0].text).toContain("Faut-il {{ payer }} ?");
});
