import { expect, test } from "vitest";
import { Secrets } from "../../core/secrets.ts";
import { readSettings } from "./settings.ts";

const read = (env) =>
  readSettings({ env: { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1", ...env }, secrets: new Secrets() });

test.each([
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1/otel/?a=b" }, { url: "http://127.0.0.1:1/otel/v1/traces?a=b" }],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc", OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/json" }, { json: true }],
  [{ OTEL_EXPORTER_OTLP_HEADERS: "a=100%,b=x%2Cy+z," }, { headers: { a: "100%", b: "x,y+z" } }],
  [
    { OTEL_EXPORTER_OTLP_ENDPOINT: "http://me:p%40ss@127.0.0.1:1" },
    { url: "http://127.0.0.1:1/v1/traces", headers: { authorization: `Basic ${btoa("me:p@ss")}` } },
  ],
  [{ OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.25" }, { share: 0.25 }],
  [{ OTEL_SDK_DISABLED: "false", OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: "50" }, { longestValue: 50 }],
])("%j gives %j", (env, settings) => {
  expect(read(env)).toMatchObject(settings);
});

test.each([{ OTEL_EXPORTER_OTLP_ENDPOINT: " " }, { OTEL_TRACES_EXPORTER: "none" }])("%j asks for no export", (env) => {
  expect(read(env)).toBeUndefined();
});

test.each([
  ["OTEL_EXPORTER_OTLP_ENDPOINT", "localhost:4318", "must be an http:// or https:// address"],
  ["OTEL_EXPORTER_OTLP_HEADERS", "Authorization: Basic c2VjcmV0==", "must read name=value,name=value"],
  ["OTEL_EXPORTER_OTLP_TIMEOUT", "5s", 'is "5s", and must be a number from 0'],
])("a wrong %s is named", (name, value, complaint) => {
  expect(() => read({ [name]: value })).toThrow(new Error(`${name} ${complaint}`));
});
