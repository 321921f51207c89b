import type { Job, Worker } from "bullmq";
import type { StepResult } from "../../core/run.ts";
import type { Parts } from "../../core/suite.ts";
import { LocalPerformer } from "../performer.ts";
import { Abandoned } from "../step-clock.ts";
import { type Link, prefix, within } from "./link.ts";
import { type Delivery, deliveryKey, deliverySeconds, type Order } from "./protocol.ts";
import { beatSeconds, silenceSeconds } from "./roster.ts";

/** A step that has been with more workers than this when they died may be what kills them. */
const mostDeaths = 3;

export interface Duty {
  readonly parts: Parts;
  readonly concurrency: number;
  readonly notices: ReadonlySet<string>;
  /** Told of what should end this worker, such as a refused key. */
  onError(error: unknown): void;
}

/** Takes steps from a queue. A job that ends without a delivery is queued again by its coordinator. */
export class QueueWorker {
  /** How many steps it has delivered. */
  steps = 0;
  readonly #link: Link;
  readonly #duty: Duty;
  readonly #worker: Worker<Order>;
  readonly #running = new Map<LocalPerformer, Promise<void>>();
  #stopping = false;

  constructor(link: Link, queue: string, duty: Duty) {
    this.#link = link;
    this.#duty = duty;
    this.#worker = new link.bullmq.Worker<Order>(queue, (job) => this.#take(job), {
      connection: link.redis,
      prefix,
      concurrency: duty.concurrency,
      lockDuration: silenceSeconds * 1000,
      stalledInterval: 4 * beatSeconds * 1000,
      maxStalledCount: mostDeaths,
      runRetryDelay: beatSeconds * 1000,
    });
    // A lost connection is told by the link, and a lost job is made good by the coordinator.
    this.#worker.on("error", () => undefined);
  }

  /** Takes no more steps, hands back those that are waiting, and delivers the calls under way. */
  async stop(): Promise<void> {
    this.#stopping = true;
    const closed = this.#worker.close();
    for (const performer of this.#running.keys()) performer.windDown();
    await Promise.all(this.#running.values());
    await within(4 * beatSeconds, closed);
  }

  async #take({ id, data }: Job<Order>): Promise<void> {
    const performer = new LocalPerformer(this.#duty.parts, data.timeout);
    const delivering = this.#deliver(deliveryKey(String(id)), performer, data).catch((error) => {
      if (!(error instanceof Abandoned)) this.#duty.onError(error);
    });
    this.#running.set(performer, delivering);
    await delivering;
    this.#running.delete(performer);
  }

  async #deliver(key: string, performer: LocalPerformer, { task }: Order): Promise<void> {
    const { redis } = this.#link;
    if ((await redis.exists(key)) || this.#stopping) return;
    const result = await performer.perform(task);
    const { answer, seals } = result.detail;
    const scorings: Record<string, StepResult> = {};
    try {
      if (!answer || !seals?.some(Boolean)) return;
      for (const { name } of this.#duty.parts.scorers) {
        scorings[name] = await performer.perform({ ...task, scoring: { scorer: name, answer, seals } });
      }
    } finally {
      const delivery: Delivery = { result, scorings, notices: [...this.#duty.notices] };
      await redis.set(key, JSON.stringify(delivery), "EX", deliverySeconds, "NX");
      this.steps++;
    }
  }
}
