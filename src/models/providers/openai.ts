import type { LanguageModelV3CallOptions, SharedV3Warning } from "@ai-sdk/provider";
import type { JsonObject } from "../../core/json.ts";
import { chatUrl, readChatCompletion } from "../chat-completions.ts";
import { bearer, type Provider } from "../provider.ts";
import { callOptions, passOnWarnings, placeholderUrl } from "../sdk.ts";

/** The half of the SDK's chat model that writes a request. It is not public, but the SDK is bundled and pinned. */
interface RequestWriter {
  getArgs(options: LanguageModelV3CallOptions): Promise<{ args: JsonObject; warnings: SharedV3Warning[] }>;
}

/**
 * The SDK writes the request, since it knows which settings each model takes. It does not read the reply: it would
 * drop `refusal` and `reasoning_content`, and take a null text for an empty one.
 */
export const openai: Provider = {
  keyVariables: ["OPENAI_API_KEY"],
  needsKey: true,
  urlVariables: ["OPENAI_BASE_URL"],
  address: (given = "https://api.openai.com/v1") => given,
  priceList: "openai",
  open({ name, url, key, options }) {
    const address = chatUrl(url);
    let writer: RequestWriter | undefined;
    return {
      async complete(call) {
        writer ??= await call.wait(loadWriter(name));
        const request = await writer.getArgs(callOptions(call, options));
        passOnWarnings(request, call);
        return readChatCompletion(await call.post(address, request.args, bearer(key)));
      },
    };
  },
};

async function loadWriter(name: string): Promise<RequestWriter> {
  const { createOpenAI } = await import("@ai-sdk/openai");
  // Given an address, the SDK does not look for one in the process's environment. It never contacts it.
  return createOpenAI({ baseURL: placeholderUrl }).chat(name) as unknown as RequestWriter;
}
