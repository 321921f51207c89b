import type { ProveOptions } from "../api/prove.ts";
import { callFlags, type JsonFlag, overrideFlags, type Register, suiteHelp, withFlags } from "./flags.ts";
import { exitCodes, present } from "./output.ts";

export const prove: Register = (program) =>
  withFlags(
    program
      .command("prove")
      .description("degrade passing answers in eleven ways, and show whether the gates block each")
      .argument("<suite>", suiteHelp)
      .option("--run <run>", "degrade this stored run's answers, without calling the target"),
    [...callFlags, ...overrideFlags, "store", "json"],
    "bareme prove suite.yaml",
    "bareme prove suite.yaml --run latest --cache judge",
  ).action(async (suite: string, flags: ProveOptions & JsonFlag) => {
    const [{ prove }, { attend }, { drawProof }] = await Promise.all([
      import("../api/prove.ts"),
      import("./attend.ts"),
      import("../report/prove.ts"),
    ]);
    const { result, interrupted } = await attend((attendance) => prove(suite, { ...flags, ...attendance }));
    await present(result, flags.json, drawProof);
    process.exitCode = interrupted ? exitCodes.interrupted : exitCodes[result.status];
  });
