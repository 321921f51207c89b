import type { RunFlags } from "./conclude.ts";
import { callFlags, overrideFlags, type Register, suiteHelp, withFlags } from "./flags.ts";

export const run: Register = (program) =>
  withFlags(
    program
      .command("run")
      .description("ask the target, score its answers and decide the gates")
      .argument("<suite>", suiteHelp)
      .option("--resume [run]", "continue this run, or the suite's latest; with nothing to continue, begin a new one")
      .option("--dry-run", "show the first prompts, the number of calls and their cost, and call nothing"),
    ["repeats", "limit", "only", "shard", "queue", ...callFlags, ...overrideFlags, "report", "store", "json"],
    "bareme run suite.yaml --only category=piege --repeats 3",
    "bareme run elyza --model llamacpp:mine --model-url http://127.0.0.1:8080 --judge google:NAME",
  ).action(async (suite: string, flags: RunFlags & { dryRun?: boolean }) => {
    if (flags.dryRun) return (await import("./dry-run.ts")).forecast(suite, flags);
    const [{ run }, { conclude }] = await Promise.all([import("../api/run.ts"), import("./conclude.ts")]);
    process.exitCode = await conclude(["run", suite], flags, (attendance) => run(suite, { ...flags, ...attendance }));
  });
