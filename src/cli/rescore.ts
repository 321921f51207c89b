import type { RunFlags } from "./conclude.ts";
import { callFlags, judgeFlags, type Register, runHelp, withFlags } from "./flags.ts";

export const rescore: Register = (program) =>
  withFlags(
    program
      .command("rescore")
      .description("score a run's stored answers again, as a new run, without calling the target")
      .argument("<run>", runHelp)
      .argument("[suite]", "the suite to score with (default: the run's own, as it stands today)"),
    [...callFlags, "cases", ...judgeFlags, "report", "store", "json"],
    "bareme rescore latest --judge-prompt stricter.txt",
  ).action(async (run: string, suite: string | undefined, flags: RunFlags) => {
    const [{ rescore }, { withRun }, { conclude }] = await Promise.all([
      import("../api/rescore.ts"),
      import("../api/runs.ts"),
      import("./conclude.ts"),
    ]);
    const source = suite ?? (await withRun(run, flags, ({ info }) => info.plan.source));
    process.exitCode = await conclude(["run", source ?? "SUITE"], flags, (attendance) =>
      rescore(run, suite, { ...flags, ...attendance }),
    );
  });
