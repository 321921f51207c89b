import { InvalidArgumentError } from "commander";
import { type JsonFlag, runHelp, withFlags } from "../features/flags.ts";
import type { Register } from "../features/terminal.ts";
import type { ViewOptions } from "./index.ts";

export const view: Register = (program, terminal) =>
  withFlags(
    program
      .command("view")
      .description("browse runs, cases and traces, compare runs and label answers, in a browser")
      .argument("[run]", runHelp)
      .option("--port <n>", "the port on 127.0.0.1; 0 for any (default: 4720, or the next free one)", portNumber),
    ["store", "json"],
    "bareme view latest",
  ).action(async (run: string | undefined, flags: ViewOptions & JsonFlag) => {
    const [api, { inert }] = await Promise.all([import("./index.ts"), import("../report/screen.ts")]);
    const { url, close } = await api.view({
      ...flags,
      run,
      onEvent: (event) => "message" in event && terminal.tell(`${inert(event.message)}\n`),
    });
    await terminal.untilInterrupted(() =>
      terminal.present(
        { format: 1, url },
        flags.json,
        () => `The viewer is at ${url}\nIts token opens your runs, so keep the address to yourself. Ctrl-C stops it.\n`,
      ),
    );
    await close();
  });

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}
