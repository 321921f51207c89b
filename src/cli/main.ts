#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { version } from "../core/version.ts";
import { audit } from "./audit.ts";
import { baseline } from "./baseline.ts";
import { calibrate } from "./calibrate.ts";
import { compare } from "./compare.ts";
import { doctor } from "./doctor.ts";
import { generate } from "./generate.ts";
import { guard } from "./guard.ts";
import { init } from "./init.ts";
import { merge } from "./merge.ts";
import { exitCodes, print, printJson } from "./output.ts";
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

const program = new Command("bareme")
  .description(
    "Evaluate language models and RAG assistants: a score you can defend, and a CI gate that blocks real regressions.",
  )
  .version(version)
  .exitOverride()
  .showHelpAfterError("Add --help to see the usage.")
  .addHelpText(
    "after",
    `
Exit codes:
  0 passed, 1 a gate failed, 2 invalid input, 3 inconclusive, 70 a fault of Barème's, 130 interrupted

Example:
  bareme init rag evals
  bareme run evals/suite.yaml`,
  );
for (const register of commands) register(program);

void guard(async () => {
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? exitCodes.passed : exitCodes.invalid;
    const problems = [{ severity: "error", message: error.message.replace(/^error: /, "") }];
    await (error.exitCode !== 0 && process.argv.includes("--json")
      ? printJson({ format: 1, status: "invalid", problems })
      : print(""));
  }
});
