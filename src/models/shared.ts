import type { HttpReply, HttpRequest } from "../core/http.ts";
import type { SharedLimits } from "../core/limits.ts";
import type { Resources } from "../core/resources.ts";
import type { StepContext } from "../core/step.ts";
import { clip } from "../core/wording.ts";
import { NetworkError } from "../io/http/network-error.ts";
import { type Http, openHttp } from "../io/http.ts";
import { Failure } from "./failure.ts";
import { Retrier, type RetryPolicy } from "./retry.ts";
import { Throttle } from "./throttle.ts";

export type Surroundings = Pick<Resources, "env" | "secrets" | "notify" | "readText"> & {
  readonly limits?: SharedLimits;
};

const longestQuote = 500;

/** What all the models and servers of one run have in common. */
export class Shared {
  readonly surroundings: Surroundings;
  readonly #http: Http;
  readonly #kept = new Map<string, unknown>();
  #isHttpLoaded = false;

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
    this.#http = openHttp(surroundings.env, surroundings.secrets);
  }

  /** Comes before a step's first request, so that loading undici is not counted as a server's latency. */
  async loadHttp(step: StepContext): Promise<void> {
    if (this.#isHttpLoaded) return;
    await step.wait(this.#http.load());
    this.#isHttpLoaded = true;
  }

  /** Resolves with a reply of any status, or throws a `Failure`. */
  send(request: HttpRequest): Promise<HttpReply> {
    return this.#http.send(request).catch((error) => {
      throw error instanceof NetworkError ? new Failure(error.kind, error.message) : error;
    });
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  /** The value that the whole run shares under this key, made on first use. */
  one<T>(key: string, make: () => T): T {
    if (!this.#kept.has(key)) this.#kept.set(key, make());
    return this.#kept.get(key) as T;
  }

  retrier(origin: string, policy: Pick<RetryPolicy, "name" | "retries" | "fixes">): Retrier {
    const throttle = this.one(`throttle ${origin}`, () => new Throttle());
    return new Retrier({ ...policy, throttle, quote: this.quote, notify: this.notify });
  }

  /** Secrets are hidden before the text is cut, since half a key would no longer be recognised. */
  readonly quote = (text: string): string => clip(this.surroundings.secrets.hide(text), longestQuote);

  readonly notify = (message: string): void => {
    this.one(`notice ${message}`, () => this.surroundings.notify(message));
  };
}
