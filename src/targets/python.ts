import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { invalid } from "../core/errors.ts";
import { splitReference } from "../core/names.ts";
import { type Resources, targetKind } from "../core/resources.ts";
import { environmentsOf } from "../io/imports/python.ts";
import { targetFile } from "./target-file.ts";

export const pythonKind = targetKind({
  shape: {
    python: z.string().min(1).describe("A Python function, sync or async, as `file.py:function`."),
    interpreter: z
      .string()
      .min(1)
      .optional()
      .describe("The Python to run. By default the active virtual environment's, then `.venv`'s, then the system's."),
  },
  async build({ python, interpreter }, resources) {
    const { file, name } = splitReference(python);
    if (name === undefined) {
      throw invalid(`the target "${python}" names no function`, { fix: `write it as ${python}:answer` });
    }
    const source = await targetFile(file, resources.folder);
    const { importsOf } = await import("../io/imports/index.ts");
    const identity = {
      python: source.name,
      function: name,
      file: source.hash,
      imports: importsOf([source.path], resources, { interpreter }),
    };
    const { programTarget } = await import("./program.ts");
    return programTarget(identity, {
      name: python,
      launch: {
        program: findPython(interpreter, resources),
        args: ["-u", resources.asset("bareme_host.py"), source.path, name],
        cwd: resources.folder,
        env: { ...resources.env, PYTHONUTF8: "1", PYTHONIOENCODING: "utf-8:backslashreplace" },
      },
      startUp: "announced",
      inspectsValues: true,
      fix: "install Python 3, activate a virtual environment or set target.interpreter",
      notify: resources.notify,
    });
  },
});

function findPython(chosen: string | undefined, { folder, env }: Resources): string {
  if (chosen !== undefined) return /[\\/]/.test(chosen) ? resolve(folder, chosen) : chosen;
  const onWindows = process.platform === "win32";
  const programs = onWindows ? ["Scripts/python.exe", "python.exe"] : ["bin/python"];
  const candidates = environmentsOf(folder, env).flatMap((home) => programs.map((program) => resolve(home, program)));
  return candidates.find((path) => existsSync(path)) ?? (onWindows ? "python" : "python3");
}
