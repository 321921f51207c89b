import type { StoreOptions, SuiteOptions } from "../../engine/options.ts";
import { type JsonFlag, overrideFlags, suiteHelp, withFlags } from "../flags.ts";
import type { Register } from "../terminal.ts";

export const audit: Register = (program, terminal) =>
  withFlags(
    program
      .command("audit")
      .description("grade a suite out of 14 from what is on disk, and name the next thing to improve")
      .argument("<suite>", suiteHelp),
    [...overrideFlags, "store", "json"],
    "bareme audit suite.yaml",
  ).action(async (suite: string, flags: SuiteOptions & StoreOptions & JsonFlag) => {
    const [{ audit }, { drawAudit }] = await Promise.all([import("./audit.ts"), import("./render.ts")]);
    const { result } = await terminal.withProgress(({ onEvent }) => audit(suite, { ...flags, onEvent }));
    await terminal.present(result, flags.json, drawAudit);
  });
