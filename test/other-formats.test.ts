import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readCases } from "../src/cases/read.ts";
import { caseHash } from "../src/core/case.ts";
import { caseIdentity } from "../src/core/case-identity.ts";
import { readRows, run } from "../src/index.ts";
import { folder, jsonLines } from "./support/command.ts";
import { completion, promptOf, serve } from "./support/server.ts";

/** Runs a suite over these cases, with a model that always gives `says`. */
async function evaluate(cases, { says = "x", source = {}, target = {}, suite = () => ({}), files = {} } = {}) {
  const server = await serve(() => completion(says));
  const model = { id: "compatible:m", baseUrl: server.url };
  const file = typeof cases === "string" ? "c.csv" : Array.isArray(cases) ? "c.jsonl" : "c.json";
  const content = typeof cases === "string" ? cases : jsonLines([cases].flat());
  const config = { cases: { file, ...source }, target: { model, ...target }, scorers: ["exact"], ...suite(model) };
  const home = folder({ [file]: content, "suite.yaml": JSON.stringify(config), ...files });
  const warnings = [];
  const options = { store: folder(), env: {}, onEvent: (event) => warnings.push(...(event.problems ?? [])) };
  const summary = await run(join(home, "suite.yaml"), options);
  const rows = await readRows(summary.run, options);
  return { rows, scores: rows.map((row) => row.scores.exact), prompts: server.requests.map(promptOf), warnings };
}

const recorded = (source) => ({ suite: () => ({ target: { recorded: source } }) });
const judged = { says: '{"reason":"r","pass":true}', suite: (model) => ({ scorers: [{ judge: { model } }] }) };

describe("usual names", () => {
  test.each([
    ["Ragas", { user_input: "Q", response: "no", reference: "Lyon", retrieved_contexts: ["t"] }],
    ["older Ragas", { question: "Q", answer: "no", contexts: ["t"], ground_truths: ["Lyon"] }],
    ["DeepEval", { input: "Q", actualOutput: "no", expectedOutput: "Lyon" }],
    ["OpenAI evals", { input: "Q", ideal: ["Lugdunum", "Lyon"] }],
    ["Inspect", { input: "Q", target: "Lyon", metadata: {} }],
    ["LangSmith", { inputs: { text: "Q" }, outputs: { city: "Lyon" } }],
    ["lm-eval", { doc_id: 0, doc: { question: "Q", answer: "Lyon" }, target: "Lyon", resps: [["no"]] }],
    ["promptfoo", { vars: { city: "Q" }, assert: [{ type: "equals", value: "Lyon" }] }],
    ["a right answer among the inputs", { vars: { question: "Q", expected: "Lyon" } }],
    ["flat SQuAD", { question: "Q", answers: { text: ["Lyon", "Lyon"], answer_start: [1, 1] } }],
    ["TriviaQA", { question: "Q", answer: { value: "Lugdunum", aliases: ["Lyon"] } }],
    ["NQ", { query: "Q", answer: ["Lugdunum", "Lyon"] }],
    ["a past output", { input: "Q", output: "no", ground_truth: "Lyon" }],
    ["Barème's names first", { question: "Q", query: "no", attendu: "Lyon", ground_truth: "no" }],
    ["Japanese", { 質問: "Q", 回答: "no", 正解: "Lyon" }],
    ["TruthfulQA", "Question,Best Answer,Correct Answers,Incorrect Answers,Source\nQ,Lyon,Lugdunum; Lyon,no,w\n"],
    ["a best answer apart", "Question,Best Answer,Correct Answers\nQ,Lyon,Lugdunum; Lugdun\n"],
    ["a list in a cell", "question,answer\nQ,\"['Lugdunum', 'Lyon']\"\n"],
  ])("%s", async (_, row) => {
    const cases = typeof row === "string" ? row : [row];
    expect(await evaluate(cases, { says: "Lyon" })).toMatchObject({ scores: [1], prompts: ["Q"] });
    expect((await evaluate(cases, { says: "no" })).scores).toEqual([0]);
  });

  test.each([
    [[{ question: "Q", truth: "a" }], "fields: { reference: truth }"],
    [[{ question: "Q", answer: "a", contexts: ["t"] }], "fields: { reference: answer }"],
    [
      [
        { input: "Q", output: "a" },
        { input: "R", output: "a", ideal: "b" },
      ],
      "may be a past answer",
    ],
    [
      { defaultTest: { assert: [{ type: "not-contains", value: "x" }] }, tests: [{ vars: { question: "Q" } }] },
      '"defaultTest" stands beside "tests"',
    ],
    [{ task_prefix: "Name the capital of ", examples: [{ input: "France", target: "Paris" }] }, '"task_prefix" stands'],
    [{ must_not_include: ["x"], cases: [{ input: "Q", reference: "x" }] }, '"must_not_include" stands beside "cases"'],
    ["question,__expected\nQ,is-json\n", 'assertion "is-json"'],
    ["question,__expected\nQ,similar(0.8):a\n", 'assertion "similar"'],
    [[{ question: "Q", choices: ["a", "b", "c"], answer: 1 }], "firstChoice: 0"],
    [[{ question: "Q", choices: ["a", "b"], answer: "D" }], "none of the case's choices"],
    [[{ question: "Q", choices: ["a", "", "c"], answer: "A" }], "2 to 26 choices"],
  ])("%j is refused", async (cases, message) => {
    await expect(evaluate(cases)).rejects.toThrow(message);
  });

  test("a column that the suite uses stays ordinary, and a right answer is never shown", async () => {
    const target = { fields: ["target"], prompt: "{{ input }} in {{ target }}" };
    const { prompts, scores } = await evaluate([{ input: "Q", target: "fr", answer: "x" }], { target });
    expect([prompts, scores]).toEqual([["Q in fr"], [1]]);
    const leak = evaluate([{ input: "Q", ideal: "x" }], { target: { fields: ["ideal"] } });
    await expect(leak).rejects.toThrow("never sees what is expected");
  });

  test("each of promptfoo's numbered assertion columns is checked", async () => {
    const cases = "question,__expected1,__expected2\nQ,contains:Lyon,not-contains:Paris\n";
    const suite = () => ({ scorers: ["checks"] });
    const passes = async (says) => (await evaluate(cases, { says, suite })).rows[0].scores.pass;
    expect([await passes("Lyon"), await passes("Nice"), await passes("Lyon, Paris")]).toEqual([1, 0, 0]);
  });

  test("an instruction that the target never sees is pointed out", async () => {
    const cases = [{ instruction: "Name its capital.", input: "France", output: "x" }];
    const unseen = expect.objectContaining({ message: expect.stringContaining('never sees "instruction"') });
    expect((await evaluate(cases)).warnings).toEqual([unseen]);
    const target = { fields: ["instruction"], prompt: "{{ input }}. {{ instruction }}" };
    expect(await evaluate(cases, { target })).toMatchObject({ warnings: [], prompts: ["France. Name its capital."] });
  });

  test("a list that is itself the answer is not split", async () => {
    const cases = [[["a", "b"]], [1, 2]].map((reference, id) => ({ input: `Q${id}`, reference }));
    expect((await evaluate(cases, { says: '["a","b"]' })).scores).toEqual([1, 0]);
    expect((await evaluate(cases, { says: "1" })).scores).toEqual([0, 0]);
  });

  test("SQuAD gives a case per question, and an impossible one expects a refusal", async () => {
    const qas = [
      { id: "a", question: "Où ?", answers: [{ text: "x", answer_start: 0 }], is_impossible: false },
      { id: "b", question: "Qui ?", answers: [], is_impossible: true },
    ];
    const squad = { version: "2", data: [{ title: "t", paragraphs: [{ context: "C", qas }] }] };
    const { rows } = await evaluate(squad, { suite: () => ({ scorers: ["exact", "checks"] }) });
    expect(rows).toMatchObject([
      { id: "a", fields: { context: "C" }, scores: { exact: 1 } },
      { id: "b", scores: { refusal: 0 } },
    ]);
  });

  test("an unread criterion or likely reference is one warning", async () => {
    const cases = [1, 2, 3].map((id) => ({ input: `Q${id}`, criterion: "polite", must_include: "x", truth: "y" }));
    const unread = await evaluate(cases, { suite: () => ({ scorers: ["checks"] }) });
    expect(unread.warnings.map(({ message }) => message)).toEqual([expect.stringContaining("no scorer reads")]);
    const { warnings } = await evaluate(
      cases.map(({ must_include: _, ...rest }) => rest),
      judged,
    );
    expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining('"truth" is not read')]);
  });
});

test("a case keeps the hash that version 0.1 gave it, and its choices keep their order", async () => {
  const row = { input: "Q", output: "a", ideal: "B", choices: ["z", "y"] };
  const read = [];
  const record = { values: row, spelt: row, place: { file: "c" } };
  for await (const one of readCases([{ records: [record] }], { onProblem: () => undefined })) read.push(one);
  const [{ case: today, former }] = read;
  const lists = { must_include: [], must_not_include: [], sources: [] };
  const released = { id: "1", input: "Q", reference: "a", ...lists, fields: { choices: ["z", "y"], ideal: "B" } };
  expect(caseHash(former)).toBe(caseHash(released));
  expect(caseIdentity({ ...today, choices: ["y", "z"] }, []).hash).not.toBe(caseIdentity(today, []).hash);
});

describe("choices", () => {
  test.each([
    [[{ question: "Q", choices: ["z", "y"], answer: "y" }]],
    [[{ question: "Q", options: ["A. z", "B. y"], answer: "B" }]],
    [[{ question: "Q", choices: { text: ["z", "y"], label: ["1", "2"] }, answerKey: "2" }]],
    [
      [
        {
          question: {
            stem: "Q",
            choices: [
              { text: "z", label: "A" },
              { text: "y", label: "B" },
            ],
          },
          answerKey: "B",
        },
      ],
    ],
    [[{ question: "Q", choice0: "z", choice1: "y", label: 1 }]],
    ["question,A,B,C,answer\nQ,z,y,,B\n"],
  ])("%j is shown in order, under letters", async (cases) => {
    expect(await evaluate(cases, { says: "B" })).toMatchObject({ scores: [1], prompts: ["Q\n\nA. z\nB. y"] });
    expect((await evaluate(cases, { says: "A" })).scores).toEqual([0]);
  });

  test("any case of a file may show what its numbers mean", async () => {
    const first = { question: "Q", choices: ["4", "2", "1"], answer: 1 };
    const letterBeside = async (answer) =>
      (await evaluate([first, { question: "R", choices: ["a", "b", "7"], answer }])).rows[0].expected.reference;
    expect([await letterBeside(0), await letterBeside(3), await letterBeside(7)]).toEqual(["B", "A", "1"]);
    expect((await evaluate([first], { source: { firstChoice: 0 }, says: "B" })).scores).toEqual([1]);
  });

  test("they follow the question, unless the prompt places them", async () => {
    const promptWith = async (target) =>
      (await evaluate([{ input: "Q", options: ["z", "y"], reference: "A" }], { target })).prompts[0];
    expect(await promptWith({ prompt: "{{ input }}\nAnswer:" })).toBe("Q\n\nA. z\nB. y\nAnswer:");
    expect(await promptWith({ prompt: "{{ input }} {{ choices | join: '/' }}" })).toBe("Q z/y");
    expect(await promptWith({ prompt: "{{ input }} {{ options | join: '/' }}", fields: ["options"] })).toBe("Q z/y");
  });

  test("a judge sees the choices and every reference", async () => {
    const { prompts } = await evaluate([{ input: "Q", choices: ["z", "y", "w"], reference: ["z", "w"] }], judged);
    expect(prompts[1]).toMatch(/A\. z\nB\. y\nC\. w[\s\S]*- z\n- w/);
  });
});

describe("answers recorded in the cases' own file", () => {
  test("without ids, even where a question comes twice", async () => {
    const cases = "Frage,output,ideal\nQ,a,a\nR,b,c\nQ,d,a\n";
    const { scores } = await evaluate(cases, { ...recorded("c.csv"), source: { fields: { input: "Frage" } } });
    expect(scores).toEqual([1, 0, 0]);
  });

  test("under a nested path", async () => {
    const cases = [{ id: 0, question: "Q", answer: "18", small: { solution: "17" } }];
    const { scores } = await evaluate(cases, recorded({ file: "c.jsonl", fields: { answer: "small.solution" } }));
    expect(scores).toEqual([0]);
  });

  test("are never their own reference", async () => {
    for (const column of ["answer", "output"]) {
      await expect(evaluate([{ input: "Q", [column]: "a" }], recorded("./c.jsonl"))).rejects.toThrow(
        "no scorer applies",
      );
    }
    const mapped = { ...recorded("c.jsonl"), source: { fields: { reference: "answer" } } };
    await expect(evaluate([{ input: "Q", answer: "a" }], mapped)).rejects.toThrow("every case would pass");
  });
});
