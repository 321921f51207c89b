import { messageOf } from "../../core/errors.ts";
import type { RunInfo } from "../../core/run.ts";
import type { TraceExport } from "./export.ts";
import { readSettings, type TraceResources } from "./settings.ts";

/** Undefined, with the SDK left unloaded, unless the environment names a collector. Wrong settings give a notice. */
export async function exportTraces(run: RunInfo, resources: TraceResources): Promise<TraceExport | undefined> {
  try {
    const settings = readSettings(resources);
    return settings && new (await import("./export.ts")).TraceExport(run, settings, resources);
  } catch (error) {
    resources.notify(`No trace is exported: ${messageOf(error)}.`);
    return undefined;
  }
}
