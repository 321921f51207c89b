import type { Provider } from "../provider.ts";
import { compatible } from "./compatible.ts";

export const providers: ReadonlyMap<string, Provider> = new Map(
  Object.entries({
    compatible,
  }),
);
