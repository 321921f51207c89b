import { invalid } from "../../core/errors.ts";
import type { WithModels } from "../../engine/variants.ts";
import { callFlags, matrixFlags, suiteHelp, withFlags } from "../flags.ts";
import type { Register, RunFlags } from "../terminal.ts";

export const run: Register = (program, terminal) =>
  withFlags(
    program
      .command("run")
      .description("ask the target, score its answers and decide the gates")
      .argument("<suite>", suiteHelp)
      .option("--resume [run]", "continue this run, or the suite's latest; with nothing to continue, begin a new one")
      .option("--dry-run", "show the first prompts, the number of calls and their cost, and call nothing"),
    [
      "repeats",
      "limit",
      "only",
      "shard",
      "untilDecided",
      "queue",
      "batch",
      ...callFlags,
      ...matrixFlags,
      "report",
      "allMetrics",
      "store",
      "json",
    ],
    "bareme run suite.yaml --only category=billing --repeats 3",
    "bareme run suite.yaml --model openai:NAME --model anthropic:NAME",
    "bareme run PRESET --model llamacpp:mine --model-url http://127.0.0.1:8080 --judge google:NAME",
  ).action(async (suite: string, flags: WithModels<RunFlags> & { dryRun?: boolean }) => {
    if (flags.dryRun) {
      if (flags.resume) throw invalid("--dry-run describes a new run", { fix: "leave out --resume" });
      const [{ dryRun }, { drawForecast }] = await Promise.all([import("./dry-run.ts"), import("./render.ts")]);
      const { result } = await terminal.withProgress((monitor) => dryRun(suite, { ...flags, ...monitor }));
      return terminal.present(result, flags.json, drawForecast);
    }
    const { runAny } = await import("./run-any.ts");
    await terminal.conclude(["run", suite], flags, (monitor) => runAny(suite, { ...flags, ...monitor }));
  });
