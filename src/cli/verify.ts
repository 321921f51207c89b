import type { SuiteOptions } from "../api/options.ts";
import { type JsonFlag, overrideFlags, type Register, suiteHelp, withFlags } from "./flags.ts";
import { exitCodes, present } from "./output.ts";

export const verify: Register = (program) =>
  withFlags(
    program
      .command("verify")
      .description("check a suite and its cases offline, and list every problem")
      .argument("<suite>", suiteHelp),
    [...overrideFlags, "json"],
    "bareme verify suite.yaml",
  ).action(async (suite: string, flags: SuiteOptions & JsonFlag) => {
    const [{ verify }, { attend }, { drawVerification }] = await Promise.all([
      import("../api/verify.ts"),
      import("./attend.ts"),
      import("../report/problems.ts"),
    ]);
    const { result } = await attend(({ onEvent }) => verify(suite, { ...flags, onEvent }));
    await present(result, flags.json, drawVerification);
    process.exitCode = exitCodes[result.status];
  });
