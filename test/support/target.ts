import { spawnSync } from "node:child_process";
import { describe } from "vitest";
import { bareme, folder, jsonLines, rowsOf } from "./command.ts";

/** A folder with a suite for `target`. A case given as text is its own id and input. */
export function suiteFor(target, cases, files = {}, suite = {}) {
  const rows = cases.map((row) => ({
    must_not_include: ["never said"],
    ...(typeof row === "string" ? { id: row, input: row } : row),
  }));
  return folder({
    "suite.json": { name: "targets", cases: "cases.jsonl", target, scorers: ["checks"], ...suite },
    "cases.jsonl": jsonLines(rows),
    ...files,
  });
}

/** Runs a folder's suite: the command's result, with each case's `rows` and `answers`, and the `errors` that it had. */
export async function runIn(cwd, args = [], env = {}) {
  const result = await bareme(cwd, ["run", "suite.json", "--json", ...args], env);
  const list = result.code === 2 ? [] : await rowsOf(cwd);
  const byId = (rows, pick) => Object.fromEntries(rows.map((row) => [row.id, pick(row)]));
  const failed = list.filter((row) => Object.keys(row.errors).length > 0);
  return {
    ...result,
    list,
    rows: byId(list, (row) => row),
    answers: byId(list, (row) => row.answer),
    errors: byId(failed, (row) => Object.values(row.errors).join("\n")),
  };
}

const hasPython = spawnSync(process.platform === "win32" ? "python" : "python3", ["--version"]).status === 0;

export function describePython(title, tests) {
  if (hasPython) return describe(title, tests);
  process.stderr.write(`Skipped "${title}": Python 3 is not installed\n`);
  return describe.skip(title, tests);
}

/** A killed process whose parent is gone may stay listed until the system collects it. */
export function isRunning(pid) {
  const listed = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (!listed.error) return /^\s*[^Z\s]/.test(listed.stdout);
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
