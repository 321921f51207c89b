import { callsTools } from "../core/failed-reply.ts";
import { isList, type Json, valueAt } from "../core/json.ts";
import { join, without } from "./address.ts";
import { bearer, type Completion, type Driver, type Headers, type Setup } from "./provider.ts";
import { textAt, tokensAt, UnreadableReply } from "./reply.ts";

const finishes = new Map<unknown, Completion["finish"]>([
  ["length", "length"],
  ["model_length", "length"],
  ["content_filter", "filtered"],
]);

/** Users give the address with its route or without. */
export const chatUrl = (address: string): string => join(without(address, /\/chat\/completions$/), "/chat/completions");

/** Speaks OpenAI's chat completions directly: through the AI SDK, a whole run takes 1.4 times the CPU. */
export function chatCompletions(
  url: string,
  { name, options, key }: Setup,
  { headers = bearer(key), seedKey = "seed" }: { headers?: Headers; seedKey?: string } = {},
): Driver {
  const { temperature, topP, maxTokens, seed, stop } = options;
  const settings = { temperature, top_p: topP, max_tokens: maxTokens, [seedKey]: seed, stop };
  return {
    async complete(call) {
      const { messages, schema } = call;
      const response_format = schema && {
        type: "json_schema",
        json_schema: { name: "response", strict: true, schema },
      };
      return readChatCompletion(await call.post(url, { model: name, messages, ...settings, response_format }, headers));
    },
  };
}

export function readChatCompletion(reply: Json): Completion {
  const choice = valueAt(reply, "choices.0");
  const message = valueAt(choice, "message");
  const finish = finishes.get(textAt(choice, "finish_reason"));
  if (!message && !finish) throw new UnreadableReply("choices[0].message", reply);
  const content = valueAt(message, "content");
  const refusal = textAt(message, "refusal");
  const asksForTool = callsTools(message) || textAt(choice, "finish_reason") === "tool_calls";
  // A null is no answer, unless the reply says why it has no text.
  if (typeof content !== "string" && !isList(content) && !finish && !refusal && !asksForTool) {
    throw new UnreadableReply("text in choices[0].message.content", reply);
  }
  const thinking = isList(content) ? content.map((part) => partsText(valueAt(part, "thinking"))).join("") : "";
  return {
    text: partsText(content) || refusal || "",
    reasoning: textAt(message, "reasoning_content") || textAt(message, "reasoning") || thinking || undefined,
    finish: refusal ? "filtered" : finish,
    callsTools: asksForTool,
    version: textAt(reply, "model"),
    tokens: tokensAt(
      reply,
      "usage.prompt_tokens",
      "usage.completion_tokens",
      "usage.prompt_tokens_details.cached_tokens",
    ),
  };
}

function partsText(content: Json | undefined): string {
  if (isList(content)) return content.map((part) => textAt(part, "text") ?? "").join("");
  return typeof content === "string" ? content : "";
}
