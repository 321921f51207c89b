import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
  SharedV3Warning,
} from "@ai-sdk/provider";
import { brokeOff } from "../core/failed-reply.ts";
import { type Json, type JsonObject, textOf } from "../core/json.ts";
import type { Message } from "../core/model.ts";
import type { ModelOptions } from "../core/model-spec.ts";
import { join } from "./address.ts";
import type { Call, Completion, Driver, Headers, Setup } from "./provider.ts";
import { UnreadableReply } from "./reply.ts";

/** The SDK writes its requests for this address, which is never contacted: they are handed to `Call.post`. */
const standIn = "https://sdk.invalid/v1";

interface SdkRequest {
  /** Relative to the API's version, such as `/chat/completions`. */
  readonly path: string;
  readonly headers: Headers;
  readonly body: JsonObject;
}

interface SdkSettings {
  readonly apiKey: string;
  readonly baseURL: string;
  readonly fetch: typeof fetch;
}

/** A wire format that an AI SDK package writes and reads. */
export interface Dialect {
  load(): Promise<(settings: SdkSettings) => LanguageModelV3>;
  readonly providerOptions?: LanguageModelV3CallOptions["providerOptions"];
  readonly identity?: JsonObject;
  /** Corrects the SDK's reading of a reply, which is absent where the SDK could not read it. */
  read?(reply: Json, completion?: Completion): Completion | undefined;
}

type Post = (call: Call, request: SdkRequest) => Promise<Json>;

/** A driver that lets the AI SDK translate, and keeps the sending to itself. */
export function sdkDriver({ url, key, options }: Setup, dialect: Dialect, post: Post = postUnder(url)): Driver {
  let create: Awaited<ReturnType<Dialect["load"]>> | undefined;
  return {
    identity: dialect.identity,
    async complete(call) {
      create ??= await call.wait(dialect.load());
      let reply: Json | undefined;
      const model = create({
        apiKey: key ?? "",
        baseURL: standIn,
        async fetch(address, init = {}) {
          const { "user-agent": _, ...headers } = init.headers as Headers;
          const path = String(address).slice(standIn.length);
          reply = await post(call, { path, headers, body: JSON.parse(String(init.body)) });
          return new Response(textOf(reply));
        },
      });
      const [result] = await Promise.allSettled([
        model.doGenerate({ ...callOptions(call, options), providerOptions: dialect.providerOptions }),
      ]);
      if (result.status === "fulfilled") passOnWarnings(result.value, call);
      else if (reply === undefined) throw result.reason;
      const bySdk = result.status === "fulfilled" ? completionOf(result.value) : undefined;
      const completion = dialect.read ? dialect.read(reply ?? "", bySdk) : bySdk;
      if (!completion) throw new UnreadableReply("answer in its provider's form", reply ?? "");
      return completion;
    },
  };
}

function postUnder(url: string): Post {
  return (call, { path, body, headers }) => call.post(join(url, path), body, headers);
}

export function callOptions({ messages, schema }: Call, options: ModelOptions): LanguageModelV3CallOptions {
  const { temperature, topP, maxTokens, seed, stop } = options;
  return {
    prompt: messages.map(sdkMessage),
    temperature,
    topP,
    seed,
    maxOutputTokens: maxTokens,
    stopSequences: stop,
    responseFormat: schema && { type: "json", schema },
  };
}

function sdkMessage({ role, content }: Message): LanguageModelV3Message {
  return role === "system" ? { role, content } : { role, content: [{ type: "text", text: content }] };
}

const finishes = new Map<string, Completion["finish"]>([
  ["length", "length"],
  ["content-filter", "filtered"],
]);

export function completionOf({ content, finishReason, usage, response }: LanguageModelV3GenerateResult): Completion {
  if (finishReason.unified === "error" || brokeOff(finishReason.raw)) {
    throw new Error(`the model failed while answering (${finishReason.raw ?? "error"})`);
  }
  const joined = (type: "text" | "reasoning"): string =>
    content.map((part) => (part.type === type ? part.text : "")).join("");
  const { total: input, cacheRead, cacheWrite } = usage.inputTokens;
  const { total: output } = usage.outputTokens;
  return {
    text: joined("text"),
    reasoning: joined("reasoning") || undefined,
    finish: finishes.get(finishReason.unified),
    callsTools:
      finishReason.unified === "tool-calls" ||
      content.some((part) => part.type === "tool-call" && !part.providerExecuted),
    version: response?.modelId,
    tokens: input === undefined || output === undefined ? undefined : { input, output, cacheRead, cacheWrite },
  };
}

/** The SDK knows which settings each model refuses, and leaves them out with a warning. */
export function passOnWarnings({ warnings = [] }: LanguageModelV3GenerateResult, call: Call): void {
  for (const warning of warnings) call.warn(describeWarning(warning));
}

function describeWarning(warning: SharedV3Warning): string {
  if (warning.type === "other") return `warns: ${warning.message.replace(/\.$/, "")}`;
  const details = warning.details ? ` (${warning.details.replace(/\.$/, "")})` : "";
  return `does not take ${warning.feature} as given${details}`;
}
