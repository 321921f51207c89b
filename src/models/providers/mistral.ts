import { versioned } from "../address.ts";
import { chatCompletions, chatUrl } from "../chat-completions.ts";
import type { Provider } from "../provider.ts";

export const mistral: Provider = {
  keyVariables: ["MISTRAL_API_KEY"],
  needsKey: true,
  urlVariables: ["MISTRAL_BASE_URL"],
  address: (given = "https://api.mistral.ai") => versioned(given, "v1"),
  priceList: "mistral",
  open: (setup) => chatCompletions(chatUrl(setup.url), setup, { seedKey: "random_seed" }),
};
