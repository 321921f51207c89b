import { messageOf } from "../core/errors.ts";
import { isWebAddress } from "../core/http.ts";
import { jsonIn } from "../core/json.ts";
import type { Service } from "../core/resources.ts";
import { publicAddress } from "./address.ts";
import { serverFailure, succeeded } from "./failure.ts";
import { noAttempts, type Retrier, spanTiming } from "./retry.ts";
import type { SharedState } from "./shared.ts";

const fixes = { key: "Check the credentials in its headers or its address." };

/** Calls a server that is no model. Only 401, 403 and staying down stop the run. */
export function openService(shared: SharedState, retries: number | undefined): Service {
  const retriers = new Map<string, Retrier>();
  return async (request, step) => {
    if (!isWebAddress(request.url)) throw new Error(`"${request.url}" is not an http:// or https:// address`);
    const { origin, pathname } = new URL(request.url);
    const retrier = retriers.get(origin) ?? shared.retrier(origin, { name: origin, retries, fixes });
    retriers.set(origin, retrier);
    await shared.loadHttp(step);
    const attempts = noAttempts();
    const record = (outcome: { output: string } | { error: string }): void =>
      step.record({
        name: `${request.method} ${pathname}`,
        kind: "http",
        ...spanTiming(attempts, { url: publicAddress(request.url) }),
        input: request.body && (jsonIn(request.body) ?? request.body),
        ...outcome,
      });
    try {
      const reply = await retrier.run({
        step,
        attempts,
        async attempt() {
          const reply = await shared.send({ ...request, signal: step.signal });
          if (succeeded(reply)) return reply;
          throw serverFailure(reply);
        },
      });
      record({ output: reply.text });
      return reply;
    } catch (error) {
      record({ error: messageOf(error) });
      throw error;
    }
  };
}
