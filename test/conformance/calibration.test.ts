import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cover, hanna, promised } from "../../bench/coverage-simulation.ts";
import { bareme, folder, jsonLines, parseLines, write } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { fenced, serveJudge } from "../support/judge.ts";
import { readOff, recordedRun, scoring } from "../support/scored-runs.ts";

describeData("hanna", "calibration on HANNA", () => {
  test("BLEU against three raters' relevance gives the published correlations", async () => {
    const all = parseLines(readFileSync(dataPath("hanna/scores.jsonl"), "utf8"));
    const stories = all.filter(({ system }) => system !== "Human");
    const cwd = folder();
    await recordedRun(cwd, "answers", scoring(stories.map(({ BLEU }) => BLEU)), [readOff({ scale: [0, 100] })]);
    const labels = stories.flatMap((story, index) =>
      [1, 2, 3].map((rater) => ({ id: `c${index + 1}`, rater, score: story[`Human ${rater} RE`] })),
    );
    write(cwd, { "labels.jsonl": jsonLines(labels) });
    const result = (await bareme(cwd, ["calibrate", "latest", "--labels", "labels.jsonl", "--json"])).json();
    expect([result.labelled, result.raters]).toEqual([960, 3]);
    expect([result.pearson, result.spearman, result.kendall].map((value) => value.toFixed(6))).toEqual([
      "0.112428",
      "0.104094",
      "0.073779",
    ]);
  });

  test("the corrected interval holds the people's mean, and is narrower than the labels' own", () => {
    const results = Object.values(hanna(dataPath("hanna/scores.jsonl"))).flatMap((stories) => cover(stories, 1000));
    expect(results).toHaveLength(12);
    for (const { covered, width } of results) expect([covered >= promised, width < 1]).toEqual([true, true]);
  });
});

describeData("llmbar", "compare --judge on LLMBar", () => {
  test.each([
    ["GPT-4", 95],
    ["ChatGPT", 71],
  ])("%s's replies agree in both orders on %d pairs, and the others are ties", async (name, agreed) => {
    const pairs = JSON.parse(readFileSync(dataPath(`llmbar/${name}_Vanilla.result.json`), "utf8"));
    const judge = await serveJudge((prompt) => {
      const [first, second] = ["answer-A", "answer-B"].map((tag) => fenced(prompt, tag));
      const replies = pairs.flatMap(({ output_1, output_2, results: [result] }) => [
        ...(output_1 === first && output_2 === second ? [result["swap = False"]] : []),
        ...(output_2 === first && output_1 === second ? [result["swap = True"]] : []),
      ]);
      return replies[0].completion[0];
    });
    const cwd = folder();
    const runs = [];
    for (const side of ["output_1", "output_2"]) {
      const rows = pairs.map((pair) => ({ input: pair.input, reference: "-", answer: pair[side] }));
      runs.push(await recordedRun(cwd, side, rows, ["exact"]));
    }
    const flags = ["--judge", "compatible:replay", "--judge-url", judge.url, "--json"];
    const result = (await bareme(cwd, ["compare", ...runs, ...flags])).json().pairs;
    expect(result).toMatchObject({ judged: 100, consistent: agreed, ties: 100 - agreed, errors: 0 });
    expect([result.wins + result.losses, result.consistency.mean]).toEqual([agreed, agreed / 100]);
  });
});
