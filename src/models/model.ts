import { isEmpty } from "../core/answer.ts";
import { messageOf, StopRun } from "../core/errors.ts";
import { checkSize, onlyToolCalls } from "../core/failed-reply.ts";
import type { JsonObject } from "../core/json.ts";
import { Limiter } from "../core/limiter.ts";
import type { SharedLimits } from "../core/limits.ts";
import type { Model, ModelReply, ModelRequest } from "../core/model.ts";
import type { ModelOptions } from "../core/model-spec.ts";
import { isSecretName } from "../core/secrets.ts";
import type { Span, StepContext, Usage } from "../core/step.ts";
import { type Line, ModelCall } from "./call.ts";
import { type Connection, connect } from "./connection.ts";
import { Failure } from "./failure.ts";
import { guessTokens, type Pricing, pricingOf } from "./price.ts";
import type { Call, Completion, Tokens } from "./provider.ts";
import { withReasoningApart } from "../text/reasoning.ts";
import { spanned } from "./retry.ts";
import type { Shared } from "./shared.ts";
import { Pace } from "./throttle.ts";

const ownLimits: SharedLimits = {
  limiter: (_, size) => new Limiter(size),
  pacer: (_, perMinute) => new Pace(perMinute),
};

/** A provider's driver with all that every model gets: limits, retries, adaptation, cost and a span. */
export async function openModel(options: ModelOptions, shared: Shared): Promise<Model> {
  const connection = await connect(options, shared.surroundings);
  const { id, address, driver, obstacle } = connection;
  const line = lineTo(connection, options, shared);

  // A target and a judge that are the same model draw on the same limits.
  const limit = <T>(name: string, size: number | undefined, make: (name: string, size: number) => T): T | undefined =>
    size === undefined ? undefined : shared.one(`${name} ${size} ${id} ${address}`, () => make(`${name} ${id}`, size));
  const { limits = ownLimits } = shared.surroundings;
  const limiter = limit("concurrency", options.concurrency, limits.limiter);
  const requestPace = limit("requests", options.requestsPerMinute, limits.pacer);
  const tokenPace = limit("tokens", options.tokensPerMinute, limits.pacer);

  let pricing: Pricing | undefined;
  const loadPricing = (): Promise<Pricing> => pricingOf(connection.name, options.price, connection.priceList);

  async function generate(request: ModelRequest, step: StepContext): Promise<ModelReply> {
    if (obstacle) throw new StopRun(`${id} ${obstacle}`);
    pricing ??= await step.wait(loadPricing());
    if (address) await shared.loadHttp(step);
    const booked = tokenPace ? total(guessTokens(request, options.maxTokens)) : 0;
    const book = async (): Promise<number> =>
      Math.max(await (requestPace?.book(1) ?? 0), await (tokenPace?.book(booked) ?? 0));
    const delay = (): number | Promise<number> => (requestPace || tokenPace ? step.wait(book()) : 0);
    const call = new ModelCall(line, request, step, delay);
    let spent: Pick<Span, "version" | "usage"> | undefined;
    try {
      const completion = withReasoningApart(await driver.complete(call));
      const { text, reasoning, finish, version, tokens } = completion;
      if (tokens) tokenPace?.correct(total(tokens) - booked);
      spent = { version, usage: usageOf(tokens, pricing, version) };
      checkAnswered(completion, call);
      const attributes = reasoning || finish ? { reasoning, finish } : undefined;
      step.record(spanOf(id, call, { output: text, ...spent }, attributes));
      return { text, reasoning, finish };
    } catch (cause) {
      const explained = cause instanceof Failure || cause instanceof StopRun || step.signal.aborted;
      const error = explained ? cause : new Error(`${id}: ${shared.quote(messageOf(cause))}`, { cause });
      step.record(spanOf(id, call, { error: messageOf(error), ...spent }));
      throw error;
    }
  }

  return {
    id,
    identity: identityOf(connection, options),
    generate: limiter ? (request, step) => limiter.run(step, () => generate(request, step)) : generate,
    async estimate(request) {
      pricing ??= await loadPricing();
      return usageOf(guessTokens(request, options.maxTokens), pricing);
    },
  };
}

/** How Qwen, Mistral and Llama write a call, which a server without their parser passes on as text. */
const writtenCall = /^\s*(<tool_call>[\s\S]*<\/tool_call>\s*$|\[TOOL_CALLS\]|<\|python_tag\|>)/;

function checkAnswered(completion: Completion, call: Call): void {
  // An AI SDK model makes its own requests, so nothing has measured its reply yet.
  checkSize(completion.text);
  if (completion.callsTools ? isEmpty(completion) : writtenCall.test(completion.text)) throw new Error(onlyToolCalls);
  if (completion.callsTools) call.warn("called tools, which were not run; only the text beside them was read");
}

function lineTo({ id, address, fixes }: Connection, options: ModelOptions, shared: Shared): Line {
  const origin = address ? new URL(address).origin : id.replace(/:.*/, "");
  const name = address ? `${id} at ${address}` : id;
  return {
    id,
    origin,
    options,
    shared,
    retrier: shared.retrier(origin, { name, fixes, retries: options.retries }),
    changes: shared.one(`changes ${name}`, () => new Map()),
    routes: new Map(),
  };
}

function identityOf({ id, address, driver }: Connection, options: ModelOptions): JsonObject {
  const { temperature, topP, maxTokens, seed, stop, extraBody } = options;
  const shown = Object.entries(options.headers ?? {}).filter(([name]) => !isSecretName(name));
  const headers = shown.length > 0 ? Object.fromEntries(shown) : undefined;
  const all = { id, address, headers, temperature, topP, maxTokens, seed, stop, extraBody, ...driver.identity };
  return JSON.parse(JSON.stringify(all));
}

function spanOf(id: string, { attempts, sent }: ModelCall, ending: Partial<Span>, attributes?: JsonObject): Span {
  return { name: id, kind: "model", model: id, input: sent, ...spanned(attempts, attributes), ...ending };
}

const total = ({ input, output }: Tokens): number => input + output;

function usageOf(tokens: Tokens | undefined, pricing: Pricing, version?: string): Usage {
  if (!tokens) return { inputTokens: 0, outputTokens: 0, cost: null };
  return { inputTokens: tokens.input, outputTokens: tokens.output, cost: pricing(tokens, version) };
}
