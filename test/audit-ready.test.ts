import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { inProcess as bareme, folder, write } from "./support/command.ts";
import { serveJudge } from "./support/judge.ts";

test("a suite with enough points is not ready once prove has failed on it", async () => {
  const cwd = folder({ ".git/HEAD": "" });
  await bareme(cwd, ["init", "rag", "evals", "--ci", "cloudbuild"]);
  const suite = parse(readFileSync(join(cwd, "evals/suite.yaml"), "utf8"));
  const lax = { ...suite, gates: [{ metric: "pass", min: 0.5 }], declared: { referencesReviewed: true } };
  const judge = await serveJudge(() => '{"reason": "Right.", "pass": true}');
  const scorers = [...suite.scorers, { judge: { model: judge.model("judge-2026-01-01") } }];
  write(cwd, { "evals/suite.yaml": { ...lax, scorers } });
  await bareme(cwd, ["baseline", "evals"]);
  const before = (await bareme(cwd, ["audit", "evals", "--json"])).json();
  expect(before.ready).toBe(true);

  expect((await bareme(cwd, ["prove", "evals"])).code).toBe(1);
  const { stdout } = await bareme(cwd, ["audit", "evals"]);
  expect(stdout).toContain(`${before.score}/14, 1 of them declared  not ready: prove failed`);
  expect(stdout).toMatch(/Next +Pipeline: get `bareme prove` to pass/);
});
