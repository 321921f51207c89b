import { callFlags, judgeFlags, runHelp, withFlags } from "../flags.ts";
import type { Register, RunFlags } from "../terminal.ts";

export const rescore: Register = (program, terminal) =>
  withFlags(
    program
      .command("rescore")
      .description("score a run's stored answers again, as a new run, without calling the target")
      .argument("<run>", runHelp)
      .argument("[suite]", "the suite to score with (default: the run's own, as it stands today)"),
    ["batch", ...callFlags, "cases", ...judgeFlags, "variant", "report", "allMetrics", "store", "json"],
    "bareme rescore latest --judge-prompt stricter.txt",
  ).action(async (run: string, suite: string | undefined, flags: RunFlags) => {
    const [{ rescore }, { withRun }] = await Promise.all([import("./rescore.ts"), import("../../store/store.ts")]);
    const source = suite ?? (await withRun(run, flags, ({ info }) => info.plan.source));
    await terminal.conclude(["run", source ?? "SUITE"], flags, (monitor) =>
      rescore(run, suite, { ...flags, ...monitor }),
    );
  });
