import { callFlags, withFlags } from "../flags.ts";
import type { Register, RunFlags } from "../terminal.ts";

export const merge: Register = (program, terminal) =>
  withFlags(
    program
      .command("merge")
      .description("join the shards of a run into a new run, and decide its gates")
      .argument("<run...>", "each shard's id or file, or a folder to search for them")
      .option("--suite <suite>", "ask this suite's target and judges for whatever the gates still lack"),
    [...callFlags, "cases", "modelUrl", "judgeUrl", "report", "allMetrics", "store", "json"],
    "bareme merge shards --suite suite.yaml --report results.xml",
  ).action(async (runs: string[], flags: RunFlags & { suite?: string }) => {
    const [{ merge, suiteOfShards }, { commandLine }, { inert }] = await Promise.all([
      import("./merge.ts"),
      import("../../io/shell.ts"),
      import("../../report/screen.ts"),
    ]);
    const suite = flags.suite ?? (await suiteOfShards(runs, flags)) ?? "SUITE";
    let stopped: string | undefined;
    await terminal.conclude(["run", suite], flags, async (monitor) => {
      const summary = await merge(runs, { ...flags, ...monitor });
      stopped = summary.stopped;
      return summary;
    });
    if (stopped === undefined || flags.suite !== undefined) return;
    const command = commandLine(["merge", ...runs], { suite, store: flags.store });
    terminal.tell(`To merge and ask for what is lacking in one step: ${inert(command)}\n`);
  });
