import type { ReadableSpan, SpanProcessor } from "@opentelemetry/sdk-trace";
import { type Collector, type Loss, tooSlow } from "./collector.ts";

/** Sizes are in characters, and times in milliseconds. Collectors commonly refuse a request of over 4 MB. */
const limits = { batch: 1_000_000, held: 32_000_000, requests: 4, gathering: 1000, lastWait: 3000 };
/** What a span weighs besides its texts. */
const bareSpan = 1000;

interface Batch {
  readonly spans: ReadableSpan[];
  size: number;
}

/**
 * Sends spans in batches, a few at a time. The SDK's batch processor bounds the number of spans and not their size,
 * drops them without saying how many, and sends all that is left at once when it shuts down.
 */
export class Outbox implements SpanProcessor {
  /** How many spans it was given. */
  total = 0;
  /** How many of them were lost, with the first reason. */
  loss?: Loss;
  readonly #collector: Collector;
  readonly #lastWait: number;
  readonly #waiting: Batch[] = [];
  readonly #senders = new Set<Promise<void>>();
  readonly #timer = setInterval(() => this.#seal(), limits.gathering).unref();
  #open: Batch = { spans: [], size: 0 };
  #held = 0;
  #closing = false;

  constructor(collector: Collector, lastWait = limits.lastWait) {
    this.#collector = collector;
    this.#lastWait = lastWait;
  }

  onStart(): void {
    // A span is sent only once it has ended.
  }

  onEnd(span: ReadableSpan): void {
    this.total++;
    const size = sizeOf(span);
    if (this.#held + size > limits.held) {
      this.#lose({ spans: 1, reason: "it did not keep up with the run" });
      return;
    }
    if (this.#open.size + size > limits.batch) this.#seal();
    this.#open.spans.push(span);
    this.#open.size += size;
    this.#held += size;
  }

  async forceFlush(): Promise<void> {
    this.#seal();
    while (this.#senders.size > 0) await Promise.all(this.#senders);
  }

  async shutdown(): Promise<void> {
    clearInterval(this.#timer);
    this.#closing = true;
    this.#collector.hurry();
    const deadline = setTimeout(() => {
      this.#dropWaiting(tooSlow(this.#lastWait));
      this.#collector.abort(tooSlow(this.#lastWait));
    }, this.#lastWait);
    await this.forceFlush();
    clearTimeout(deadline);
    await this.#collector.close();
  }

  #seal(): void {
    if (this.#open.spans.length === 0) return;
    this.#waiting.push(this.#open);
    this.#open = { spans: [], size: 0 };
    this.#sendWaiting();
  }

  #sendWaiting(): void {
    const batch = this.#senders.size < limits.requests && this.#waiting.shift();
    if (!batch) return;
    const sender = this.#collector.deliver(batch.spans).then((loss) => {
      this.#senders.delete(sender);
      this.#held -= batch.size;
      if (loss) this.#lose(loss);
      // Nobody should wait for each batch to fail in turn.
      if (this.#closing && loss?.spans === batch.spans.length) this.#dropWaiting(loss.reason);
      this.#sendWaiting();
    });
    this.#senders.add(sender);
  }

  #dropWaiting(reason: string): void {
    for (const { spans } of this.#waiting.splice(0)) this.#lose({ spans: spans.length, reason });
  }

  #lose(loss: Loss): void {
    this.loss = this.loss ? { ...this.loss, spans: this.loss.spans + loss.spans } : loss;
  }
}

function sizeOf(span: ReadableSpan): number {
  const values = [span, ...span.events].flatMap(({ attributes }) => Object.values(attributes ?? {}));
  return [...values, span.status.message].reduce<number>((size, value) => size + String(value).length, bareSpan);
}
