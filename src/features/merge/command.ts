import { withFlags } from "../flags.ts";
import type { Register, RunFlags } from "../terminal.ts";

export const merge: Register = (program, terminal) =>
  withFlags(
    program
      .command("merge")
      .description("join the shards of a run into a new run, and decide its gates")
      .argument("<run...>", "each shard's id or file, or a folder to search for them"),
    ["report", "store", "json"],
    "bareme merge shards --report results.xml",
  ).action(async (runs: string[], flags: RunFlags) => {
    const { merge, suiteOfShards } = await import("./merge.ts");
    const suite = (await suiteOfShards(runs, flags)) ?? "SUITE";
    await terminal.conclude(["run", suite], flags, () => merge(runs, flags));
  });
