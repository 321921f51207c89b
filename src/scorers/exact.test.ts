import { describe, expect, test } from "vitest";
import { exact } from "./exact.ts";

const caseOf = (fields) => ({ id: "c", input: "?", must_include: [], must_not_include: [], fields: {}, ...fields });

/** For each answer: 1, 0, or "none" when it is counted as giving no final answer. */
async function grades(options, fields, answers) {
  const scorer = await exact.build(options);
  return answers.map((answer) => {
    const scores = scorer.score(caseOf(fields), typeof answer === "string" ? { text: answer } : answer);
    const { value } = scores.exact.value;
    return [answer, scores["exact.unanswered"]?.value.value === 1 && value === 0 ? "none" : value];
  });
}

async function check(options, fields, right, wrong = [], none = []) {
  const expected = [...right.map((a) => [a, 1]), ...wrong.map((a) => [a, 0]), ...none.map((a) => [a, "none"])];
  expect(await grades(options, fields, [...right, ...wrong, ...none])).toEqual(expected);
}

describe("the whole answer", () => {
  test.each([
    ["310.0", ["310", "**310.00**."], ["3100", "-310"]],
    ["2.5", ["2,50", "5/2"], ["25"]],
    ["1234", ["1,234", "1 234"], ["1.234"]],
    ["1.234", ["1.2340"], ["1234", "1,234"]],
    ["5", ["five", "五"], ["5M", "$5", "5%"]],
    ["B", ["(B)", "[b]", "B)", "（Ｂ）", "b."], ["(C)", "AB"]],
    ["USA", ["usa"], ["US"]],
  ])("is loosely %j", (reference, right, wrong) => check({ loose: true }, { reference }, right, wrong));

  test("keeps every digit of a JSON number, and tells it from a string", () =>
    check(
      {},
      { reference: '{"id": 9007199254740993, "rate": [1.0, "2"]}' },
      ['{"rate":[1,"2"],"id":9007199254740993}', '```json\n{"id":9.007199254740993e15,"rate":[1,"2"]}\n```'],
      ['{"id":9007199254740992,"rate":[1,"2"]}', '{"id":9007199254740993,"rate":[1,2]}', "{"],
    ));

  test("may be any of the references", () =>
    check({}, { reference: "NYC", references: ["NYC", "New York"] }, ["NYC", "New York"], ["York"]));

  test.each(["B", "Paris"])("may be the letter or the text of the choice %j", (reference) =>
    check({}, { reference, choices: ["Lyon", "Paris"] }, ["B", "Paris", "B. Paris"], ["A", "Lyon", "A. Paris"]),
  );

  test("is a letter before it is a choice's text", () =>
    check({}, { reference: "B", choices: ["B", "A"] }, ["B"], ["A"]));

  test("keeps the identity that baselines know", async () => {
    expect(JSON.stringify((await exact.build({})).identity)).toBe('{"field":"reference","loose":false}');
  });
});

describe("the final answer", () => {
  test("is a number", () =>
    check(
      { extract: "number" },
      { input: "What do 3 boxes of 400 cost?", reference: "3 * 400 = <<3*400=1200>>1200\n#### 1,200" },
      [
        ...["1200", "So 3 * 400 = $1,200.00.", "The answer is 1200. That took 2 steps.", "\\boxed{1{,}200}"],
        ...["**Final answer:**\n\n$1200", "La réponse est 1 200 euros.", "答えは1200円です。", "合計は千二百円です。"],
        ...["They cost $1200 for 3 boxes. Hope this helps!", "It is **1200** after 2 steps.", "It is 1200, not 900."],
        ...[
          "The answer is 900. Wait: the answer is 1200.",
          "The answer is 3 * 400 = 1200",
          '{"answer":1200,"steps":2}',
        ],
        ...["So:\nA: 1200\n\nQ: And 4 boxes?\nA: 1600", "#### 1. Multiply\nThat makes 1200."],
        "3 boxes of 400 make 1200.",
        ...[
          "First, the result is 400.\nThree make 1200.",
          "#### 1200\nChecked in 2 steps.",
          "The total is 1200 for 2 people.",
        ],
      ],
      [
        "-1200",
        "The answer is 1.200",
        "First 1200, then half.\n#### 600",
        "The answer is 1200 million",
        "1200/7",
        "The answer is 1200. Actually, I made a mistake: it is 1300.",
      ],
      [
        ...["", "I don't know.", "The answer is not 1200.", "The answer is 1200 or 1300.", "Between 900 and 1200."],
        ...[
          "1100-1200",
          "The answer is 1200, 1300 or 1400",
          "So we get 1200 *",
          "So 2 * 1200",
          "It may be 1200. The answer cannot be determined.",
        ],
        ...[
          "I cannot confirm 1200.",
          "答えは1200か1300です。",
          "\\boxed{1200\\pi}",
          { text: "So far 1200", finish: "length" },
        ],
      ],
    ));

  test.each([
    ["0.5", "The answer is \\frac{1}{2}"],
    ["-7/2", "x = -3.5"],
    ["28", "\\boxed{28\\%}"],
    ["12", "She has twelve."],
  ])("%j is the number of %j", (reference, answer) => check({ extract: "number" }, { reference }, [answer]));

  test.each(["B", "(b)", "Paris", "It is on the Seine. The answer is B."])("is the choice %j", (reference) =>
    check(
      { extract: "choice" },
      { reference, choices: ["Lyon", "Paris", "Nice", "A village"] },
      [
        ...[
          "B",
          "(b)",
          "B. Paris",
          "**B) Paris**\nIt is the capital.",
          "Paris.",
          "The answer is Paris.",
          "\\boxed{\\text{B}}",
        ],
        ...["Answer: **B**", "The correct answer is:\n\nB. Paris", "La bonne réponse est la B.", "正解は（Ｂ）です。"],
        ...[
          "The answer is (A). On reflection, the answer is (B).",
          "Option B is correct.",
          "The answer is B, A is a trap.",
        ],
        ...[
          "The answer is (B).\n\nQuestion: And Italy?\nThe answer is (C).",
          '{"answer": "B"}',
          "Réponse : b",
          "I think it's B.",
          "A: B",
          "The answer is 'B'",
          "Bが正しいです",
        ],
      ],
      [
        "A",
        "The answer is A village.",
        "The answer is B. Wait, no, it's C.",
        "The answer is (B). No, the answer is (C).",
        "B is tempting, but the answer is C",
      ],
      [
        ...["", "A city on the Seine.", "The answer is a city.", "The answer is B or C.", "The answer is (B), (C)."],
        ...[
          "The answer is not B.",
          "The answer is (Both).",
          "A. Lyon\nB. Paris",
          "The answer is E",
          "答えはBではありません。",
        ],
        ...["I think so.", "I don't think the answer is B.", "B) Paris or C) Nice"],
      ],
    ),
  );

  test.each(["\\frac{1}{2}", "Halve it: $\\boxed{\\dfrac12}$."])("is boxed as in %j", (reference) =>
    check(
      { extract: "boxed" },
      { reference },
      ["\\boxed{1}, no: \\boxed{\\frac{1}{2}}", "\\boxed{ 0.5 }", "\\boxed{x = 1/2}"],
      ["\\boxed{\\frac{1}{3}}", "\\boxed{-\\frac{1}{2}}", "\\boxed{\\frac{1}{2}x}"],
      ["1/2", "\\boxed{}", "\\boxed{\\frac{1}{2}", "$\\boxed{1}$ or $\\boxed{0.5}$"],
    ),
  );

  test("is compared as LaTeX", () =>
    check(
      { extract: "boxed" },
      { reference: "\\left( 3, \\frac{\\pi}{2} \\right)" },
      ["\\boxed{(3,\\frac{\\pi}{2})}"],
      ["\\boxed{[3,\\frac{\\pi}{2})}"],
    ));

  test.each([
    ["number", { reference: "Paris" }],
    ["number", { reference: "12", references: ["12", "many"] }],
    ["choice", { reference: "Rome", choices: ["Lyon", "Paris"] }],
    ["choice", { reference: "C", choices: ["Lyon", "Paris"] }],
    ["boxed", { reference: "We add them and get 12." }],
  ])("a reference with no %s is an error, and never a score", async (extract, fields) => {
    const scorer = await exact.build({ extract });
    expect(scorer.verify(caseOf(fields))).toEqual([expect.stringContaining("exact finds no")]);
    expect(() => scorer.score(caseOf(fields), { text: "12" })).toThrow("exact finds no");
  });
});
