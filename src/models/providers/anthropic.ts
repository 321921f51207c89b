import { versioned } from "../address.ts";
import type { Provider } from "../provider.ts";
import { type Dialect, sdkDriver } from "../sdk.ts";

export const anthropic: Provider = {
  keyVariables: ["ANTHROPIC_API_KEY"],
  needsKey: true,
  urlVariables: ["ANTHROPIC_BASE_URL"],
  address: (given = "https://api.anthropic.com") => versioned(given, "v1"),
  priceList: "anthropic",
  open: (setup) => sdkDriver(setup, claude(setup.name)),
};

export function claude(name: string): Dialect {
  return {
    async load() {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return (settings) => createAnthropic(settings).messages(name);
    },
    // The SDK's other way, a forced tool call, could not be dropped from a request when it is refused.
    providerOptions: { anthropic: { structuredOutputMode: "outputFormat" } },
  };
}
