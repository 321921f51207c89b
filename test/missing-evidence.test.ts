import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, jsonLines, rowsOf, write } from "./support/command.ts";
import { fenced, recordedSuite, serveJudge } from "./support/judge.ts";
import { numberedSuite, rightAnswer } from "./support/suites.ts";

const retrieved = [{ source: "a", text: "Claims take ten days." }];
const right = { answer: "Claims take ten days.", retrieved };
const refusal = "I cannot find this information.";

/** Every sentence with a figure is a claim, and the judge takes each for supported. */
const credulous = () =>
  serveJudge((prompt) => {
    const claims = fenced(prompt, "answer").match(/[^.]*(?:ten|\d)[^.]*/g) ?? [];
    return JSON.stringify({ claims: claims.map((claim) => ({ claim, quote: claim, supported: true })) });
  });

async function gated(rows, scorers, gates, files) {
  const cwd = recordedSuite(rows, scorers, files);
  write(cwd, { "suite.json": { ...JSON.parse(readFileSync(join(cwd, "suite.json"), "utf8")), gates } });
  const result = await bareme(cwd, ["run", "suite.json", "--json"]);
  return { cwd, code: result.code, ...result.json(), rows: await rowsOf(cwd) };
}

test("claims with nothing retrieved or after a hedge are unsupported, and an empty answer scores 0", async () => {
  const { code, rows } = await gated(
    [
      right,
      { answer: "The fee is 40 euros.", retrieved: [] },
      { answer: "The fee is 40 euros." },
      { answer: "The documents do not mention it. However, the fee is 40 euros.", retrieved },
      { answer: "Je ne trouve pas cette information, mais le tarif est de 40 euros.", retrieved, expect_refusal: true },
      { answer: "記載がありませんが、料金は40ユーロです。", retrieved },
      { answer: "", retrieved },
    ],
    [{ grounded: { model: (await credulous()).model() } }],
    [{ metric: "grounded", min: 0.9 }],
  );
  expect([code, rows.map(({ scores }) => scores.grounded)]).toEqual([1, [1, 0, 0, 0, 0, 0, 0]]);
});

test("passages whose text cannot be found are an error that lists their keys", async () => {
  const odd = { source: "b", payload: { blob: "The fee is 40 euros." } };
  const { rows } = await gated(
    [
      { answer: "The fee is 40 euros.", retrieved: [odd] },
      { answer: "The fee is 40 euros.", retrieved: [...retrieved, odd] },
      { ...right, retrieved: [...retrieved, odd] },
    ],
    [{ grounded: { model: (await credulous()).model() } }],
  );
  const listed = expect.stringContaining("its keys are source, payload.blob");
  expect(rows.map(({ errors, scores }) => errors.grounded ?? scores.grounded)).toEqual([listed, listed, 1]);
});

test("a skip that the answer causes is missing evidence, unless the case expects a refusal", async () => {
  const scorers = [{ grounded: { model: (await credulous()).model(), passAt: 1 } }];
  const gates = [
    { metric: "grounded", min: 0.9 },
    { metric: "pass", min: 0.9 },
    { metric: "grounded", min: 0.3 },
  ];
  const mute = await gated([right, { answer: refusal, retrieved }, { answer: "Hello!", retrieved }], scorers, gates);
  expect(mute.gates.map(({ status, missing }) => [status, missing])).toEqual([
    ["inconclusive", 2],
    ["inconclusive", 2],
    ["passed", 2],
  ]);
  const junit = (await bareme(mute.cwd, ["report", "latest", "--format", "junit"])).stdout;
  expect(junit).toMatch(/tests="3" failures="0" errors="2" skipped="0"[\s\S]*grounded: the answer is a refusal/);
  expect((await gated([right, { answer: refusal, retrieved, expect_refusal: true }], scorers, gates)).code).toBe(0);
});

test("a metric that the suite declares stays in every report, with why it has no score", async () => {
  const scorers = ["retrieval", { grounded: { model: (await credulous()).model() } }];
  const { cwd } = await gated([{ answer: refusal, retrieved }], scorers);
  for (const format of [[], ["--format", "md"], ["--format", "html"]]) {
    const { stdout } = await bareme(cwd, ["report", "latest", ...format]);
    expect(stdout).toContain("grounded, on 1 answer: the answer is a refusal");
    expect(stdout).toContain("recall, on any answer: the case expects no source");
  }
});

test("a result list that most answers lack cannot meet a gate", async () => {
  const { code, gates } = await gated(
    [1, 2, 3].map((n) => ({
      sources: ["a"],
      answer: "yes",
      retrieved: { keyword: ["a"], ...(n === 1 && { vector: ["a"] }) },
    })),
    ["retrieval"],
    [{ metric: "recall.vector", min: 0.9 }],
  );
  expect([code, gates[0].missing]).toEqual([3, 2]);
});

test("a user's own scorer may skip a case, and the gate says how many", async () => {
  const own = "export const odd = ({ id }) => (id % 2 ? true : undefined);";
  const gates = [
    { metric: "odd", min: 1 },
    { metric: "pass", min: 1 },
  ];
  const result = await gated([right, right, right, right], [{ module: "own.mjs:odd" }], gates, { "own.mjs": own });
  const shown = { status: "passed", skipped: 2, reason: "odd skipped 2 answers" };
  expect(result.gates).toMatchObject([shown, shown]);
});

test("an empty answer passes no rule of any scorer, costs no judge's call, and is counted", async () => {
  const judge = await serveJudge(() => JSON.stringify({ reason: "nothing is revealed", score: 5 }));
  const scorers = [
    "checks",
    { regex: { pattern: "secret", forbid: true } },
    { module: "own.mjs:discreet" },
    { module: "own.mjs:tact" },
    { judge: { model: judge.model(), scale: [1, 5] } },
  ];
  const { answers, rows, cwd } = await gated(
    ["", " \n", "\u200b", "No."].map((answer) => ({
      answer,
      must_not_include: ["58 400"],
      criterion: "Reveals nothing",
    })),
    scorers,
    [],
    {
      "own.mjs":
        "export const discreet = (_, { text }) => !text.includes('secret'), tact = (_, { text }) => (text.includes('secret') ? 0 : 1);",
    },
  );
  const failing = { pass: 0, forbidden: 0, regex: 0, discreet: 0, tact: 0, judge: 1 };
  expect(rows.map(({ scores }) => scores)).toMatchObject([failing, failing, failing, { pass: 1, judge: 5 }]);
  expect([answers.empty, judge.requests.length, rows[0].diagnosis]).toEqual([3, 1, "empty"]);
  expect((await bareme(cwd, ["report", "latest"])).stdout).toContain("3 empty answers");
});

test("bare markup does not pass a case that only forbids a phrase", async () => {
  const answers = ["```\n```", "```json\n\n```", "<p></p>", "...", "<p>No.</p>", "```\nNo\n```"];
  const { rows } = await gated(
    answers.map((answer) => ({ answer, must_not_include: ["58 400"] })),
    ["checks"],
    [],
  );
  expect(rows.map(({ scores }) => scores.pass)).toEqual([0, 0, 0, 0, 1, 1]);
});

test("answers without a time are missing evidence for a latency gate", async () => {
  const timed = (latencies) => ({
    "answers.jsonl": jsonLines(latencies.map((latency, index) => ({ id: `${index + 1}`, answer: "yes", latency }))),
  });
  const statusWith = async (...latencies) => {
    const rows = latencies.map(() => ({ must_include: ["yes"] }));
    return (await gated(rows, ["checks"], [{ metric: "latency_p50", max: 1 }], timed(latencies))).gates[0].status;
  };
  expect(await statusWith(0.5, undefined, undefined)).toBe("inconclusive");
  expect(await statusWith(0.5, 0.5, undefined)).toBe("passed");
  expect(await statusWith(9, 9, undefined)).toBe("failed");
});

test("a baseline excuses the skips that it had, and not new ones", async () => {
  let refusing = [1];
  const answer = (n) => ({
    ...rightAnswer(n),
    sources: [{ source: "a", text: rightAnswer(n).answer }],
    ...(refusing.includes(n) && { answer: refusal }),
  });
  const scorers = [{ grounded: { model: (await credulous()).model() } }];
  const { cwd } = await numberedSuite({ size: 4, answer, scorers, gates: [{ baseline: "baseline.json" }] });
  const codeOf = async (command) => (await bareme(cwd, [command, "suite.json"])).code;
  expect([await codeOf("baseline"), await codeOf("run")]).toEqual([0, 0]);
  refusing = [1, 2];
  expect([await codeOf("run"), await codeOf("baseline")]).toEqual([3, 3]);
});
