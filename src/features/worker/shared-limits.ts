import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { Limiter } from "../../core/limiter.ts";
import type { Pacer, SharedLimits } from "../../core/limits.ts";
import { prefix, type QueueConnection } from "../../engine/queue/connection.ts";
import { deadAfterSeconds } from "../../engine/queue/heartbeat.ts";

const retryMs = 25;

// Both scripts go by the server's clock, since workers' clocks differ.
const now = `local time = redis.call("time") local now = time[1] + time[2] / 1e6`;

/** Takes or renews a slot among ARGV[2], for ARGV[3] seconds, so that a dead worker's slot comes free. */
const takeSlot = `${now}
  redis.call("zremrangebyscore", KEYS[1], "-inf", now)
  if not redis.call("zscore", KEYS[1], ARGV[1]) and redis.call("zcard", KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
  redis.call("zadd", KEYS[1], now + ARGV[3], ARGV[1])
  redis.call("expire", KEYS[1], ARGV[3])
  return 1`;

/** Books ARGV[1] seconds of an allowance, and gives the wait until they begin. */
const bookTime = `${now}
  local wait = math.max(0, (redis.call("get", KEYS[1]) or 0) - now)
  local ahead = math.max(0, wait + ARGV[1])
  redis.call("set", KEYS[1], string.format("%.6f", now + ahead), "ex", math.ceil(ahead) + 1)
  return string.format("%.6f", wait)`;

/** Models' limits, kept in Redis so that they hold for each call of every worker, retries and panels included. */
export function sharedLimits({ redis }: QueueConnection, onError: (error: unknown) => void): SharedLimits {
  const keyOf = (name: string, size: number): string => `${prefix}:limit:${name} ${size}`;
  return {
    limiter(name, size) {
      const key = keyOf(name, size);
      // No more calls of one worker ask for a slot than could have one.
      const own = new Limiter(size);
      return {
        run: (step, work) =>
          own.run(step, async () => {
            const holder = randomUUID();
            const take = (): Promise<unknown> => redis.eval(takeSlot, 1, key, holder, size, deadAfterSeconds);
            const turn = async (): Promise<void> => {
              while (!(await take())) await setTimeout(retryMs, undefined, { signal: step.signal });
            };
            let renewal: NodeJS.Timeout | undefined;
            try {
              await step.wait(turn());
              renewal = setInterval(() => step.signal.aborted || take().catch(onError), (deadAfterSeconds * 1000) / 4);
              return await work();
            } finally {
              clearInterval(renewal);
              redis.zrem(key, holder).catch(onError);
            }
          }),
      };
    },
    pacer(name, perMinute): Pacer {
      const book = async (amount: number): Promise<number> =>
        Number(await redis.eval(bookTime, 1, keyOf(name, perMinute), (amount * 60) / perMinute));
      return { book, correct: (difference) => void book(difference).catch(onError) };
    },
  };
}
