import { withoutPassword } from "../core/secrets.ts";
import { type Summary, withReports, writeReport } from "../features/runs/index.ts";
import type { Monitor, RunFlags } from "../features/terminal.ts";
import { inert } from "../report/screen.ts";
import { commandLine } from "../report/shell.ts";
import { drawSummary } from "../report/terminal.ts";
import { exitCodes, present, print, tell, undelivered } from "./output.ts";
import { explain } from "./run-command.ts";
import { withProgress } from "./with-progress.ts";

/** Follows a run, writes its reports, shows its summary and gives the exit code. `command` is what would resume it. */
export function conclude(
  command: readonly string[],
  flags: RunFlags,
  work: (monitor: Monitor) => Promise<Summary>,
): Promise<number> {
  return withReports(flags.report ?? [], async () => {
    const { result, interrupted } = await withProgress(work);
    return deliver(result, interrupted, command, flags);
  });
}

async function deliver(
  summary: Summary,
  interrupted: boolean,
  command: readonly string[],
  flags: RunFlags,
): Promise<number> {
  // The run remembers its cases, repeats and models, so only how it is conducted needs saying again.
  const { store, concurrency, timeout, cache, budget } = flags;
  const queue = flags.queue && withoutPassword(flags.queue);
  const resume = commandLine([...command, "--resume", summary.run], {
    store,
    concurrency,
    cache,
    queue,
    // The limit that stopped the run would stop it again.
    timeout: timeout && summary.errors.some(({ message }) => message.includes("timed out")) ? timeout * 2 : timeout,
    budget: budget && Number(summary.usage.cost) >= budget ? budget * 2 : budget,
  });
  const cutShort = interrupted && summary.stopped !== undefined;
  if (flags.json || !cutShort) await present(summary, flags.json, drawSummary);
  if (cutShort) {
    const { total, pending } = summary.answers;
    tell(`Interrupted with ${total - pending} of ${total} answers done and stored. To resume:\n  ${inert(resume)}\n`);
    return exitCodes.interrupted;
  }
  if (process.env.GITHUB_ACTIONS === "true") await (await import("./github.ts")).reportToGitHub(summary, flags);
  const code = await writeReports(summary, flags);
  const next = [
    summary.stopped && flags.json && `Stopped: ${summary.stopped}`,
    summary.stopped ? `To resume: ${resume}` : summary.answers.errors > 0 && `To try the failed steps again: ${resume}`,
    `To browse it: ${commandLine(["view", summary.run], { store })}`,
  ];
  const hints = next.flatMap((hint) => (hint ? [`${inert(hint)}\n`] : [])).join("");
  if (flags.json) tell(hints);
  else await print(hints);
  return code;
}

/** Writes every report that can be written, and gives the run's exit code. */
async function writeReports({ run, status }: Summary, { report = [], store }: RunFlags): Promise<number> {
  let code: number = exitCodes[status];
  for (const out of report) {
    try {
      await writeReport(run, out, {
        store,
        onEvent: (event) => "message" in event && tell(`${inert(event.message)}\n`),
      });
    } catch (error) {
      code = undelivered(code, await explain(error));
      tell(`To write it from the stored run: ${inert(commandLine(["report", run], { out, store }))}\n`);
    }
  }
  return code;
}
