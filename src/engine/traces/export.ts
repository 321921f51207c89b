import { randomBytes } from "node:crypto";
import { type Attributes, type Context, ROOT_CONTEXT, SpanStatusCode, type Tracer, trace } from "@opentelemetry/api";
import { millisToHrTime, SDK_INFO } from "@opentelemetry/core";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { TraceIdRatioBasedSampler, TracerProvider } from "@opentelemetry/sdk-trace";
import type { Resources } from "../../core/resources.ts";
import type { RunCase, RunInfo, StepResult } from "../../core/run.ts";
import { clip, count, grouped } from "../../core/wording.ts";
import { type CaseTrace, describeCase, type Outline, type TakenStep } from "./case-trace.ts";
import { Collector, type Connection } from "./collector.ts";
import { Outbox } from "./outbox.ts";
import type { Settings } from "./settings.ts";

type Surroundings = Pick<Resources, "secrets" | "notify">;

const longestReason = 300;

/**
 * Sends a trace for each case and repeat as it ends. Its provider is its own and every context is passed by hand, so
 * that a user's module keeps whatever it registers globally.
 */
export class TraceExport {
  readonly #run: RunInfo;
  readonly #settings: Settings;
  readonly #surroundings: Surroundings;
  readonly #outbox: Outbox;
  readonly #tracer: Tracer;
  /** The cases under way, by trace id. */
  readonly #open = new Map<string, CaseTrace & { readonly steps: TakenStep[] }>();
  /** The SDK takes ids only from its generator, and ours were fixed before the steps began. */
  readonly #next = { traceId: "", spanId: "" };

  constructor(run: RunInfo, settings: Settings, surroundings: Surroundings, connection: Connection) {
    this.#run = run;
    this.#settings = settings;
    this.#surroundings = surroundings;
    this.#outbox = new Outbox(new Collector(settings, connection), settings.timeout);
    this.#tracer = new TracerProvider({
      resource: resourceFromAttributes({ ...SDK_INFO, "service.name": "bareme", ...settings.resource }),
      sampler: new TraceIdRatioBasedSampler(settings.share),
      spanLimits: { attributeValueLengthLimit: settings.longestValue },
      idGenerator: { generateTraceId: () => this.#next.traceId, generateSpanId: () => this.#next.spanId },
      spanProcessors: [this.#outbox],
    }).getTracer("bareme", run.version);
  }

  /** To be called as a step ends. */
  add(runCase: RunCase, result: StepResult, traceparent: string): void {
    const [, id = "", spanId = ""] = traceparent.split("-");
    const open = this.#open.get(id) ?? { id, case: this.#surroundings.secrets.hide(runCase.case), steps: [] };
    // Date.now() rounds down, and a step must not seem to end before its spans.
    open.steps.push({ ...result, spanId, end: Date.now() + 1 });
    this.#open.set(id, open);
  }

  /** Sends a trace that has had all its steps. */
  end(traceId: string): void {
    const open = this.#open.get(traceId);
    if (open === undefined) return;
    this.#open.delete(traceId);
    this.#next.traceId = traceId;
    this.#write(describeCase(open, this.#run, this.#settings.withContent), ROOT_CONTEXT);
  }

  /** Sends what is left, unfinished traces too, within a few seconds, and tells of any loss. */
  async close(): Promise<void> {
    for (const traceId of this.#open.keys()) this.end(traceId);
    await this.#outbox.shutdown();
    const { total, loss } = this.#outbox;
    if (loss === undefined) return;
    const { secrets, notify } = this.#surroundings;
    const { origin, pathname } = new URL(this.#settings.url);
    const reason = clip(secrets.hide(loss.reason), longestReason);
    notify(
      `The collector at ${origin}${pathname} missed ${grouped(loss.spans)} of ${count(total, "span")}: ${reason}. ` +
        "The run keeps its traces.",
    );
  }

  #write({ id, name, kind, start, end, attributes, error, events = [], children }: Outline, parent: Context): void {
    this.#next.spanId = id ?? randomBytes(8).toString("hex");
    const span = this.#tracer.startSpan(name, { kind, attributes, startTime: millisToHrTime(start) }, parent);
    for (const event of events) span.addEvent(event.name, defined(event.attributes), millisToHrTime(event.time));
    if (error !== undefined) {
      span.setAttribute("error.type", "_OTHER");
      span.setStatus({ code: SpanStatusCode.ERROR, message: this.#settings.withContent ? error : undefined });
    }
    span.end(millisToHrTime(end));
    for (const child of children) this.#write(child, trace.setSpan(parent, span));
  }
}

/** The SDK drops a span's undefined attributes, but sends an event's as empty values. */
function defined(attributes: Attributes): Attributes {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));
}
