import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { preferAnswer } from "../../src/features/compare/pair-scorer.ts";
import { bareme, folder, parseLines, rowsOf } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { fenced, recordedSuite, serveJudge } from "../support/judge.ts";
import { completion, serve } from "../support/server.ts";

const read = (path) => readFileSync(dataPath(path), "utf8");
const summaryOf = async (cwd) => (await bareme(cwd, ["run", "suite.json", "--json"])).json();
const rowAsked = (prompt) => Number(/\d+/.exec(fenced(prompt, "question"))[0]) - 1;

/** Runs the preset on the real tasks, with a target and a judge that replay what was recorded for each row. */
async function replayElyza(answerTo, verdictOn) {
  const even = (text) => text.replaceAll("\r\n", "\n").trim();
  const tasks = parse(read("elyza/test.csv"), { columns: true, bom: true }).map(({ input }) => even(input));
  const target = await serve(({ body }) => completion(answerTo(tasks.indexOf(even(body.messages.at(-1).content)))));
  const judge = await serveJudge((prompt) => verdictOn(tasks.indexOf(even(fenced(prompt, "question")))));
  const models = `--model compatible:m --model-url ${target.url} --judge compatible:j --judge-url ${judge.url}`;
  const cwd = folder();
  const run = await bareme(cwd, [
    "run",
    "elyza",
    "--cases",
    dataPath("elyza/test.csv"),
    "--json",
    ...models.split(" "),
  ]);
  return { cwd, elyza: run.json().metrics.elyza };
}

describeData("elyza", "judges on ELYZA-tasks-100", () => {
  test.each([
    ["openai__gpt-oss-20b", 3.58],
    ["LiquidAI__LFM2-2.6B", 2.98],
  ])("the real replies on %s are each read as recorded, and give %d", async (name, mean) => {
    const rows = parseLines(read(`elyza/judge-replies/${name}.jsonl`));
    const { cwd, elyza } = await replayElyza(
      () => "回答",
      (row) => rows[row].judge_output,
    );
    expect(elyza).toMatchObject({ mean: expect.closeTo(mean, 9), scored: 100, errors: 0 });
    expect((await rowsOf(cwd)).map((row) => row.scores.elyza)).toEqual(rows.map((row) => row.score));
  });

  test.each([
    ["gpt-4o", 4.39],
    ["gpt-4o-mini", 4.14],
    ["llama-3-elyza-jp-8b", 3.53],
    ["llama-3.1-8b", 3.09],
  ])("%s gets its published mean of %d", async (name, mean) => {
    const rows = JSON.parse(read(`elyza/published-means/${name}.json`));
    const { elyza } = await replayElyza(
      (row) => rows[row].model_output,
      (row) => String(rows[row].score),
    );
    expect(elyza).toMatchObject({ mean: expect.closeTo(mean, 9), scored: 100, errors: 0 });
  });

  test("a panel of five gives each judge's mean and their own", async () => {
    const rows = parseLines(read("elyza/five-judges/unsloth__phi-4.jsonl"));
    const names = Object.keys(rows[0].scores);
    const judge = await serveJudge((prompt, model) => String(rows[rowAsked(prompt)].scores[model]));
    const cases = rows.map((row) => ({ criterion: row.Question, answer: row.ModelAnswer }));
    const { metrics } = await summaryOf(
      recordedSuite(cases, [{ judge: { model: names.map(judge.model), scale: [1, 5] } }]),
    );
    expect(names.map((name) => metrics[`judge.compatible:${name}`].mean)).toEqual(
      [4.24, 3.92, 4.2, 4.19, 4.56].map((mean) => expect.closeTo(mean, 9)),
    );
    expect(metrics.judge.mean).toBeCloseTo(4.222, 9);
  });

  test.each([
    ["calm2-7b-chat", 67],
    ["karakuri-70b", 65],
    ["swallow-7b", 58],
  ])("three takes on %s agree on %i answers", async (name, agreed) => {
    const linesOf = (file) => read(`elyza/repeated-takes/${name}/${file}.jsonl`).trim().split("\n");
    const takes = [1, 2, 3].map((take) => linesOf(`result_take${take}`));
    const left = takes[0].map((_, row) => takes.map((take) => take[row]));
    const judge = await serveJudge((prompt) => left[rowAsked(prompt)].shift());
    const cases = linesOf("preds").map((line) => ({ criterion: "正確さ", answer: JSON.parse(line).pred }));
    const cwd = recordedSuite(cases, [{ judge: { model: judge.model(), scale: [1, 5], takes: 3 } }]);
    expect((await summaryOf(cwd)).metrics.judge).toMatchObject({ scored: 100, errors: 0 });
    expect((await rowsOf(cwd)).filter((row) => row.scores["judge.disagreement"] === 0)).toHaveLength(agreed);
  });
});

describeData("llmbar", "the pairwise judge on LLMBar", () => {
  test.each([
    ["GPT-4", { first: 95, second: 96, agreed: 95 }],
    ["ChatGPT", { first: 80, second: 83, agreed: 71 }],
  ])("%s's replies give its published counts", async (name, published) => {
    const counts = { first: 0, second: 0, agreed: 0 };
    for (const { input, output_1, output_2, label, results } of JSON.parse(
      read(`llmbar/${name}_Vanilla.result.json`),
    )) {
      const generate = async ({ messages: [{ content }] }) => {
        const order = fenced(content, "answer-A") === output_1 ? "swap = False" : "swap = True";
        return { text: results[0][order].completion[0] };
      };
      const { value } = await preferAnswer({ generate }, { input }, { text: output_1 }, { text: output_2 }, {});
      const gold = label === 1 ? "a" : "b";
      counts.first += value.first === gold;
      counts.second += value.second === gold;
      counts.agreed += value.first === value.second;
    }
    expect(counts).toEqual(published);
  });
});
