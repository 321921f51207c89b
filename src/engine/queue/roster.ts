import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { JsonObject } from "../../core/json.ts";
import { type Link, prefix } from "./link.ts";

/** A coordinator or a worker, as the others see it. */
export interface Member {
  /** Its host and process. */
  readonly name: string;
  readonly role: "coordinator" | "worker";
  /** The `name` that its suite states. */
  readonly suite?: string;
  readonly terms: JsonObject;
  /** How many steps it takes at once. */
  readonly concurrency: number;
  /** Why a worker gave up. */
  readonly stopped?: string;
}

export const beatSeconds = 0.5;
/** A member that has been silent for this long is taken for dead. */
export const silenceSeconds = 10;

const members = `${prefix}:members`;

/** Who is using the queue. Each member signs again at every beat, so the roster outlives a restart of Redis. */
export class Roster {
  readonly #link: Link;
  readonly #key = `${prefix}:member:${randomUUID()}`;
  readonly #self: Member;
  #left = false;

  constructor(link: Link, self: Omit<Member, "name">) {
    this.#link = link;
    this.#self = { ...self, name: `${hostname()}:${process.pid}` };
  }

  /** Signs, and gives the other members. */
  async call(): Promise<Member[]> {
    const { redis } = this.#link;
    const [keys] = await Promise.all([redis.smembers(members), this.#sign(this.#self), redis.sadd(members, this.#key)]);
    const others = keys.filter((key) => key !== this.#key);
    const found = others.length > 0 ? await redis.mget(others) : [];
    const gone = others.filter((_, index) => found[index] === null);
    if (gone.length > 0) await redis.srem(members, gone);
    return found.flatMap((text) => (text === null ? [] : [JSON.parse(text) as Member]));
  }

  /** Calls the roll at every beat, until this member leaves. */
  async watch(see: (others: readonly Member[]) => void): Promise<void> {
    while (!this.#left) {
      const others = await this.call();
      if (!this.#left) see(others);
      await setTimeout(beatSeconds * 1000, undefined, { ref: false });
    }
  }

  /** A reason stays on the roster for a while, for coordinators to read. */
  leave(stopped?: string): Promise<unknown> {
    this.#left = true;
    const { redis } = this.#link;
    return stopped
      ? this.#sign({ ...this.#self, stopped })
      : redis.multi().del(this.#key).srem(members, this.#key).exec();
  }

  #sign(member: Member): Promise<unknown> {
    return this.#link.redis.set(this.#key, JSON.stringify(member), "EX", silenceSeconds);
  }
}
