import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { codeOf, messageOf } from "../../core/errors.ts";
import type { Environment } from "../../core/resources.ts";
import { eachLine, type Listener } from "./lines.ts";

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
}

export interface Ending {
  /** As in "it exited with code 1". */
  readonly how: string;
  readonly code?: number;
  /** The system could not run the program at all. */
  readonly unstarted?: boolean;
}

const keptOutput = 4000;
/** Windows has no process groups, and there Node itself ends its children when it dies. */
const hasGroups = process.platform !== "win32";

/** A running program that is spoken to in lines. Neither it nor what it starts outlives this process. */
export class Child {
  readonly ended: Promise<Ending>;
  readonly #process: ChildProcessWithoutNullStreams;
  #output = "";
  #exited = false;

  /** `hear` says whether a line of standard output was meant for it. Other lines are kept with standard error. */
  constructor(
    { program, args, cwd, env }: Launch,
    hear: (line: string) => boolean,
    oversized: Listener["oversized"] = () => undefined,
  ) {
    const child = spawn(program, args, { cwd, env, detached: hasGroups, windowsHide: true });
    this.#process = child;
    const watchdog = hasGroups && child.pid !== undefined ? watch(child.pid) : undefined;
    eachLine(child.stdout, {
      line: (line) => {
        if (!hear(line)) this.#keep(`${line}\n`);
      },
      oversized,
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => this.#keep(text));
    // A program that no longer reads can answer nothing more; it has usually exited already.
    child.stdin.on("error", () => this.stop());
    child.once("exit", () => {
      this.kill();
      this.#exited = true;
      watchdog?.kill("SIGKILL");
      // A daemon that it started outside its group may hold the pipes open for ever.
      setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), 1000).unref();
    });
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve({ how: describeFailure(program, error), unstarted: true }));
      child.once("close", (code, signal) =>
        resolve(code === null ? { how: `it was ended by ${signal}` } : { how: `it exited with code ${code}`, code }),
      );
    });
  }

  /** The end of what it printed, replies aside. */
  get output(): string {
    return this.#output.trim();
  }

  send(line: string): void {
    this.#process.stdin.write(`${line}\n`);
  }

  /** Closes its input, which asks it to finish, and kills it if it takes more than two seconds. */
  stop(): void {
    this.#process.stdin.end();
    setTimeout(() => this.kill(), 2000).unref();
  }

  kill(): void {
    const { pid } = this.#process;
    if (pid === undefined || this.#exited) return;
    try {
      process.kill(hasGroups ? -pid : pid, "SIGKILL");
    } catch (error) {
      // macOS answers EPERM for a group whose members have all exited.
      if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
    }
  }

  #keep(text: string): void {
    const all = this.#output + text;
    // Cutting between words leaves no half of a key, which could no longer be recognised and hidden.
    this.#output = all.length > keptOutput ? all.slice(-keptOutput).replace(/^[!-~]*/, "…") : all;
  }
}

/**
 * Nothing of ours runs after SIGKILL, and a busy or hung program never notices that its input has closed.
 * So a second process waits on a pipe from this one, and kills the program's group when the pipe closes.
 */
function watch(group: number): ReturnType<typeof spawn> {
  const script = `process.stdin.resume().on("close", () => process.kill(${-group}, "SIGKILL"))`;
  return spawn(process.execPath, ["-e", script], { env: {}, detached: true, stdio: ["pipe", "ignore", "ignore"] });
}

function describeFailure(program: string, error: Error): string {
  if (codeOf(error) === "ENOENT") return `"${program}" was not found`;
  return codeOf(error) === "EACCES" ? `"${program}" is not executable` : messageOf(error);
}
