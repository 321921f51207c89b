import { invalid } from "../core/errors.ts";
import type { Environment } from "../core/resources.ts";
import type { Secrets } from "../core/secrets.ts";

export interface HubSource {
  readonly hub: string;
  readonly split?: string;
  readonly config?: string;
  readonly revision?: string;
}

export interface HubOptions {
  readonly env: Environment;
  readonly secrets: Secrets;
  notify(message: string): void;
  progress(file: string, bytes: number, total: number): void;
  readonly offline?: boolean;
}

export interface Dataset {
  readonly files: string[];
  readonly revision: string;
}

export async function fetchDataset(source: HubSource, _options: HubOptions): Promise<Dataset> {
  throw invalid(`the dataset ${source.hub} is not in the cache`, { fix: "pass a local file with --cases FILE" });
}
