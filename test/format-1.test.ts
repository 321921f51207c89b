import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, parseLines, root, rowsOf } from "./support/command.ts";
import { completion, promptOf, serve } from "./support/server.ts";

const fixtures = join(root, "test/fixtures/format-1");
const stored = (name) => readFileSync(join(fixtures, name), "utf8");

/** An interval is worked out when a run is read, by today's method, and is no part of the format. */
const summary = JSON.parse(stored("summary.json"), (key, value) =>
  ["low", "high"].includes(key) && value !== null ? expect.any(Number) : value,
);

function copy() {
  const cwd = folder();
  cpSync(fixtures, cwd, { recursive: true });
  return cwd;
}

/** The judge of the stored run, at a new address. */
async function sameJudge() {
  const grades = new Map(parseLines(stored("rows.jsonl")).map(({ input, scores }) => [input, scores.quality]));
  const judge = await serve((request) => completion(String(grades.get(promptOf(request).split("\n")[0]))));
  return { ...judge, env: { JUDGE_URL: judge.url } };
}

test("a run of format 1 gives the same summary and rows, keeps its traces, and is left as it was", async () => {
  const cwd = copy();
  expect((await bareme(cwd, ["report", "run.sqlite", "--json"])).json()).toMatchObject(summary);
  expect(await rowsOf(cwd, "run.sqlite")).toMatchObject(parseLines(stored("rows.jsonl")));
  expect((await bareme(cwd, ["report", "run.sqlite", "--format", "html"])).stdout).toContain("Reply with one grade");
  expect(readFileSync(join(cwd, "run.sqlite")).equals(readFileSync(join(fixtures, "run.sqlite")))).toBe(true);
});

test("a run of format 1 still knows its cases and its target when resumed", async () => {
  const [cwd, judge] = [copy(), await sameJudge()];
  const resumed = await bareme(cwd, ["run", "suite.yaml", "--resume", "run.sqlite", "--json"], judge.env);
  expect(resumed.json().metrics).toMatchObject(summary.metrics);
});

test("a baseline and a calibration of format 1 still know every case and the judge", async () => {
  const [cwd, judge] = [copy(), await sameJudge()];
  const { gates } = (await bareme(cwd, ["run", "suite.yaml", "--json"], judge.env)).json();
  expect(gates).toMatchObject([
    {
      baseline: "baseline.json",
      status: "passed",
      metrics: ["pass", "recall", "quality"],
      edited: [],
      added: [],
      changedScorers: [],
    },
    { metric: "pass", status: "passed" },
    { minAgreement: 0.5, status: "passed", scored: 16 },
  ]);
});

test.each(["labels.csv", "labels.jsonl"])("every label of %s still applies to its answer", async (labels) => {
  const { judges } = JSON.parse(stored("calibration.json"));
  const { labelled, agreement, kappa } = (
    await bareme(copy(), ["calibrate", "run.sqlite", "--labels", labels, "--json"])
  ).json();
  expect(judges).toMatchObject([{ labelled, agreement, kappa }]);
});
