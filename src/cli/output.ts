import { fstatSync, writeFileSync } from "node:fs";
import { codeOf } from "../core/errors.ts";
import type { Draw } from "../features/terminal.ts";
import type { Screen } from "../report/screen.ts";
import { guardLog, withoutCommands, withoutCommandsInJson } from "./github-log.ts";

export const exitCodes = { passed: 0, failed: 1, invalid: 2, inconclusive: 3, fault: 70, interrupted: 130 } as const;

/** The exit code of a command that could not deliver a result: never 0, and never in place of a worse verdict. */
export function undelivered(code: number, otherwise: number): number {
  return code === exitCodes.passed ? otherwise : code;
}

/** What a command takes from the process that runs it. */
export type CommandProcess = Pick<NodeJS.Process, "env" | "stdout" | "stderr">;

const readerGone = ["EPIPE", "ECONNRESET", "ERR_STREAM_DESTROYED"];

/** All that one command gives out: results on standard output, the rest on standard error, and an exit code. */
export class Output {
  readonly process: CommandProcess;
  exitCode: number = exitCodes.passed;
  /** The error that cut standard output short, if any did. */
  failure: unknown;
  readonly #writeResult: NodeJS.WriteStream["write"];

  constructor(process: CommandProcess) {
    this.process = process;
    this.#writeResult = process.stdout.write.bind(process.stdout);
  }

  get isUnderGitHub(): boolean {
    return this.process.env.GITHUB_ACTIONS === "true";
  }

  screen(name: "stdout" | "stderr"): Screen {
    const { isTTY, columns } = this.process[name];
    const { NO_COLOR, FORCE_COLOR, TERM } = this.process.env;
    const colour = FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(isTTY) && !NO_COLOR && TERM !== "dumb";
    return { width: Math.min(columns || 120, 140), colour };
  }

  /**
   * Writes a result to standard output, and resolves once it has left. False when the reader has gone, as `head` does,
   * or when the write failed. The command goes on either way, so that its reports and its verdict are not lost too.
   */
  async print(text: string | Uint8Array): Promise<boolean> {
    if (this.failure) return false;
    const { fd } = this.process.stdout;
    try {
      // Node's stream takes a short write to a file for a whole one, and so would miss the end of a disk.
      if (fd && fstatSync(fd).isFile()) writeFileSync(fd, Buffer.from(text));
      else await new Promise<void>((done, fail) => this.#writeResult(text, (error) => (error ? fail(error) : done())));
      return true;
    } catch (error) {
      if (!readerGone.includes(codeOf(error) ?? "")) this.failure ??= error;
      return false;
    }
  }

  async printJson(value: unknown): Promise<void> {
    const json = `${JSON.stringify(value, null, 2)}\n`;
    await this.print(this.isUnderGitHub ? withoutCommandsInJson(json) : json);
  }

  /** Prints a result as JSON, or as `draw` shows it. */
  async present<T>(result: T, json: boolean | undefined, draw: Draw<T>): Promise<void> {
    await (json ? this.printJson(result) : this.print(this.#forLog(draw(result, this.screen("stdout")))));
  }

  /** Writes anything that is not a result to standard error. */
  tell(text: string): void {
    this.process.stderr.write(this.#forLog(text));
  }

  /** From here on, what a user's module prints goes to standard error, and standard output holds only results. */
  reserve(): void {
    const { stdout, stderr } = this.process;
    if (this.isUnderGitHub) guardLog(stderr);
    stdout.write = stderr.write.bind(stderr);
  }

  #forLog(text: string): string {
    return this.isUnderGitHub ? withoutCommands(text) : text;
  }
}
