import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { inProcess as bareme, folder, jsonLines, parseLines, spawned, write } from "./support/command.ts";
import { serveJudge } from "./support/judge.ts";

const audit = async (cwd) => (await bareme(cwd, ["audit", "evals", "--json"])).json();
const read = (cwd, file) => readFileSync(join(cwd, file), "utf8");

/** What is left to do, by point. */
const gapsOf = ({ points }) =>
  Object.fromEntries(
    points
      .filter(({ earned }) => !earned)
      .map(({ topic, level, missing }) => [`${topic} ${level}`, missing.join("; ")]),
  );
const saying = (text) => expect.stringContaining(text);

async function starter() {
  const cwd = folder({ ".git/HEAD": "" });
  await bareme(cwd, ["init", "rag", "evals", "--ci", "cloudbuild"]);
  const cases = parseLines(read(cwd, "evals/golden/assistant.jsonl"));
  return { cwd, cases, suite: parse(read(cwd, "evals/suite.yaml")) };
}

test("the starter climbs to 14 as the evidence appears, and loses each point with its evidence", async () => {
  const { cwd, suite, cases } = await starter();
  expect(await audit(cwd)).toMatchObject({ score: 4, max: 14, ready: false, next: saying("Scoring: add a judge") });

  const judge = await serveJudge(() => '{"reason": "Right.", "pass": true}');
  const judgedBy = (name) => ({ ...suite, scorers: [...suite.scorers, { judge: { model: judge.model(name) } }] });
  write(cwd, {
    "evals/suite.yaml": judgedBy("judge-2026-01-01"),
    "labels.jsonl": jsonLines(cases.slice(0, 15).map(({ id }) => ({ id, score: 1 }))),
  });
  await bareme(cwd, ["baseline", "evals"]);
  await bareme(cwd, ["calibrate", "latest", "--labels", "labels.jsonl"]);
  await bareme(cwd, ["prove", "evals"]);
  expect(gapsOf(await audit(cwd))).toEqual({
    "Cases 2": saying("referencesReviewed"),
    "Pipeline 2": expect.stringMatching(/^once .*requiredCheck/),
  });

  const declared = { referencesReviewed: true, requiredCheck: true };
  write(cwd, { "evals/suite.yaml": { ...judgedBy("judge-2026-01-01"), declared } });
  const { stdout } = await bareme(cwd, ["audit", "evals"]);
  expect(stdout).toContain("14/14, 2 of them declared  ready");
  expect(stdout).toContain("seen to block (declared)");

  const edited = {
    "conges-001": { checks: ["citation"] },
    "conges-002": { reviewed: false, sources: [], checks: ["contient"] },
  };
  write(cwd, {
    "evals/suite.yaml": { ...judgedBy("judge-latest"), corpus: undefined, declared },
    "evals/golden/assistant.jsonl": jsonLines(cases.map((one) => ({ ...one, ...edited[one.id] }))),
    "evals/baseline.json": { ...JSON.parse(read(cwd, "evals/baseline.json")), repeats: 2 },
    "evals/BASELINE.md": read(cwd, "evals/BASELINE.md").replace(/(## Updating.*)[\s\S]*/, "$1\r\n"),
  });
  const worse = await audit(cwd);
  expect(worse).toMatchObject({ score: 6, unreviewed: 1, next: saying("Judge: name a dated version") });
  expect(gapsOf(worse)).toEqual({
    "Cases 2": saying("1 case marked `reviewed: false`"),
    "Scoring 2": saying("conges-001"),
    "Judge 1": saying("compatible:judge-latest"),
    "Judge 2": saying("it has none"),
    "Retrieval 2": saying("conges-002"),
    "Baseline 2": saying("3 repeats"),
    "Pipeline 2": saying("the suite has changed"),
    "Upkeep 2": saying("add a section"),
  });
});

test("a second point waits for its first, and a run that a gate blocked is evidence", async () => {
  const { cwd, suite, cases } = await starter();
  write(cwd, {
    "evals/suite.yaml": { ...suite, declared: { referencesReviewed: true, requiredCheck: true } },
    "evals/BASELINE.md": "| Taux | à compléter |\n\n## Mettre à jour le jeu de cas\n\nRelire, puis mesurer.\n",
    "evals/baseline.json": "{",
  });
  await spawned(cwd, ["run", "evals"], { ASSISTANT_GUARDRAILS: "off" });
  const blocked = await audit(cwd);
  expect(blocked.points[11]).toMatchObject({
    status: "declared",
    evidence: expect.arrayContaining([saying("a gate blocked run")]),
  });
  expect(blocked.points[13]).toMatchObject({ status: "waiting", earned: false });
  expect(gapsOf(blocked)).toMatchObject({ "Upkeep 1": saying("à compléter"), "Baseline 1": saying("damaged") });

  write(cwd, {
    "evals/golden/assistant.jsonl": jsonLines(cases.slice(1)),
    "cloudbuild.yaml": read(cwd, "cloudbuild.yaml").replace("code=$?", "true"),
    ".github/workflows/broken.yml": "a: [",
  });
  expect(gapsOf(await audit(cwd))).toMatchObject({
    "Cases 1": "add 1 case to reach 30; meet the declared counts: frequent has 11 of 12",
    "Cases 2": "",
    "Pipeline 1": saying("remove || true from cloudbuild.yaml"),
  });

  write(cwd, { "evals/golden/assistant.jsonl": jsonLines([...cases, cases[0]]) });
  expect((await bareme(cwd, ["audit", "evals"])).code).toBe(2);
});
