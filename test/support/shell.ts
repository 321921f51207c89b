import { join } from "node:path";
import { launch, root } from "./command.ts";

/** Starts a line of bash in which `bareme` and `lae-eval` are the built commands, for limits, masks and redirections. */
export function shell(cwd, line, env = {}) {
  const commands = ["bareme", "lae-eval"].map((name) => `${name}() { exec "$NODE" "$DIST/${name}.js" "$@"; }`);
  return launch("bash", ["-c", [...commands, line].join("\n")], {
    cwd,
    env: { NODE: process.execPath, DIST: join(root, "dist"), ...env },
  });
}
