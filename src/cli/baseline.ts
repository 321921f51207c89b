import type { BaselineOptions, BaselineSummary } from "../api/baseline.ts";
import type { RunFlags } from "./conclude.ts";
import { callFlags, overrideFlags, type Register, suiteHelp, withFlags } from "./flags.ts";
import { forLog } from "./github-log.ts";
import { print, screenOf, tell } from "./output.ts";

export const baseline: Register = (program) =>
  withFlags(
    program
      .command("baseline")
      .description("run a suite three times, and write baseline.json and BASELINE.md beside it")
      .argument("<suite>", suiteHelp)
      .option("--accept", "replace the baseline even if cases have regressed since")
      .option("--resume [run]", "continue this run, or the suite's latest"),
    ["repeats", "limit", "only", ...callFlags, ...overrideFlags, "report", "store", "json"],
    "bareme baseline suite.yaml",
    "bareme baseline suite.yaml --accept --only id=vpn-002",
  ).action(async (suite: string, flags: RunFlags & BaselineOptions) => {
    const [{ baseline }, { conclude }, { drawUpdate }, { commandLine }] = await Promise.all([
      import("../api/baseline.ts"),
      import("./conclude.ts"),
      import("../report/baseline-update.ts"),
      import("../report/shell.ts"),
    ]);
    let result: BaselineSummary | undefined;
    const command = ["baseline", suite, ...(flags.accept ? ["--accept"] : [])];
    process.exitCode = await conclude(command, flags, async (attendance) => {
      result = await baseline(suite, { ...flags, ...attendance });
      return result;
    });
    if (result === undefined) return;
    const acceptance = commandLine(["baseline", suite, "--accept", "--resume", result.run], { store: flags.store });
    if (flags.json) tell(drawUpdate(result, acceptance, screenOf(process.stderr)));
    else await print(forLog(drawUpdate(result, acceptance, screenOf(process.stdout))));
  });
