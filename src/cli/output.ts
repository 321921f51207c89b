import { fstatSync, writeFileSync } from "node:fs";
import { codeOf } from "../core/errors.ts";
import type { Screen } from "../report/screen.ts";
import { forLog, guardLog, jsonForLog } from "./github-log.ts";

export const exitCodes = { passed: 0, failed: 1, invalid: 2, inconclusive: 3, fault: 70, interrupted: 130 } as const;

const writeOut = process.stdout.write.bind(process.stdout);
const readerGone = ["EPIPE", "ECONNRESET", "ERR_STREAM_DESTROYED"];
let lost: unknown;

export function screenOf(stream: NodeJS.WriteStream): Screen {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const colour = FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(stream.isTTY) && !NO_COLOR && TERM !== "dumb";
  return { width: Math.min(stream.columns || 120, 140), colour };
}

/**
 * Writes a result to standard output, and resolves once it has left. False when the reader has gone, as `head` does,
 * or when the write failed. The command goes on either way, so that its reports and its verdict are not lost too.
 */
export async function print(text: string | Uint8Array): Promise<boolean> {
  if (lost) return false;
  try {
    // Node's stream takes a short write to a file for a whole one, and so would miss the end of a disk.
    if (fstatSync(process.stdout.fd).isFile()) writeFileSync(process.stdout.fd, Buffer.from(text));
    else await new Promise<void>((resolve, reject) => writeOut(text, (error) => (error ? reject(error) : resolve())));
    return true;
  } catch (error) {
    if (!readerGone.includes(codeOf(error) ?? "")) lost ??= error;
    return false;
  }
}

/** The error that cut standard output short, if any did. */
export function outputFailure(): unknown {
  return lost;
}

/** The exit code of a command that could not deliver a result: never 0, and never in place of a worse verdict. */
export function undelivered(code: number, otherwise: number): number {
  return code === exitCodes.passed ? otherwise : code;
}

export async function printJson(value: unknown): Promise<void> {
  await print(jsonForLog(`${JSON.stringify(value, null, 2)}\n`));
}

/** Prints a result as JSON, or as `draw` shows it. */
export async function present<T>(
  result: T,
  json: boolean | undefined,
  draw: (result: T, screen: Screen) => string,
): Promise<void> {
  await (json ? printJson(result) : print(forLog(draw(result, screenOf(process.stdout)))));
}

/** Writes anything that is not a result to standard error. */
export function tell(text: string): void {
  process.stderr.write(forLog(text));
}

/** From here on, what a user's module prints goes to standard error, and standard output holds only results. */
export function reserveOutput(): void {
  guardLog(process.stderr);
  process.stdout.write = process.stderr.write.bind(process.stderr);
}
