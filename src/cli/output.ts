import { codeOf } from "../core/errors.ts";
import type { Screen } from "../report/screen.ts";
import { forLog, guardLog, jsonForLog } from "./github-log.ts";

export { quoted } from "../report/shell.ts";

export const exitCodes = { passed: 0, failed: 1, invalid: 2, inconclusive: 3, fault: 70, interrupted: 130 } as const;

const writeOut = process.stdout.write.bind(process.stdout);

export function screenOf(stream: NodeJS.WriteStream): Screen {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const colour = FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(stream.isTTY) && !NO_COLOR && TERM !== "dumb";
  return { width: Math.min(stream.columns || 120, 140), colour };
}

/** Writes a result to standard output, and resolves once it has left. False when the reader has gone, as `head` does. */
export function print(text: string | Uint8Array): Promise<boolean> {
  return new Promise((resolve, reject) => {
    writeOut(text, (error) => {
      if (error && !["EPIPE", "ERR_STREAM_DESTROYED"].includes(codeOf(error) ?? "")) reject(error);
      else resolve(!error);
    });
  });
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
