import type { WorkerOptions } from "../api/worker.ts";
import { invalid } from "../core/errors.ts";
import { count } from "../core/wording.ts";
import { type JsonFlag, judgeFlags, type Register, suiteHelp, withFlags } from "./flags.ts";
import { exitCodes, printJson, tell } from "./output.ts";

export const worker: Register = (program) =>
  withFlags(
    program
      .command("worker")
      .description("take the steps of runs started with --queue, with this machine's keys and servers")
      .argument("<suite>", suiteHelp),
    ["queue", "concurrency", "model", "modelUrl", ...judgeFlags, "json"],
    "bareme worker suite.yaml --queue redis://queue-host:6379 --model-url http://127.0.0.1:8080/v1",
  ).action(async (suite: string, { queue, ...flags }: Partial<WorkerOptions> & JsonFlag) => {
    if (queue === undefined) throw invalid("a worker needs a queue", { fix: "add --queue redis://HOST:PORT" });
    const [{ work }, { attend }, { inert }] = await Promise.all([
      import("../api/worker.ts"),
      import("./attend.ts"),
      import("../report/screen.ts"),
    ]);
    const { result } = await attend((attendance) => work(suite, { ...flags, queue, ...attendance }));
    if (flags.json) await printJson(result);
    tell(`Stopped after ${count(result.steps, "step")}${result.stopped ? `: ${inert(result.stopped)}` : "."}\n`);
    process.exitCode = exitCodes[result.status];
  });
