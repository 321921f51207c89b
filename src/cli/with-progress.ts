import type { RunEvent } from "../engine/events.ts";
import type { Monitor } from "../features/terminal.ts";
import { exitCodes, type Output } from "./output.ts";
import { ProgressView } from "./progress.ts";

/** Shows an operation's progress. Once a run has begun, Ctrl-C stops it cleanly, and a second one at once. */
export async function withProgress<T>(
  output: Output,
  work: (monitor: Monitor) => Promise<T>,
  unit = "answers",
): Promise<{ result: T; interrupted: boolean }> {
  output.reserve();
  const view = new ProgressView(output, unit);
  const controller = new AbortController();
  let begun = false;
  const interrupt = (): void =>
    begun && !controller.signal.aborted ? controller.abort() : process.exit(exitCodes.interrupted);
  const onEvent = (event: RunEvent): void => {
    if (!begun && (event.type === "start" || event.type === "listening")) {
      // Until now there was nothing to save, and a handler cannot run during a long computation.
      process.on("SIGTERM", interrupt);
      begun = true;
    }
    view.onEvent(event);
  };
  process.on("SIGINT", interrupt);
  try {
    return { result: await work({ signal: controller.signal, onEvent }), interrupted: controller.signal.aborted };
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    view.close();
  }
}
