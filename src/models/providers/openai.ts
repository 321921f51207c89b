import { chatUrl, readChatCompletion } from "../chat-completions.ts";
import type { Provider } from "../provider.ts";
import { type Dialect, sdkDriver } from "../sdk.ts";

export const openai: Provider = {
  keyVariables: ["OPENAI_API_KEY"],
  needsKey: true,
  urlVariables: ["OPENAI_BASE_URL"],
  address: (given = "https://api.openai.com/v1") => given,
  priceList: "openai",
  open(setup) {
    const url = chatUrl(setup.url);
    return sdkDriver(setup, gpt(setup.name), (call, { body, headers }) => call.post(url, body, headers));
  },
};

function gpt(name: string): Dialect {
  return {
    async load() {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return (settings) => createOpenAI(settings).chat(name);
    },
    // The SDK drops `message.refusal`.
    read: readChatCompletion,
  };
}
