import type { DoctorOptions } from "../api/doctor.ts";
import { type JsonFlag, positiveNumber, type Register, suiteHelp, withFlags } from "./flags.ts";
import { exitCodes, present } from "./output.ts";

export const doctor: Register = (program) =>
  withFlags(
    program
      .command("doctor")
      .description("make one small call to each model, and say how to fix what does not work")
      .argument("[suite]", `${suiteHelp}; with no suite or --model, lists the providers' variables`)
      .option("--timeout <seconds>", "the time allowed for each call (default: 120)", positiveNumber),
    ["model", "modelUrl", "judge", "judgeUrl", "json"],
    "bareme doctor suite.yaml",
    "bareme doctor --model ollama:qwen3:8b",
  ).action(async (suite: string | undefined, flags: DoctorOptions & JsonFlag) => {
    const [{ doctor }, { attend }, { drawExamination }] = await Promise.all([
      import("../api/doctor.ts"),
      import("./attend.ts"),
      import("../report/doctor.ts"),
    ]);
    const { result } = await attend(({ onEvent }) => doctor(suite, { ...flags, onEvent }));
    await present(result, flags.json, drawExamination);
    process.exitCode = result.ok ? exitCodes.passed : exitCodes.inconclusive;
  });
