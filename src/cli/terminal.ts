import type { Terminal } from "../features/terminal.ts";
import { exitCodes, outputFailure, present, print, screenOf, tell } from "./output.ts";

export const terminal: Terminal = {
  isInteractive: process.stdout.isTTY,
  print,
  present,
  tell,
  async annotate(result, json, draw) {
    if (json) tell(draw(result, screenOf(process.stderr)));
    else await present(result, false, draw);
  },
  async withProgress(work, unit) {
    return (await import("./with-progress.ts")).withProgress(work, unit);
  },
  async conclude(command, flags, work) {
    process.exitCode = await (await import("./conclude.ts")).conclude(command, flags, work);
  },
  async untilInterrupted(show) {
    const interrupted = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
    await show();
    if (!outputFailure()) await interrupted;
  },
  setExit(status) {
    process.exitCode = exitCodes[status];
  },
};
