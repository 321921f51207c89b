import { isList, type Json, valueAt } from "../../core/json.ts";
import { versioned } from "../address.ts";
import type { Completion, Provider } from "../provider.ts";
import { textAt } from "../reply.ts";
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
    read: readMessage,
  };
}

const finishes = new Map<unknown, Completion["finish"]>([
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "filtered"],
]);

/** The SDK refuses a whole reply for want of one field, and gateways leave many out. */
function readMessage(reply: Json): Completion | undefined {
  const blocks = valueAt(reply, "content");
  if (!isList(blocks)) return undefined;
  const joined = (key: string): string => blocks.map((block) => textAt(block, key) ?? "").join("");
  const [input, output, cacheRead = 0, cacheWrite = 0] = ["input", "output", "cache_read_input", "cache_creation_input"]
    .map((name) => valueAt(reply, `usage.${name}_tokens`))
    .map((count) => (typeof count === "number" ? count : undefined));
  const isCounted = input !== undefined && output !== undefined;
  return {
    text: joined("text"),
    reasoning: joined("thinking") || undefined,
    finish: finishes.get(textAt(reply, "stop_reason")),
    callsTools: blocks.some((block) => textAt(block, "type") === "tool_use"),
    version: textAt(reply, "model"),
    tokens: isCounted ? { input: input + cacheRead + cacheWrite, output, cacheRead, cacheWrite } : undefined,
  };
}
