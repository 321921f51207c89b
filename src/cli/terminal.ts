import type { Terminal } from "../features/terminal.ts";
import { exitCodes, type Output } from "./output.ts";

export function terminalOn(output: Output): Terminal {
  return {
    isInteractive: output.process.stdout.isTTY,
    print: (content) => output.print(content),
    present: (result, json, draw) => output.present(result, json, draw),
    tell: (text) => output.tell(text),
    async annotate(result, json, draw) {
      if (json) output.tell(draw(result, output.screen("stderr")));
      else await output.present(result, false, draw);
    },
    async withProgress(work, unit) {
      return (await import("./with-progress.ts")).withProgress(output, work, unit);
    },
    async conclude(command, flags, work) {
      output.exitCode = await (await import("./conclude.ts")).conclude(output, command, flags, work);
    },
    async untilInterrupted(show) {
      const interrupted = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
      await show();
      if (!output.failure) await interrupted;
    },
    setExit(status) {
      output.exitCode = exitCodes[status];
    },
  };
}
