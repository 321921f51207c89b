import { setFlagsFromString } from "node:v8";
import { messageOf } from "../core/errors.ts";
import { reportFault } from "./explain.ts";
import { exitCodes, type Output } from "./output.ts";

const ownCode = new URL(".", import.meta.url).href;

/** Gives this process to a command, and exits with its code. */
export async function start(output: Output, command: (args: readonly string[]) => Promise<number>): Promise<never> {
  let ended = false;
  // By default V8 lets garbage grow to four times the live heap, which sets a large run's peak.
  setFlagsFromString("--heap-growing-percent=100");
  // Writes report their own errors, and a closed pipe is no fault.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  // A target's module runs in this process. Its stray errors are not ours, and its exit is no verdict.
  process.on("uncaughtException", (error: unknown) => {
    if (originOf(error).includes(ownCode)) process.exit(reportFault(output, error));
    void withoutSecrets(messageOf(error)).then((message) =>
      output.tell(`note: the suite's own code threw outside any step: ${message}\n`),
    );
  });
  process.on("exit", (code) => {
    if (ended || code === exitCodes.interrupted || code === exitCodes.fault) return;
    output.tell(
      "The process was ended early, most likely by process.exit() in the suite's own code. What was stored can be resumed.\n",
    );
    process.exitCode = exitCodes.inconclusive;
  });

  process.exitCode = await command(process.argv.slice(2));
  ended = true;
  // A user's module may hold a timer or a socket open, so the process cannot be left to end by itself.
  await new Promise((flushed) => process.stderr.write("", flushed));
  process.exit();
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
