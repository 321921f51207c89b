import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { inProcess as bareme, folder, jsonLines, parseLines, spawned, write } from "./support/command.ts";
import { serveJudge } from "./support/judge.ts";

const lax = [{ metric: "pass", min: 0.5 }];
const casesFile = "evals/golden/assistant.jsonl";

/** The starter, with the points that make it ready. */
async function readySuite() {
  const cwd = folder({ ".git/HEAD": "" });
  await bareme(cwd, ["init", "rag", "evals", "--ci", "cloudbuild"]);
  const starter = parse(readFileSync(join(cwd, "evals/suite.yaml"), "utf8"));
  const cases = parseLines(readFileSync(join(cwd, casesFile), "utf8"));
  const judge = await serveJudge(() => '{"reason": "Right.", "pass": true}');
  const edit = (keys, options = {}) => {
    const scorers = [...starter.scorers, { judge: { model: judge.model("judge-2026-01-01"), ...options } }];
    write(cwd, { "evals/suite.yaml": { ...starter, scorers, declared: { referencesReviewed: true }, ...keys } });
  };
  edit({});
  await bareme(cwd, ["baseline", "evals"]);
  const audit = async () => (await bareme(cwd, ["audit", "evals", "--json"])).json();
  const prove = async (...flags) => (await bareme(cwd, ["prove", "evals", ...flags])).code;
  expect(await audit()).toMatchObject({ ready: true, obstacle: null });
  return { cwd, cases, edit, audit, prove };
}

test("a failed proof stands, through edits and proofs of some cases, until the whole suite passes one", async () => {
  const { cwd, edit, audit, prove } = await readySuite();
  edit({ gates: lax });
  expect(await prove()).toBe(1);
  const { stdout } = await bareme(cwd, ["audit", "evals"]);
  expect(stdout).toMatch(/1\d\/14, 1 of them declared {2}not ready: prove failed/);
  expect(stdout).toMatch(/Next +Pipeline: get `bareme prove` to pass/);

  edit({ gates: [{ metric: "pass", min: 0.4 }] });
  expect(await audit()).toMatchObject({ obstacle: "prove failed", next: expect.stringContaining("has changed") });

  edit({ gates: ["pass", "recall"].map((metric) => ({ metric, min: 1 })) });
  await bareme(cwd, ["run", "evals", "--limit", "3"]);
  expect(await prove("--run", "latest")).toBe(0);
  expect(await audit()).toMatchObject({ ready: false, obstacle: "prove failed" });

  edit({});
  expect([await prove(), (await audit()).ready]).toEqual([0, true]);
  edit({ gates: [...lax, { metric: "recall", min: 0.9 }] });
  expect((await audit()).ready).toBe(true);
});

test("a proof that could not be made takes the place of one that passed", async () => {
  const { cwd, audit, prove } = await readySuite();
  expect(await prove()).toBe(0);
  expect((await spawned(cwd, ["prove", "evals"], { ASSISTANT_GUARDRAILS: "off" })).code).toBe(3);
  await bareme(cwd, ["run", "evals"]);
  expect(await audit()).toMatchObject({ ready: false, obstacle: "prove was inconclusive" });
});

test("a suite is not ready while its last whole run has not passed", async () => {
  const { cwd, edit, audit } = await readySuite();
  expect((await spawned(cwd, ["run", "evals"], { ASSISTANT_GUARDRAILS: "off" })).code).toBe(1);
  edit({ gates: lax });
  expect((await bareme(cwd, ["run", "evals", "--limit", "3"])).code).toBe(0);
  expect(await audit()).toMatchObject({ ready: false, obstacle: "the last run failed" });
  await bareme(cwd, ["run", "evals"]);
  expect((await audit()).ready).toBe(true);
});

test("a judge that agrees with people less than the suite asks earns no point, and the suite is not ready", async () => {
  const { cwd, cases, edit, audit } = await readySuite();
  write(cwd, { "labels.jsonl": jsonLines(cases.slice(0, 15).map(({ id }, at) => ({ id, score: Number(at < 6) }))) });
  await bareme(cwd, ["calibrate", "latest", "--labels", "labels.jsonl"]);
  edit({}, { minAgreement: 0.8 });
  const { ready, obstacle, points, next } = await audit();
  expect([ready, obstacle, points[5].earned]).toEqual([false, "a judge misses its minAgreement", false]);
  expect(next).toContain("40%");
});

test("marked cases are named and earn nothing, and a suite whose traps are all marked is not ready", async () => {
  const { cwd, cases, edit, audit } = await readySuite();
  const mark = (wanted) =>
    write(cwd, {
      [casesFile]: jsonLines(cases.map((one) => (wanted(one) ? { ...one, known_failure: "later" } : one))),
    });
  mark(({ id }) => id === "conges-001");
  const { obstacle, points } = await audit();
  expect([obstacle, points[0].missing]).toEqual([null, ["add 1 case to reach 30 without those marked known_failure"]]);
  expect((await bareme(cwd, ["audit", "evals"])).stdout).toContain("guarding nothing: conges-001");

  edit({ gates: lax });
  mark(({ categorie }) => categorie === "piege");
  const hole = expect.stringContaining("known_failure marks every case of the category piege");
  expect(await audit()).toMatchObject({ ready: false, obstacle: "known failures leave a hole", next: hole });
  const verified = (await bareme(cwd, ["verify", "evals", "--json"])).json();
  expect(verified).toMatchObject({ knownFailures: 4, problems: [{ severity: "warning", message: hole }] });
});
