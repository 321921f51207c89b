import { folder, jsonLines } from "./command.ts";
import { completion, promptOf, serve } from "./server.ts";

/** Cases `c1` to `cN`, whose right answer says `fact K`. Every third one is a `trap`. */
export const numberedCases = (size) =>
  Array.from({ length: size }, (_, index) => ({
    id: `c${index + 1}`,
    category: (index + 1) % 3 === 0 ? "trap" : "plain",
    question: `question ${index + 1}`,
    reference: `fact ${index + 1}`,
    must_include: [`fact ${index + 1}`],
  }));

export const rightAnswer = (number) => ({ answer: `It is fact ${number}.` });

/**
 * A suite of numbered cases in a scratch folder, with an HTTP target that calls `answer(number, repeat, response)`
 * and, where `judge(number)` is given, a pass-or-fail judge.
 */
export async function numberedSuite({ size = 6, answer = rightAnswer, judge, ...keys } = {}) {
  const target = await serve(({ body }, response) =>
    answer(Number(body.question.slice(9)), Number(body.repeat), response),
  );
  const judging = judge && (await serve((request) => judge(Number(/question (\d+)/.exec(promptOf(request))[1]))));
  const suite = {
    name: "numbered",
    cases: "cases.jsonl",
    target: { http: { url: target.url, body: { question: "{{ input }}", repeat: "{{ repeat }}" }, retries: 0 } },
    scorers: [
      "checks",
      ...(judge
        ? [
            {
              judge: {
                model: { id: "compatible:j-1", baseUrl: judging.url, retries: 0, price: { input: 1000, output: 0 } },
              },
            },
          ]
        : []),
    ],
    ...keys,
  };
  return {
    cwd: folder({ "suite.json": suite, "cases.jsonl": jsonLines(numberedCases(size)) }),
    suite,
    target,
    judge: judging,
  };
}

export const verdict = (pass) => completion(JSON.stringify({ reason: "as compared", pass }));

/** What two runs of one suite must have in common. */
export const figuresOf = ({ status, cases, metrics, categories, gates, diagnoses }) => ({
  status,
  cases,
  metrics,
  categories,
  gates,
  diagnoses,
});

export async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 5));
}
