import { optionsOf } from "../core/model-spec.ts";
import type { Resources } from "../core/resources.ts";
import { openModel } from "./model.ts";
import { openService } from "./service.ts";
import { Shared, type Surroundings } from "./shared.ts";

export interface Models extends Pick<Resources, "model" | "service"> {
  /** Closes the connections. */
  close(): Promise<void>;
}

/** The models and servers of one run, which share connections, pauses, limits and what they have learnt. */
export function openModels(surroundings: Surroundings): Models {
  const shared = new Shared(surroundings);
  return {
    model: (spec) => openModel(optionsOf(spec), shared),
    service: async ({ retries }) => openService(shared, retries),
    close: () => shared.transport.close(),
  };
}
