import type { StoreOptions, SuiteOptions } from "../api/options.ts";
import { type JsonFlag, overrideFlags, type Register, suiteHelp, withFlags } from "./flags.ts";
import { present } from "./output.ts";

export const audit: Register = (program) =>
  withFlags(
    program
      .command("audit")
      .description("grade a suite out of 14 from what is on disk, and name the next thing to improve")
      .argument("<suite>", suiteHelp),
    [...overrideFlags, "store", "json"],
    "bareme audit suite.yaml",
  ).action(async (suite: string, flags: SuiteOptions & StoreOptions & JsonFlag) => {
    const [{ audit }, { attend }, { drawAudit }] = await Promise.all([
      import("../api/audit.ts"),
      import("./attend.ts"),
      import("../report/audit.ts"),
    ]);
    const { result } = await attend(({ onEvent }) => audit(suite, { ...flags, onEvent }));
    await present(result, flags.json, drawAudit);
  });
