import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";

/**
 * An OTLP receiver on loopback, for JSON and protobuf. `answer(number, response)` may reply to a request in its
 * place, or never, by returning true. `spans` holds those of the requests that it left alone.
 */
export async function serveCollector(answer = () => false) {
  const requests = [];
  const spans = [];
  const server = createServer(async (incoming, response) => {
    const sent = await buffer(incoming).catch(() => undefined);
    if (sent === undefined) return;
    const { url: path, headers } = incoming;
    const body = headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    requests.push({ path, headers, body });
    if (answer(requests.length, response)) return;
    const isJson = headers["content-type"] === "application/json";
    spans.push(...spansOf(isJson ? JSON.parse(body) : decode(body, request)));
    response.end(isJson ? "{}" : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}`;
  // A busy machine must not cut the last wait short.
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_TIMEOUT: "60000" };
  const withContent = { ...env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" };
  return { url, env, withContent, requests, spans, close, named: (name) => spans.filter((span) => span.name === name) };
}

function spansOf({ resourceSpans }) {
  const milliseconds = (nanoseconds) => Number(BigInt(nanoseconds) / 1000n) / 1000;
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({
        ...span,
        resource: plain(resource.attributes),
        start: milliseconds(span.startTimeUnixNano),
        end: milliseconds(span.endTimeUnixNano),
        attributes: plain(span.attributes),
        events: (span.events ?? []).map(({ name, attributes }) => ({ name, ...plain(attributes) })),
      })),
  );
}

const plainValue = (value) => value.arrayValue?.values.map(plainValue) ?? Object.values(value)[0];
const plain = (attributes = []) => Object.fromEntries(attributes.map(({ key, value }) => [key, plainValue(value)]));

// Field numbers are those of opentelemetry-proto's trace.proto and common.proto. A third item marks a repeated field.
const text = (bytes) => bytes.toString();
const hex = (bytes) => bytes.toString("hex");
const time = (bytes) => bytes.readBigUInt64LE();
const value = {
  1: ["stringValue", text],
  2: ["boolValue", Boolean],
  3: ["intValue", Number],
  4: ["doubleValue", (bytes) => bytes.readDoubleLE()],
  5: ["arrayValue", (bytes) => decode(bytes, { 1: ["values", value, true] })],
};
const attributes = ["attributes", { 1: ["key", text], 2: ["value", value] }, true];
const span = {
  1: ["traceId", hex],
  2: ["spanId", hex],
  4: ["parentSpanId", hex],
  5: ["name", text],
  6: ["kind", Number],
  7: ["startTimeUnixNano", time],
  8: ["endTimeUnixNano", time],
  9: attributes,
  11: ["events", { 2: ["name", text], 3: attributes }, true],
  15: ["status", { 2: ["message", text], 3: ["code", Number] }],
};
const request = {
  1: [
    "resourceSpans",
    { 1: ["resource", { 1: attributes }], 2: ["scopeSpans", { 2: ["spans", span, true] }, true] },
    true,
  ],
};

function decode(bytes, fields) {
  let at = 0;
  function varint() {
    for (let number = 0, weight = 1; ; weight *= 128) {
      number += (bytes[at] & 127) * weight;
      if (!(bytes[at++] & 128)) return number;
    }
  }
  function take(length) {
    at += length;
    return bytes.subarray(at - length, at);
  }
  const wires = { 0: varint, 1: () => take(8), 2: () => take(varint()), 5: () => take(4) };
  const message = {};
  while (at < bytes.length) {
    const tag = varint();
    const raw = wires[tag & 7]();
    const [name, type, repeated] = fields[tag >> 3] ?? [];
    if (name === undefined) continue;
    const read = typeof type === "function" ? type(raw) : decode(raw, type);
    message[name] = repeated ? [...(message[name] ?? []), read] : read;
  }
  return message;
}
