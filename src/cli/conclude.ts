import type { RunOptions } from "../api/options.ts";
import { type Summary, writeReport } from "../api/report.ts";
import { withoutPassword } from "../core/secrets.ts";
import { formatOf } from "../report/formats.ts";
import { inert } from "../report/screen.ts";
import { commandLine } from "../report/shell.ts";
import { drawSummary } from "../report/terminal.ts";
import { type Attendance, attend } from "./attend.ts";
import type { JsonFlag } from "./flags.ts";
import { exitCodes, present, print, tell } from "./output.ts";

export interface RunFlags extends RunOptions, JsonFlag {
  readonly report?: readonly string[];
}

/** Attends a run, writes its reports, shows its summary and gives the exit code. `command` is what would resume it. */
export async function conclude(
  command: readonly string[],
  flags: RunFlags,
  work: (attendance: Attendance) => Promise<Summary>,
): Promise<number> {
  // A wrong name is better found before the run is paid for.
  flags.report?.forEach(formatOf);
  const { result: summary, interrupted } = await attend(work);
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
  for (const file of flags.report ?? []) {
    await writeReport(summary.run, file, {
      store: flags.store,
      onEvent: (event) => "message" in event && tell(`${inert(event.message)}\n`),
    });
  }
  const next = [
    summary.stopped && flags.json && `Stopped: ${summary.stopped}`,
    summary.stopped ? `To resume: ${resume}` : summary.answers.errors > 0 && `To try the failed steps again: ${resume}`,
    `To browse it: ${commandLine(["view", summary.run], { store })}`,
  ];
  const hints = next.flatMap((hint) => (hint ? [`${inert(hint)}\n`] : [])).join("");
  if (flags.json) tell(hints);
  else await print(hints);
  return exitCodes[summary.status];
}
