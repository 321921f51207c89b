import { join } from "node:path";
import { quoted } from "../../io/shell.ts";
import { type JsonFlag, withFlags } from "../flags.ts";
import type { Register } from "../terminal.ts";
import type { InitOptions } from "./init.ts";
import { readStarters } from "./starters.ts";

export const init: Register = (program, terminal) =>
  withFlags(
    program
      .command("init")
      .description("write a starter suite and its files")
      .argument(
        "<kind>",
        `${Object.keys(readStarters()).join(", ")}; or ci, to add only a pipeline or renew its copy of Barème`,
      )
      .argument("[dir]", "the folder to write into", ".")
      .option("--ci <service>", "also write a pipeline: github or cloudbuild"),
    ["json"],
    "bareme init rag evals --ci github",
  ).action(async (kind: string, folder: string, flags: InitOptions & JsonFlag) => {
    const result = await (await import("./init.ts")).init(kind, folder, flags);
    const [requirements, venv] = [join(folder, "requirements.txt"), join(folder, ".venv")];
    const [python, pip] = process.platform === "win32" ? ["python", "Scripts/pip"] : ["python3", "bin/pip"];
    const install = `${python} -m venv ${quoted(venv)} && ${quoted(join(venv, pip))} install -r ${quoted(requirements)}`;
    const models = readStarters()[kind]?.needsModels ? " --model PROVIDER:MODEL --judge PROVIDER:MODEL" : "";
    const lines = [
      ...result.written.map((file) => `Wrote ${file}`),
      "",
      ...(result.repository === null
        ? [`The pipeline expects this folder to be a repository's root: git init ${quoted(folder)}`]
        : []),
      ...(flags.ci ? ["Commit these files, ci/bareme.tgz included: the pipeline installs Barème from it."] : []),
      ...(result.written.includes(requirements) ? [`Install: ${install}`] : []),
      `Next: bareme run ${quoted(join(folder, "suite.yaml"))}${models}`,
    ];
    await terminal.present(result, flags.json, () => `${lines.join("\n")}\n`);
  });
