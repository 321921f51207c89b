import { existsSync } from "node:fs";
import type { RunEvent } from "../engine/events.ts";
import { invocationOf } from "../engine/options.ts";
import type { MatrixSummary } from "../features/run/index.ts";
import { readNextSteps, type Summary, withReports, writeExperiment, writeReport } from "../features/runs/index.ts";
import type { ConcludeFlags, Monitor } from "../features/terminal.ts";
import { commandLine } from "../io/shell.ts";
import { describeNextStep, lacksSteps, resumeStep } from "../report/next-step.ts";
import { inert } from "../report/screen.ts";
import { drawSummary } from "../report/terminal.ts";
import { explain } from "./explain.ts";
import { exitCodes, type Output, undelivered } from "./output.ts";
import { withProgress } from "./with-progress.ts";

/** Follows a run, writes its reports, shows its summary and gives the exit code. `command` is what would resume it. */
export function conclude(
  output: Output,
  command: readonly string[],
  flags: ConcludeFlags,
  work: (monitor: Monitor) => Promise<Summary | MatrixSummary>,
): Promise<number> {
  return withReports(flags.report ?? [], async () => {
    const { result, interrupted } = await withProgress(output, work);
    return deliver(output, result, interrupted, command, flags);
  });
}

async function deliver(
  output: Output,
  result: Summary | MatrixSummary,
  interrupted: boolean,
  command: readonly string[],
  flags: ConcludeFlags,
): Promise<number> {
  const isMatrix = "variants" in result;
  // A run that was resumed by its file's path may be in no store.
  const file = typeof flags.resume === "string" && existsSync(flags.resume) ? flags.resume : undefined;
  const [id, summaries] = isMatrix ? [result.experiment.id, result.variants] : [file ?? result.run, [result]];
  const sum = (of: (summary: Summary) => number): number => summaries.reduce((total, one) => total + of(one), 0);
  const stopped = summaries.find((summary) => summary.stopped !== undefined)?.stopped;
  const { store } = flags;
  const resume = resumeStep([...command, "--resume", id], { ...invocationOf(flags), store }, summaries);
  const cutShort = interrupted && stopped !== undefined;
  if (flags.json || !cutShort) {
    if (isMatrix) await output.present(result, flags.json, (await import("../features/run/index.ts")).drawMatrix);
    else await output.present(result, flags.json, (summary, screen) => drawSummary(summary, screen, flags.allMetrics));
  }
  if (cutShort) {
    const [total, pending] = [sum(({ answers }) => answers.total), sum(({ answers }) => answers.pending)];
    output.tell(
      `Interrupted with ${total - pending} of ${total} answers done and stored. To resume:\n  ${inert(resume.command)}\n`,
    );
    return exitCodes.interrupted;
  }
  if (output.isUnderGitHub) await (await import("./github.ts")).reportToGitHub(output, result, flags);
  const code = await writeReports(output, id, result, flags);
  const isRescored = !isMatrix && result.rescored !== undefined;
  const steps = summaries.some(lacksSteps) ? (isRescored ? await readNextSteps(id, flags) : [resume]) : [];
  const next = [
    stopped && flags.json && `Stopped: ${stopped}`,
    ...steps.map(describeNextStep),
    `To browse it: ${commandLine(["view", id], { store })}`,
  ];
  const hints = next.flatMap((hint) => (hint ? [`${inert(hint)}\n`] : [])).join("");
  if (flags.json) output.tell(hints);
  else await output.print(hints);
  return code;
}

/** Writes every report that can be written, and gives the run's exit code. */
async function writeReports(
  output: Output,
  run: string,
  result: Summary | MatrixSummary,
  { report = [], store }: ConcludeFlags,
): Promise<number> {
  let code: number = exitCodes[result.status];
  const onEvent = (event: RunEvent): unknown => "message" in event && output.tell(`${inert(event.message)}\n`);
  for (const out of report) {
    try {
      await ("variants" in result
        ? writeExperiment(result, out, { store, onEvent })
        : writeReport(run, out, { store, onEvent }));
    } catch (error) {
      code = undelivered(code, await explain(output, error));
      output.tell(`To write it from the stored run: ${inert(commandLine(["report", run], { out, store }))}\n`);
    }
  }
  return code;
}
