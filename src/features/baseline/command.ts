import { callFlags, overrideFlags, suiteHelp, withFlags } from "../flags.ts";
import type { Register, RunFlags } from "../terminal.ts";
import type { BaselineOptions, BaselineSummary } from "./baseline.ts";

export const baseline: Register = (program, terminal) =>
  withFlags(
    program
      .command("baseline")
      .description("run a suite three times, and write baseline.json and BASELINE.md beside it")
      .argument("<suite>", suiteHelp)
      .option("--accept", "replace the baseline even if cases have regressed since")
      .option("--resume [run]", "continue this run, or the suite's latest"),
    ["repeats", "limit", "only", "batch", ...callFlags, ...overrideFlags, "report", "allMetrics", "store", "json"],
    "bareme baseline suite.yaml",
    "bareme baseline suite.yaml --accept --only id=case-002",
  ).action(async (suite: string, flags: RunFlags & BaselineOptions) => {
    const [{ baseline }, { drawUpdate }, { commandLine }] = await Promise.all([
      import("./baseline.ts"),
      import("./render.ts"),
      import("../../io/shell.ts"),
    ]);
    let result: BaselineSummary | undefined;
    const command = ["baseline", suite, ...(flags.accept ? ["--accept"] : [])];
    await terminal.conclude(command, flags, async (monitor) => {
      result = await baseline(suite, { ...flags, ...monitor });
      return result;
    });
    if (result === undefined) return;
    const acceptance = commandLine(["baseline", suite, "--accept", "--resume", result.run], { store: flags.store });
    await terminal.annotate(result, flags.json, (update, screen) => drawUpdate(update, acceptance, screen));
  });
