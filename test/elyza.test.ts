import { expect, test } from "vitest";
import { bareme, folder, rowsOf } from "./support/command.ts";
import { fenced, serveJudge } from "./support/judge.ts";
import { completion, promptOf, serve } from "./support/server.ts";

const files = {
  "test.csv":
    "input,output,eval_aspect\n日本の首都は？,東京です。,東京なら5点\n何か言って。,はい。,何でも可\n一足す一は？,二です。,二なら5点\n",
  "judge.txt": "問題: {input_text}\n正解例: {output_text}\n基準: {eval_aspect}\n回答: {pred}\n数字だけ:",
};

async function runElyza(judgeReply, ...flags) {
  const target = await serve((request) => completion(promptOf(request).includes("何か") ? " " : "東京。"));
  const judge = await serveJudge(() => judgeReply);
  const cwd = folder(files);
  const models = `--model compatible:small --model-url ${target.url} --judge compatible:judge --judge-url ${judge.url}`;
  const result = await bareme(cwd, ["run", "elyza", "--cases", "test.csv", ...models.split(" "), ...flags]);
  const judged = judge.requests.find((request) => promptOf(request).includes("首都"));
  return { ...result, cwd, asked: target.requests[0]?.body, judged };
}

test("the preset sets the usual settings, and gives an empty answer 1", async () => {
  const { code, stdout, cwd, asked, judged } = await runElyza('{"reason": "正しい。", "score": 4}');
  expect(code).toBe(0);
  expect(stdout).toMatch(/elyza +3/);
  expect((await rowsOf(cwd)).map((row) => row.scores.elyza)).toEqual([4, 1, 4]);
  expect(asked).toMatchObject({ temperature: 0.3, max_tokens: 512, messages: [{ role: "system" }, { role: "user" }] });
  expect(judged.body.temperature).toBe(0);
  expect(judged.body.response_format.json_schema.schema.properties.score).toMatchObject({ minimum: 1, maximum: 5 });
  expect(promptOf(judged)).toContain("日本語が不自然なら1点引く");
  expect(["reference", "criterion", "answer"].map((name) => fenced(promptOf(judged), name))).toEqual([
    "東京です。",
    "東京なら5点",
    "東京。",
  ]);
});

test("--judge-prompt sends an existing prompt unchanged", async () => {
  const { json, judged } = await runElyza("４", "--judge-prompt", "judge.txt", "--json");
  expect(json().metrics.elyza).toMatchObject({ mean: 3, scored: 3 });
  expect(promptOf(judged)).toBe("問題: 日本の首都は？\n正解例: 東京です。\n基準: 東京なら5点\n回答: 東京。\n数字だけ:");
  expect(judged.body.response_format).toBeUndefined();
});
