#!/usr/bin/env node
import { audit } from "./audit.ts";
import { baseline } from "./baseline.ts";
import { calibrate } from "./calibrate.ts";
import { compare } from "./compare.ts";
import { doctor } from "./doctor.ts";
import { generate } from "./generate.ts";
import { init } from "./init.ts";
import { merge } from "./merge.ts";
import { programOf, start } from "./program.ts";
import { prove } from "./prove.ts";
import { report } from "./report.ts";
import { rescore } from "./rescore.ts";
import { run } from "./run.ts";
import { runs } from "./runs.ts";
import { verify } from "./verify.ts";
import { view } from "./view.ts";
import { worker } from "./worker.ts";

const commands = [
  init,
  generate,
  verify,
  run,
  rescore,
  report,
  runs,
  merge,
  worker,
  view,
  compare,
  baseline,
  prove,
  audit,
  calibrate,
  doctor,
];

const program = programOf(
  "bareme",
  "Evaluate language models and RAG assistants: a score you can defend, and a CI gate that blocks real regressions.",
  `Exit codes:
  0 passed, 1 a gate failed, 2 invalid input, 3 inconclusive, 70 a fault of Barème's, 130 interrupted

Example:
  bareme init rag evals
  bareme run evals/suite.yaml`,
);
for (const register of commands) register(program);
start(program);
