import { codeOf, InvalidInput, invalid, messageOf, StopRun } from "../core/errors.ts";
import { version } from "../core/version.ts";
import { exitCodes, outputFailure, printJson, screenOf, tell, undelivered } from "./output.ts";

const ownCode = new URL(".", import.meta.url).href;

const noRoom: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file has reached its size limit",
};

/** Runs a command to its end, turns whatever it throws into a message and an exit code, and exits. */
export async function runCommand(command: () => Promise<unknown>): Promise<never> {
  let ended = false;
  // Writes report their own errors, and a closed pipe is no fault.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  // A target's module runs in this process. Its stray errors are not ours, and its exit is no verdict.
  process.on("uncaughtException", (error: unknown) => {
    if (originOf(error).includes(ownCode)) process.exit(reportFault(error));
    void withoutSecrets(messageOf(error)).then((message) =>
      tell(`note: the suite's own code threw outside any step: ${message}\n`),
    );
  });
  process.on("exit", (code) => {
    if (ended || code === exitCodes.interrupted || code === exitCodes.fault) return;
    tell(
      "The process was ended early, most likely by process.exit() in the suite's own code. What was stored can be resumed.\n",
    );
    process.exitCode = exitCodes.inconclusive;
  });

  try {
    await command();
  } catch (error) {
    process.exitCode = await explain(error, process.argv.includes("--json"));
  }
  const lost = outputFailure();
  if (lost) process.exitCode = undelivered(Number(process.exitCode ?? 0), await explain(cutShort(lost)));
  ended = true;
  // A user's module may hold a timer or a socket open, so the process cannot be left to end by itself.
  await new Promise((flushed) => process.stderr.write("", flushed));
  process.exit();
}

/** Tells what went wrong and gives its exit code. With `json`, it is also the command's result. */
export async function explain(thrown: unknown, json = false): Promise<number> {
  const error = refusalOf(thrown) ?? thrown;
  if (!(error instanceof InvalidInput || error instanceof StopRun)) return reportFault(error);
  const problems =
    error instanceof InvalidInput ? error.problems : [{ severity: "error", message: error.message } as const];
  const { drawProblems } = await import("../report/problems.ts");
  tell(drawProblems(problems, screenOf(process.stderr)));
  const status = error instanceof InvalidInput ? "invalid" : "inconclusive";
  if (json) await printJson({ format: 1, status, problems });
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

function cutShort(error: unknown): InvalidInput {
  return invalid(`standard output is cut short: ${noRoom[codeOf(error) ?? ""] ?? messageOf(error)}`, {
    fix: "free some space, or send it elsewhere",
  });
}

async function withoutSecrets(text: string): Promise<string> {
  const [{ Secrets }, { noteEnvironment }] = await Promise.all([
    import("../core/secrets.ts"),
    import("../suite/secrets.ts"),
  ]);
  const secrets = new Secrets();
  noteEnvironment(process.env, secrets);
  return secrets.hide(text);
}

/** The first frame of a stack that is not Node's own. */
function originOf(error: unknown): string {
  const frames = error instanceof Error ? (error.stack ?? "").split("\n") : [];
  return frames.find((line) => /^\s+at /.test(line) && !/node:|<anonymous>\)?$/.test(line)) ?? "";
}

function reportFault(error: unknown): number {
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  tell(
    "Barème has met a fault of its own. Whatever a run had stored is safe.\n" +
      "Please report it, with the command that you ran and these lines:\n\n" +
      `bareme ${version}, Node ${process.version}, ${process.platform} ${process.arch}\n${trace}\n`,
  );
  return exitCodes.fault;
}
