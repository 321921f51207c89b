import type { RunFlags } from "./conclude.ts";
import { type Register, withFlags } from "./flags.ts";

export const merge: Register = (program) =>
  withFlags(
    program
      .command("merge")
      .description("join the shards of a run into a new run, and decide its gates")
      .argument("<run...>", "each shard's id or file, or a folder to search for them"),
    ["report", "store", "json"],
    "bareme merge shards --report results.xml",
  ).action(async (runs: string[], flags: RunFlags) => {
    const [{ merge, suiteOfShards }, { conclude }] = await Promise.all([
      import("../api/merge.ts"),
      import("./conclude.ts"),
    ]);
    const suite = (await suiteOfShards(runs, flags)) ?? "SUITE";
    process.exitCode = await conclude(["run", suite], flags, () => merge(runs, flags));
  });
