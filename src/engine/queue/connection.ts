import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type * as BullMQ from "bullmq";
import type { Redis } from "ioredis";
import { codeOf, invalid, messageOf } from "../../core/errors.ts";
import { withoutPassword } from "../../core/secrets.ts";

/** Every key in Redis begins with this. */
export const prefix = "bareme";

const connectSeconds = 10;
const cleanUpSeconds = 3;

/** A connection to Redis that outlasts the server's restarts: commands wait for its return. */
export interface QueueConnection {
  readonly bullmq: typeof BullMQ;
  readonly redis: Redis;
  /** Without its password. */
  readonly address: string;
}

/** `folders` are those of the user's project, where the libraries are looked for before they are beside Barème. */
export async function openQueue(
  url: string,
  folders: readonly string[],
  say: (message: string) => void,
): Promise<QueueConnection> {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (
    !parsed?.host ||
    !/^rediss?:$/.test(parsed.protocol) ||
    !/^(\/\d*)?$/.test(parsed.pathname) ||
    parsed.hash ||
    /%(?![\da-f]{2})/i.test(url)
  ) {
    throw invalid("--queue takes the address of a Redis or Valkey server", {
      fix: "write it as redis://[:password@]host[:port][/database], or rediss:// for TLS, with the password percent-encoded",
    });
  }
  const address = withoutPassword(url);
  const bullmq = load<typeof BullMQ>("bullmq", folders);
  const redis = new (load<typeof Redis>("ioredis", folders))(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, 1000),
  });
  const refused = new Promise<never>((_, reject) => redis.on("error", reject));
  try {
    if (!(await within(connectSeconds, Promise.race([refused, redis.connect().then(() => redis.ping())])))) {
      throw new Error(`no answer in ${connectSeconds} s`);
    }
  } catch (error) {
    redis.disconnect();
    throw invalid(`cannot use the queue at ${address}: ${messageOf(error)}`, {
      fix: "check that Redis or Valkey is running there, and the password",
    });
  }
  const lost = (): void => {
    say(`The queue at ${address} is out of reach; waiting for it to return.`);
    redis.once("ready", () => {
      say("The queue is back.");
      redis.once("reconnecting", lost);
    });
  };
  redis.once("reconnecting", lost);
  return { bullmq, redis, address };
}

/** Waits a short while for the clean-up, since the server may be gone. What is left behind expires. */
export async function closeQueue({ redis }: QueueConnection, cleanUp: readonly Promise<unknown>[]): Promise<void> {
  await within(cleanUpSeconds, Promise.allSettled(cleanUp));
  redis.disconnect();
}

/** What the promise gives, or nothing if it takes longer. */
export async function within<T>(seconds: number, promise: Promise<T>): Promise<T | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([promise, setTimeout(seconds * 1000, undefined, timer)]);
  } finally {
    timer.abort();
  }
}

function load<Library>(name: string, folders: readonly string[]): Library {
  for (const from of [...folders.map((folder) => join(folder, "package.json")), import.meta.url]) {
    try {
      return createRequire(from)(name);
    } catch (error) {
      if (codeOf(error) !== "MODULE_NOT_FOUND") throw error;
    }
  }
  throw invalid(`--queue needs the package ${name}, which is not installed`, {
    fix: "run `npm install bullmq@6 ioredis@6` in your project",
  });
}
