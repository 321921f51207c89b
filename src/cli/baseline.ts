import type { BaselineSummary } from "../api/baseline.ts";
import type { RunFlags } from "./conclude.ts";
import { callFlags, overrideFlags, type Register, suiteHelp, withFlags } from "./flags.ts";
import { print, tell } from "./output.ts";

export const baseline: Register = (program) =>
  withFlags(
    program
      .command("baseline")
      .description("run a suite three times, and write baseline.json and BASELINE.md beside it")
      .argument("<suite>", suiteHelp)
      .option("--resume [run]", "continue this run, or the suite's latest"),
    ["repeats", "limit", ...callFlags, ...overrideFlags, "report", "store", "json"],
    "bareme baseline suite.yaml",
  ).action(async (suite: string, flags: RunFlags) => {
    const [{ baseline }, { conclude }] = await Promise.all([import("../api/baseline.ts"), import("./conclude.ts")]);
    let result: BaselineSummary | undefined;
    process.exitCode = await conclude(["baseline", suite], flags, async (attendance) => {
      result = await baseline(suite, { ...flags, ...attendance });
      return result;
    });
    const [data, page] = result?.written ?? [];
    if (data === undefined) tell("No baseline was written: it takes a finished run without errors.\n");
    else if (!flags.json)
      await print(`Wrote ${data} and ${page}. Commit both; the page shows the gates to add to the suite.\n`);
  });
