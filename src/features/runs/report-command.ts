import type { StoreOptions } from "../../engine/options.ts";
import { runHelp, withFlags } from "../flags.ts";
import { chosenFormat, formatOption, type OutputFlags, printAll, tellWritten } from "../report-output.ts";
import type { Register, Terminal } from "../terminal.ts";

export const report: Register = (program, terminal) =>
  withFlags(
    program
      .command("report")
      .description("show a stored run or experiment, or write it in another format")
      .argument("<run>", runHelp)
      .addOption(formatOption())
      .option(
        "--out <path>",
        "the file to write, or a folder for a file per plot; without it, text goes to standard output",
      ),
    ["allMetrics", "store", "json"],
    "bareme report latest --format junit --out results.xml",
  ).action(async (run: string, flags: StoreOptions & OutputFlags & { allMetrics?: boolean }) => {
    const api = await import("./report.ts");
    const { store, out } = flags;
    const format = chosenFormat(flags);
    if (format === undefined) return show(run, { store }, flags.allMetrics, terminal);
    await terminal.withProgress(({ onEvent }) =>
      out === undefined
        ? api.streamReport(run, { store, format, onEvent }, (content) => printAll(content, terminal))
        : api.writeReport(run, out, { store, format, onEvent }),
    );
    if (out !== undefined) await tellWritten(out, flags, terminal);
  });

async function show(
  run: string,
  options: StoreOptions,
  allMetrics: boolean | undefined,
  terminal: Terminal,
): Promise<void> {
  const [{ readNextSteps, readSummary }, { readExperiment, readExperimentSteps }, { describeNextStep }, { inert }] =
    await Promise.all([
      import("./report.ts"),
      import("./experiment.ts"),
      import("../../report/next-step.ts"),
      import("../../report/screen.ts"),
    ]);
  const experiment = await readExperiment(run, options);
  if (experiment) await terminal.present(experiment, false, (await import("../run/index.ts")).drawMatrix);
  else {
    const { drawSummary } = await import("../../report/terminal.ts");
    await terminal.present(await readSummary(run, options), false, (one, screen) =>
      drawSummary(one, screen, allMetrics),
    );
  }
  const steps = await (experiment ? readExperimentSteps(experiment, options) : readNextSteps(run, options));
  for (const step of steps) await terminal.print(`${inert(describeNextStep(step))}\n`);
}
