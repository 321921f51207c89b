import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { type ExportResult, ExportResultCode } from "@opentelemetry/core";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace";
import { messageOf } from "../../core/errors.ts";
import type { Http } from "../../io/http.ts";
import type { TraceSettings } from "./settings.ts";

/** In milliseconds. */
const defaultTimeout = 10_000;
const pauses = [100, 400, 2000];
const longestPause = { running: 30_000, closing: 1000 };

/** Collectors commonly refuse a request of over 4 MB. */
const mostBytes = 3_000_000;
const mostRedirects = 5;
const concurrency = 4;

/** The statuses after which OTLP allows another try. */
const retryable = [429, 502, 503, 504];

const fixes: Readonly<Record<number, string>> = {
  401: "OTEL_EXPORTER_OTLP_HEADERS",
  403: "OTEL_EXPORTER_OTLP_HEADERS",
  404: "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
  415: "OTEL_EXPORTER_OTLP_PROTOCOL",
};

/**
 * Posts OTLP. OpenTelemetry's own exporters take no `fetch` and ignore proxies, add the process's headers to those of
 * the library's `env`, report spans that a collector rejects as sent, and cannot be stopped while they retry.
 */
export class OtlpExporter implements SpanExporter {
  /** How many spans the collector has accepted. */
  accepted = 0;
  /** Why the first spans were lost. */
  failure?: string;
  /** Set once the user is waiting for the export alone, which makes long pauses a loss. */
  closing = false;
  readonly #settings: TraceSettings;
  readonly #http: Http;
  readonly #serializer: typeof JsonTraceSerializer;
  readonly #pending = new Map<AbortController, Promise<void>>();

  constructor(settings: TraceSettings, http: Http) {
    this.#settings = settings;
    this.#http = http;
    this.#serializer = settings.json ? JsonTraceSerializer : ProtobufTraceSerializer;
  }

  /**
   * The batch processor sends no further batch until `done` is called, so it is called as soon as there is room for
   * one. Losses are counted here.
   */
  export(spans: ReadableSpan[], done: (result: ExportResult) => void): void {
    const controller = new AbortController();
    const sending = this.#send(spans, controller)
      .catch((error) => {
        this.failure ??= messageOf(controller.signal.reason ?? error);
      })
      .finally(() => this.#pending.delete(controller));
    this.#pending.set(controller, sending);
    const room = this.#pending.size < concurrency ? Promise.resolve() : Promise.race(this.#pending.values());
    void room.then(() => done({ code: ExportResultCode.SUCCESS }));
  }

  /** Gives up the requests and the pauses under way after so many milliseconds. */
  abortAfter(milliseconds: number, controllers?: readonly AbortController[]): NodeJS.Timeout {
    const reason = new Error(`it took more than ${milliseconds / 1000} s (OTEL_EXPORTER_OTLP_TIMEOUT allows more)`);
    return setTimeout(() => {
      for (const controller of controllers ?? this.#pending.keys()) controller.abort(reason);
    }, milliseconds);
  }

  async shutdown(): Promise<void> {
    await Promise.all(this.#pending.values());
    await this.#http.close();
  }

  async #send(spans: ReadableSpan[], controller: AbortController): Promise<void> {
    const body = this.#serializer.serializeRequest(spans) as Uint8Array;
    if (body.length > mostBytes && spans.length > 1) {
      const half = Math.ceil(spans.length / 2);
      await this.#send(spans.slice(0, half), controller);
      return this.#send(spans.slice(half), controller);
    }
    for (let tries = 0; ; tries++) {
      const failure = await this.#post(body, spans.length, controller);
      if (failure === undefined) return;
      const pause = tries < pauses.length && (failure.retryAfter || pauses[tries]);
      if (!pause || pause > longestPause[this.closing ? "closing" : "running"]) throw new Error(failure.reason);
      await sleep(pause, undefined, { signal: controller.signal });
    }
  }

  /** Returns a failure that may pass, and throws any other. */
  async #post(
    body: Uint8Array,
    spans: number,
    controller: AbortController,
  ): Promise<{ reason: string; retryAfter?: number } | undefined> {
    const { url, gzip, timeout = defaultTimeout } = this.#settings;
    const timer = this.abortAfter(timeout, [controller]);
    let response: Response;
    let reply: Uint8Array;
    try {
      response = await this.#fetch(url, gzip ? gzipSync(body) : body, controller.signal);
      reply = new Uint8Array(await response.arrayBuffer());
    } catch (error) {
      return { reason: messageOf((error as Error).cause ?? error) };
    } finally {
      clearTimeout(timer);
    }
    const { ok, status } = response;
    if (ok) return void this.#count(spans, reply);
    const reason = `it answered HTTP ${status}${fixes[status] ? ` (see ${fixes[status]})` : ""}`;
    if (!retryable.includes(status)) throw new Error(reason);
    return { reason, retryAfter: Number(response.headers.get("retry-after")) * 1000 };
  }

  /** Follows a redirect within its origin only: the headers hold keys, and `fetch` would take most of them along. */
  async #fetch(url: string, body: Uint8Array, signal: AbortSignal, redirects = 0): Promise<Response> {
    const { json, gzip } = this.#settings;
    const headers = {
      ...this.#settings.headers,
      "content-type": json ? "application/json" : "application/x-protobuf",
      ...(gzip && { "content-encoding": "gzip" }),
    };
    const response = await this.#http.fetch(url, {
      method: "POST",
      headers,
      body: body as Uint8Array<ArrayBuffer>,
      signal,
      redirect: "manual",
    });
    if (![307, 308].includes(response.status) || redirects === mostRedirects) return response;
    const next = new URL(response.headers.get("location") ?? "", url);
    return next.origin === new URL(url).origin ? this.#fetch(next.href, body, signal, redirects + 1) : response;
  }

  /** A collector may accept a request and still reject some of its spans. */
  #count(spans: number, reply: Uint8Array): void {
    this.accepted += spans;
    try {
      const { rejectedSpans = 0, errorMessage } = this.#serializer.deserializeResponse(reply).partialSuccess ?? {};
      if (!(Number(rejectedSpans) > 0)) return;
      this.accepted -= Number(rejectedSpans);
      this.failure ??= errorMessage || "it rejected them";
    } catch {
      // Some collectors acknowledge in a form of their own.
    }
  }
}
