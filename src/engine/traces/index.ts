import { messageOf } from "../../core/errors.ts";
import type { Resources } from "../../core/resources.ts";
import type { RunInfo } from "../../core/run.ts";
import type { Connection } from "./collector.ts";
import type { TraceExport } from "./export.ts";
import { readSettings } from "./settings.ts";

/** Undefined, with the SDK left unloaded, unless the environment names a collector. Wrong settings give a notice. */
export async function exportTraces(
  run: RunInfo,
  surroundings: Pick<Resources, "env" | "secrets" | "notify">,
  connection: Connection,
): Promise<TraceExport | undefined> {
  try {
    const settings = readSettings(surroundings);
    return settings && new (await import("./export.ts")).TraceExport(run, settings, surroundings, connection);
  } catch (error) {
    surroundings.notify(`No trace is exported: ${messageOf(error)}.`);
    return undefined;
  }
}
