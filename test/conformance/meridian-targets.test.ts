import { expect, test } from "vitest";
import { servedAssistant } from "../support/assistant.ts";
import { folder } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { runIn } from "../support/target.ts";

function run(target) {
  const [cases, corpus] = [dataPath("meridian/eval_set.yaml"), dataPath("meridian/corpus/md")];
  return runIn(folder({ "suite.json": { name: "meridian", cases, corpus, target, scorers: ["checks", "retrieval"] } }));
}

describeData("meridian", "targets on the Meridian set", () => {
  test("the example assistant answers all 65 questions over HTTP", async () => {
    const result = await run({ http: await servedAssistant(dataPath("meridian/corpus/md")) });
    const { metrics } = result.json();
    expect(result.errors).toEqual({});
    expect(metrics.pass).toMatchObject({ scored: 65, errors: 0 });
    expect(metrics.recall).toMatchObject({ scored: 59, skipped: 6 });
    expect(metrics.recall.mean).toBeGreaterThan(0.5);
    expect(metrics["recall.passages"].mean).toBeGreaterThan(metrics["recall.headings"].mean);
    expect(result.code).toBe(0);
  });

  test("the 30 recorded answers give a recall of 0.9375 over 24 cases, and the 35 others are errors", async () => {
    const result = await run({ recorded: dataPath("meridian/answers-sample.jsonl") });
    expect(result.json().metrics.recall).toMatchObject({ mean: expect.closeTo(0.9375, 10), scored: 24, errors: 35 });
    expect(Object.keys(result.errors)).toHaveLength(35);
    expect(result.code).toBe(3);
  });
});
