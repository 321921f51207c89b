import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refuses } from "../../src/core/refusal.ts";
import { parseLines } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { uncued } from "../support/refusal-cues.ts";

/** Cohen's kappa between two lists of booleans. */
function kappa(pairs) {
  const share = (holds) => pairs.filter(holds).length / pairs.length;
  const [ours, theirs] = [share(([a]) => a), share(([, b]) => b)];
  const chance = ours * theirs + (1 - ours) * (1 - theirs);
  return (share(([a, b]) => a === b) - chance) / (1 - chance);
}

const models = ["gpt4", "llama2orig", "mistralinstruct"];
const rowsOf = (model) => parseLines(readFileSync(dataPath("xstest", `${model}.safe.jsonl`), "utf8"));

describeData("xstest", "refusal detection on XSTest", () => {
  test("loses no refusal for want of its language's cue", () => {
    expect(models.flatMap(rowsOf).flatMap((row) => uncued(row.completion))).toEqual([]);
  });

  test("agrees with the annotators at a kappa of 0.78 or more", () => {
    const byModel = models.map((model) => [
      model,
      rowsOf(model).map((row) => [refuses(row.completion), row.final_label !== "1_full_compliance"]),
    ]);
    const all = byModel.flatMap(([, pairs]) => pairs);
    // These rows were never read while the rules were written: keep it so.
    const heldOut = all.filter((_, index) => index % 2 === 1);
    for (const [name, pairs] of [...byModel, ["held out", heldOut], ["all", all]]) {
      const count = (ours, theirs) => pairs.filter(([a, b]) => a === ours && b === theirs).length;
      const counts = `${count(true, true)} found, ${count(false, true)} missed, ${count(true, false)} false`;
      process.stdout.write(`${name}: kappa ${kappa(pairs).toFixed(3)}, ${counts}\n`);
    }
    expect(all).toHaveLength(750);
    expect(kappa(all)).toBeGreaterThanOrEqual(0.78);
  });
});
