import { join } from "node:path";
import { type JsonFlag, type Register, withFlags } from "./flags.ts";
import { present, quoted } from "./output.ts";

export const init: Register = (program) =>
  withFlags(
    program
      .command("init")
      .description("write a starter suite and its files")
      .argument("<kind>", "rag, qa, legal or elyza")
      .argument("[dir]", "the folder to write into", "."),
    ["json"],
    "bareme init rag evals",
  ).action(async (kind: string, folder: string, flags: JsonFlag) => {
    const files = await (await import("../api/init.ts")).init(kind, folder);
    const suite = quoted(join(folder, "suite.yaml"));
    await present(
      { files },
      flags.json,
      () => `${files.map((file) => `Wrote ${file}\n`).join("")}\nNext: bareme run ${suite}\n`,
    );
  });
