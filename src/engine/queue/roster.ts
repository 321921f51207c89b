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
  /** How many times it has signed. */
  readonly beats: number;
}

export type Identity = Omit<Member, "name" | "beats">;

export const beatSeconds = 0.5;
/** A member that has been silent for this long is taken for dead. */
export const silenceSeconds = 10;

const members = `${prefix}:members`;

/** Who is using the queue. Each member signs again at every beat, so the roster outlives a restart of Redis. */
export class Roster {
  readonly #link: Link;
  readonly #key = `${prefix}:member:${randomUUID()}`;
  readonly #self: Identity;
  #beats = 0;
  #left = false;

  constructor(link: Link, self: Identity) {
    this.#link = link;
    this.#self = self;
  }

  /** Signs, and gives the other members. */
  async #call(): Promise<Member[]> {
    const { redis } = this.#link;
    const [keys] = await Promise.all([redis.smembers(members), this.#sign(), redis.sadd(members, this.#key)]);
    const others = keys.filter((key) => key !== this.#key);
    const found = others.length > 0 ? await redis.mget(others) : [];
    const gone = others.filter((_, index) => found[index] === null);
    if (gone.length > 0) await redis.srem(members, gone);
    return found.flatMap((text) => (text === null ? [] : [JSON.parse(text) as Member]));
  }

  /**
   * Calls the roll at every beat, until this member leaves. One that was killed stays listed for a while: only those
   * that have signed since the last call, the `stirring`, are sure to be alive.
   */
  async watch(see: (others: readonly Member[], stirring: readonly Member[]) => void): Promise<void> {
    let before: readonly Member[] | undefined;
    while (!this.#left) {
      const others = await this.#call();
      const hasSigned = ({ name, beats }: Member): boolean =>
        before?.every((other) => other.name !== name || other.beats !== beats) ?? false;
      if (!this.#left) see(others, others.filter(hasSigned));
      before = others;
      await setTimeout(beatSeconds * 1000, undefined, { ref: false });
    }
  }

  /** A reason stays on the roster for a while, for coordinators to read. */
  leave(stopped?: string): Promise<unknown> {
    this.#left = true;
    const { redis } = this.#link;
    return stopped ? this.#sign(stopped) : redis.multi().del(this.#key).srem(members, this.#key).exec();
  }

  #sign(stopped?: string): Promise<unknown> {
    const member: Member = { ...this.#self, name: `${hostname()}:${process.pid}`, beats: ++this.#beats, stopped };
    return this.#link.redis.set(this.#key, JSON.stringify(member), "EX", silenceSeconds);
  }
}
