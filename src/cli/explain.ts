import { codeOf, InvalidInput, invalid, messageOf, StopRun } from "../core/errors.ts";
import { version } from "../core/version.ts";
import { exitCodes, type Output } from "./output.ts";

const noRoom: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file has reached its size limit",
};

/** Tells what went wrong and gives its exit code. With `json`, it is also the command's result. */
export async function explain(output: Output, thrown: unknown, json = false): Promise<number> {
  const error = refusalOf(thrown) ?? thrown;
  if (!(error instanceof InvalidInput || error instanceof StopRun)) return reportFault(output, error);
  const problems =
    error instanceof InvalidInput ? error.problems : [{ severity: "error", message: error.message } as const];
  const { drawProblems } = await import("../report/problems.ts");
  output.tell(drawProblems(problems, output.screen("stderr")));
  const status = error instanceof InvalidInput ? "invalid" : "inconclusive";
  if (json) await output.printJson({ format: 1, status, problems });
  return exitCodes[status];
}

/** A path that the system refuses, or a disk without room, is the user's to fix, wherever that comes to light. */
function refusalOf(thrown: unknown): InvalidInput | undefined {
  if (!(thrown instanceof Error && "syscall" in thrown)) return undefined;
  if ("path" in thrown && typeof thrown.path === "string") {
    return invalid(messageOf(thrown), { file: thrown.path, fix: "check this path" });
  }
  const cause = noRoom[codeOf(thrown) ?? ""];
  return cause ? invalid(`a file cannot be written: ${cause}`, { fix: "free some space" }) : undefined;
}

export function cutShort(error: unknown): InvalidInput {
  return invalid(`standard output is cut short: ${noRoom[codeOf(error) ?? ""] ?? messageOf(error)}`, {
    fix: "free some space, or send it elsewhere",
  });
}

export function reportFault(output: Output, error: unknown): number {
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  output.tell(
    "Barème has met a fault of its own. Whatever a run had stored is safe.\n" +
      "Please report it, with the command that you ran and these lines:\n\n" +
      `bareme ${version}, Node ${process.version}, ${process.platform} ${process.arch}\n${trace}\n`,
  );
  return exitCodes.fault;
}
