import { versioned } from "../address.ts";
import { readChatCompletion } from "../chat-completions.ts";
import type { Provider } from "../provider.ts";
import { sdkDriver } from "../sdk.ts";

export const mistral: Provider = {
  keyVariables: ["MISTRAL_API_KEY"],
  needsKey: true,
  urlVariables: ["MISTRAL_BASE_URL"],
  address: (given = "https://api.mistral.ai") => versioned(given, "v1"),
  priceList: "mistral",
  open: (setup) =>
    sdkDriver(setup, {
      async load() {
        const { createMistral } = await import("@ai-sdk/mistral");
        return (settings) => createMistral(settings).chat(setup.name);
      },
      providerOptions: { mistral: { strictJsonSchema: true } },
      read: readChatCompletion,
    }),
};
