import { setImmediate as nextTurn } from "node:timers/promises";
import type { Queue, QueueEvents } from "bullmq";
import { messageOf, StopRun } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import { Limiter } from "../../core/limiter.ts";
import { isSettled, type RunWriter, type StepResult } from "../../core/run.ts";
import type { Parts } from "../../core/suite.ts";
import { isFree } from "../execute.ts";
import { LocalPerformer, type Performer, type Task } from "../performer.ts";
import { Abandoned, StepClock } from "../step-clock.ts";
import { type Link, prefix, within } from "./link.ts";
import { type Delivery, deliveryKey, deliverySeconds, type Order } from "./protocol.ts";

/** Events only hasten a look at a job: one that is missed, as when Redis restarts, costs this long. */
const lookSeconds = 2;

export interface Charge {
  readonly run: Pick<RunWriter, "stored">;
  readonly parts: Parts;
  readonly timeout?: number;
  notify(message: string): void;
}

/** Has workers take steps. Each step keeps one job in the queue until it has a delivery, and yields one result. */
export class QueuePerformer implements Performer {
  readonly #link: Link;
  readonly #charge: Charge;
  readonly #queue: Queue<Order>;
  readonly #events: QueueEvents;
  readonly #local: LocalPerformer;
  readonly #answers: Limiter;
  readonly #clocks = new Set<StepClock>();
  /** For each job that is awaited, how to have it looked at now. */
  readonly #awaited = new Map<string, () => void>();
  readonly #forgetting = new Set<Promise<void>>();
  /** The scorings that came with an answer, until they are asked for. */
  readonly #early = new Map<string, StepResult>();
  windingDown = false;
  #failure?: StopRun;

  constructor(link: Link, queue: string, charge: Charge) {
    const options = { connection: link.redis, prefix };
    this.#link = link;
    this.#charge = charge;
    this.#local = new LocalPerformer(charge.parts, charge.timeout);
    this.#answers = new Limiter(charge.parts.target?.concurrency ?? Number.POSITIVE_INFINITY);
    this.#queue = new link.bullmq.Queue<Order>(queue, {
      ...options,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: { age: deliverySeconds } },
      streams: { events: { maxLen: 1000 } },
    });
    this.#events = new link.bullmq.QueueEvents(queue, options);
    const wake = ({ jobId }: { jobId: string }): void => this.#awaited.get(jobId)?.();
    this.#events.on("completed", wake).on("failed", wake);
    // A lost connection is told by the link, and a refused command by the step that sent it.
    for (const source of [this.#queue, this.#events] as NodeJS.EventEmitter[]) source.on("error", () => undefined);
  }

  /** Whether any step is with the workers, or waiting for one. */
  get busy(): boolean {
    return this.#awaited.size > 0;
  }

  async perform(task: Task): Promise<StepResult> {
    const scorer = this.#charge.parts.scorers.find(({ name }) => name === task.scoring?.scorer);
    const early = scorer && this.#takeEarly(task, scorer.name);
    if (early) return early;
    if (scorer && isFree(scorer)) return this.#local.perform(task);
    if (this.#failure) throw this.#failure;
    const clock = new StepClock(task.repeat, task.traceparent, 0, false);
    const dispatch = (): Promise<StepResult> => this.#dispatch(task, clock.signal);
    this.#clocks.add(clock);
    try {
      return await clock.run(() => (scorer ? dispatch() : this.#answers.run(clock, dispatch)));
    } catch (error) {
      if (error instanceof Abandoned || error instanceof StopRun) throw error;
      throw new StopRun(`the queue at ${this.#link.address} failed: ${messageOf(error)}`);
    } finally {
      this.#clocks.delete(clock);
    }
  }

  windDown(): void {
    if (this.windingDown) return;
    this.windingDown = true;
    for (const clock of this.#clocks) clock.windDown();
    for (const wake of this.#awaited.values()) wake();
  }

  abort(): void {
    for (const clock of this.#clocks) clock.abort(new Abandoned());
  }

  /** Stops the run, since nothing more can be expected of the workers. */
  fail(reason: string): void {
    this.#failure ??= new StopRun(reason);
    for (const clock of this.#clocks) clock.abort(this.#failure);
  }

  /** Withdraws the jobs that no worker has begun. What the others deliver waits for a resume. */
  async close(): Promise<void> {
    const withdrawals = [...this.#awaited.keys()].map((id) => this.#queue.remove(id));
    await Promise.all([this.#events.close(), ...this.#forgetting, ...withdrawals]);
    await this.#queue.close();
  }

  #takeEarly(task: Task, scorer: string): StepResult | undefined {
    const result = this.#early.get(scoringOf(task, scorer));
    this.#early.delete(scoringOf(task, scorer));
    const { part, key, traceparent } = task;
    return result && { step: { ...result.step, part, key }, detail: { ...result.detail, traceparent } };
  }

  async #dispatch(task: Task, signal: AbortSignal): Promise<StepResult> {
    // The same in every invocation of a run and in no other run, so that a resume finds what was under way.
    const id = `step-${hashOf([task.traceparent, task.key])}`;
    let result: StepResult | undefined;
    for (let first = true; result === undefined; first = false) {
      const woken = new Promise<void>((wake) => this.#awaited.set(id, wake));
      result = await this.#look(id, task, first, signal);
      if (result === undefined) await within(lookSeconds, woken);
      signal.throwIfAborted();
    }
    this.#awaited.delete(id);
    const forgetting = this.#forget(id)
      .catch((error) => this.fail(messageOf(error)))
      .finally(() => this.#forgetting.delete(forgetting));
    this.#forgetting.add(forgetting);
    return result;
  }

  /** A worker delivers before its job ends, so a job that is gone with no delivery, read in that order, is lost. */
  async #look(id: string, task: Task, first: boolean, signal: AbortSignal): Promise<StepResult | undefined> {
    if (this.windingDown) await this.#queue.remove(id);
    const state = await this.#queue.getJobState(id);
    const text = await this.#link.redis.get(deliveryKey(id));
    if (text !== null) {
      const { result, scorings = {}, notices } = JSON.parse(text) as Partial<Delivery>;
      notices?.forEach(this.#charge.notify);
      for (const [scorer, scored] of Object.entries(scorings)) this.#early.set(scoringOf(task, scorer), scored);
      if (result && (!first || isSettled(result.step))) return result;
      // A failure left from an earlier invocation is tried again, as a resume tries every failure.
      await this.#link.redis.del(deliveryKey(id));
      return this.#look(id, task, first, signal);
    }
    if (state === "failed") {
      await this.#queue.remove(id);
      if (!first) return lost(task);
    } else if (state !== "unknown") return undefined;
    signal.throwIfAborted();
    if (this.windingDown) throw new Abandoned();
    // Scorings go first, so that answers do not pile up before them.
    await this.#queue.add("step", { task, timeout: this.#charge.timeout }, { jobId: id, lifo: Boolean(task.scoring) });
    return undefined;
  }

  /**
   * A delivery stays in Redis until the run file holds it. A job that outlives it, having lost its lock or been queued
   * again, is left an empty one, so that no worker takes the step a second time.
   */
  async #forget(id: string): Promise<void> {
    const { redis } = this.#link;
    // By then the engine has appended the result.
    await nextTurn();
    await this.#charge.run.stored();
    if ((await this.#queue.getJobState(id)) === "unknown") await redis.del(deliveryKey(id));
    else await redis.set(deliveryKey(id), "{}", "EX", deliverySeconds);
  }
}

/** The steps of one case and repeat share a trace. */
const scoringOf = ({ traceparent }: Task, scorer: string): string => `${traceparent.split("-")[1]} ${scorer}`;

function lost({ repeat, part, key }: Task): StepResult {
  const error = "each worker that took this step died or fell silent before it ended";
  return { step: { repeat, part, key, error, seconds: null }, detail: { spans: [] } };
}
