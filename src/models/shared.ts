import type { SharedLimits } from "../core/limits.ts";
import type { Resources } from "../core/resources.ts";
import { clip } from "../core/wording.ts";
import { Retrier, type RetryPolicy } from "./retry.ts";
import { Throttle } from "./throttle.ts";
import { Transport } from "./transport.ts";

export type Surroundings = Pick<Resources, "env" | "secrets" | "notify" | "readText"> & {
  readonly limits?: SharedLimits;
};

const longestQuote = 500;

/** What all the models and servers of one run have in common. */
export class Shared {
  readonly surroundings: Surroundings;
  readonly transport: Transport;
  readonly #kept = new Map<string, unknown>();

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
    this.transport = new Transport(surroundings.env, surroundings.secrets);
  }

  /** The run's one thing under this key, made at the first asking. */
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
