import { invalid } from "../core/errors.ts";
import { openCache } from "./hub/cache.ts";
import { type Dataset, type HubOptions, type HubSource, HubUnreachable, localFileFix } from "./hub/source.ts";

export type { Dataset, HubOptions, HubSource };

const datasetName =
  /^(?:https:\/\/(?:huggingface|hf)\.co\/datasets\/|hf:\/\/datasets\/)?(\w[\w.-]*(?:\/\w[\w.-]*)?)\/?$/;

/** The files of a dataset on the Hugging Face Hub, as local files in the cache. */
export async function fetchDataset(asked: HubSource, options: HubOptions): Promise<Dataset> {
  const hub = datasetName.exec(asked.hub.trim())?.[1];
  if (!hub) throw invalid(`"${asked.hub}" is not the name of a Hub dataset`, { fix: "write it as owner/name" });
  const source = { ...asked, hub };
  const cache = openCache(source, options.env);
  const cached = await cache.recall();
  const offlineSwitch = ["HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"].find((name) =>
    /^(1|on|yes|true)$/i.test(options.env[name] ?? ""),
  );
  const isPinned = /^[\da-f]{40}$/.test(source.revision ?? "");
  if (cached && (isPinned || options.offline || offlineSwitch)) return cached;
  if (offlineSwitch) {
    const message = `the dataset ${hub} is not in the cache, and ${offlineSwitch} keeps Barème offline`;
    throw invalid(message, { fix: `unset ${offlineSwitch} for one run, or ${localFileFix}` });
  }
  if (options.offline) {
    const message = `the dataset ${hub} is not in the cache, and this command works offline`;
    throw invalid(message, { fix: `\`bareme run\` downloads and verifies it; or ${localFileFix}` });
  }
  const { downloadDataset } = await import("./hub/download.ts");
  try {
    return await downloadDataset(source, cache, options);
  } catch (error) {
    if (!cached || !(error instanceof HubUnreachable)) throw error;
    options.notify(`the Hub could not be reached: using the cached copy of ${hub}, at revision ${cached.revision}`);
    return cached;
  }
}
