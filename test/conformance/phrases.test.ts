import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { exact } from "../../src/scorers/exact.ts";
import { finalChoice } from "../../src/text/final-answer/choice.ts";
import { Statements } from "../../src/text/statements.ts";
import { parseLines } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";

const rowsOf = (...path) => parseLines(readFileSync(dataPath(...path), "utf8"));

describeData("evouna-nq", "required phrases on EVOUNA's Natural Questions", () => {
  test("agree with the annotators no less than version 0.1.0, and pass no more wrong answers", () => {
    const pairs = rowsOf("evouna-nq", "nq.jsonl")
      .filter((row) => !row.golden_answer.includes("/"))
      .flatMap((row) =>
        ["fid", "gpt35", "chatgpt", "gpt4", "newbing"]
          .filter((system) => typeof row[`judge_${system}`] === "boolean")
          .map((system) => [
            new Statements(String(row[`answer_${system}`] ?? "")).says(row.golden_answer),
            row[`judge_${system}`],
          ]),
      );
    const count = (ours, theirs) => pairs.filter(([a, b]) => a === ours && b === theirs).length;
    const [both, falsePasses, falseFailures, neither] = [
      count(true, true),
      count(true, false),
      count(false, true),
      count(false, false),
    ];
    const kappa =
      (2 * (both * neither - falsePasses * falseFailures)) /
      ((both + falsePasses) * (falsePasses + neither) + (both + falseFailures) * (falseFailures + neither));
    process.stdout.write(`kappa ${kappa.toFixed(4)}, ${falsePasses} false passes, ${falseFailures} false failures\n`);
    expect(pairs).toHaveLength(2830);
    expect(Number(kappa.toFixed(3))).toBeGreaterThanOrEqual(0.592);
    expect(falsePasses).toBeLessThanOrEqual(16);
  });
});

describeData("gsm8k-solutions", "final numbers on GSM8K", () => {
  test.each([
    ["6b_finetuning", 286],
    ["175b_verification", 742],
  ])("reproduce every flag of %s", async (model, right) => {
    const scorer = await exact.build({ extract: "number" });
    const rows = rowsOf("gsm8k-solutions", "solutions.jsonl");
    const passed = rows.filter(({ question, answer, [model]: { solution } }) => {
      return scorer.score({ input: question, reference: answer, fields: {} }, { text: solution }).exact.value.pass;
    });
    expect(passed.map(({ id }) => id)).toEqual(rows.filter((row) => row[model].is_correct).map(({ id }) => id));
    expect(passed).toHaveLength(right);
  });
});

describeData("mmlu-pro-completions", "final choices on MMLU-Pro", () => {
  test("are the authors' letters, but where their first match is not the last word", () => {
    const rows = rowsOf("mmlu-pro-completions", "completions.jsonl").map((row) => ({
      ...row,
      ours: finalChoice(row.text, row.options),
    }));
    const found = rows.filter(({ pred }) => pred);
    const differing = found.filter(({ ours, pred }) => ours !== pred);
    const more = rows.filter(({ ours, pred }) => ours && !pred);
    process.stdout.write(`${found.length - differing.length} of ${found.length} agree; ${more.length} more found\n`);
    expect(found).toHaveLength(913);
    // The authors' pattern takes the first letter after "answer is", whatever follows.
    const laterAnswer = [624, 2928, 5088, 5856, 5904, 5952, 10080, 11376];
    const severalOptions = [1200, 3072, 3456, 5520, 6960, 7008, 7008, 7296, 8112];
    const noOption = [7248, 11472, 11952];
    const ids = (some) => some.map((row) => row.question_id).sort((a, b) => a - b);
    expect(ids(differing.filter(({ ours }) => ours))).toEqual(laterAnswer);
    expect(ids(differing.filter(({ ours }) => !ours))).toEqual([...severalOptions, ...noOption].sort((a, b) => a - b));
    expect(more.map((row) => `${row.question_id} ${row.ours}`)).toEqual(["3312 C", "8688 C", "10032 H", "10368 H"]);
  });
});
