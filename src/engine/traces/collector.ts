import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { messageOf } from "../../core/errors.ts";
import type { HttpReply, HttpRequest } from "../../core/http.ts";
import type { Settings } from "./settings.ts";

/** The SDK's own transport ignores proxies, and its requests cannot be given up when the run ends. */
export interface Connection {
  send(request: HttpRequest<Uint8Array>): Promise<HttpReply>;
  close(): Promise<void>;
}

/** Spans that did not arrive, and why. */
export interface Loss {
  readonly spans: number;
  readonly reason: string;
}

/** In milliseconds. */
const usualTimeout = 10_000;
const pauses = [100, 400, 2000];
const longestPause = 30_000;

/** The statuses after which OTLP allows another try. */
const passing = [429, 502, 503, 504];

const fixes: Readonly<Record<number, string>> = {
  401: "OTEL_EXPORTER_OTLP_HEADERS",
  403: "OTEL_EXPORTER_OTLP_HEADERS",
  404: "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
  415: "OTEL_EXPORTER_OTLP_PROTOCOL",
};

/** A server that takes OTLP over HTTP. */
export class Collector {
  readonly #settings: Settings;
  readonly #connection: Connection;
  readonly #serializer: typeof JsonTraceSerializer;
  readonly #requests = new Set<AbortController>();
  readonly #patience = new AbortController();

  constructor(settings: Settings, connection: Connection) {
    this.#settings = settings;
    this.#connection = connection;
    this.#serializer = settings.json ? JsonTraceSerializer : ProtobufTraceSerializer;
  }

  /** Never rejects. */
  async deliver(spans: ReadableSpan[]): Promise<Loss | undefined> {
    const delivery = new AbortController();
    this.#requests.add(delivery);
    try {
      const encoded = this.#serializer.serializeRequest(spans) as Uint8Array;
      const body = this.#settings.gzip ? gzipSync(encoded) : encoded;
      for (let tries = 0; ; tries++) {
        const reply = await this.#post(body, delivery).catch(messageOf);
        if (typeof reply !== "string" && reply.status < 300) return this.#rejected(reply.bytes);
        const reason = typeof reply === "string" ? reply : describeStatus(reply.status);
        const pause = this.#pauseAfter(reply, tries);
        if (pause === undefined || delivery.signal.aborted) return { spans: spans.length, reason };
        const { signal } = this.#patience.signal.aborted ? delivery : this.#patience;
        // A pause that is cut short leads straight to the last try.
        await sleep(pause, undefined, { signal }).catch(() => undefined);
      }
    } catch (error) {
      return { spans: spans.length, reason: messageOf(error) };
    } finally {
      this.#requests.delete(delivery);
    }
  }

  /** The run is over and the user is waiting: pauses end now, and a delivery gets only one more. */
  hurry(): void {
    this.#patience.abort();
  }

  abort(reason: string): void {
    for (const request of this.#requests) request.abort(new Error(reason));
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #post(body: Uint8Array, delivery: AbortController): Promise<HttpReply> {
    const { url, json, gzip, timeout = usualTimeout } = this.#settings;
    const headers = {
      ...this.#settings.headers,
      "content-type": json ? "application/json" : "application/x-protobuf",
      ...(gzip && { "content-encoding": "gzip" }),
    };
    const timer = setTimeout(() => delivery.abort(new Error(tooSlow(timeout))), timeout);
    try {
      return await this.#connection.send({ url, method: "POST", headers, body, signal: delivery.signal });
    } finally {
      clearTimeout(timer);
    }
  }

  #pauseAfter(failure: HttpReply | string, tries: number): number | undefined {
    const usual = pauses[tries];
    const hurried = this.#patience.signal.aborted;
    if (usual === undefined || (hurried && tries > 0)) return undefined;
    if (typeof failure === "string") return usual;
    const asked = Number(failure.headers["retry-after"]) * 1000 || usual;
    if (!passing.includes(failure.status) || asked > (hurried ? 1000 : longestPause)) return undefined;
    return asked;
  }

  /** A collector may accept a request and still reject some of its spans. */
  #rejected(bytes: Uint8Array | undefined): Loss | undefined {
    try {
      const partial = bytes && this.#serializer.deserializeResponse(bytes).partialSuccess;
      const spans = Number(partial?.rejectedSpans);
      return spans > 0 ? { spans, reason: partial?.errorMessage || "it rejected them" } : undefined;
    } catch {
      // Some collectors acknowledge in a form of their own.
      return undefined;
    }
  }
}

export function tooSlow(milliseconds: number): string {
  return `it took more than ${milliseconds / 1000} s (OTEL_EXPORTER_OTLP_TIMEOUT allows more)`;
}

function describeStatus(status: number): string {
  return `it answered HTTP ${status}${fixes[status] ? ` (see ${fixes[status]})` : ""}`;
}
