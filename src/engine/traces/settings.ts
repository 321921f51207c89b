import type { Resources } from "../../core/resources.ts";

export type TraceResources = Pick<Resources, "env" | "secrets" | "notify">;

/** What the `OTEL_` variables ask for. */
export interface TraceSettings {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly json: boolean;
  readonly gzip: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
  readonly resource: Readonly<Record<string, string>>;
  /** The share of traces to keep. */
  readonly share: number;
  /** Questions, answers, prompts and reasons stay out unless they are asked for. */
  readonly withContent: boolean;
  /** In characters. */
  readonly longestValue: number;
}

const capture = "INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
/** The values of OpenTelemetry's GenAI instrumentations. `event_only` is for log records, and none is sent. */
const capturing = ["true", "span_only", "span_and_event"];
const withholding = ["", "false", "no_content", "event_only"];

/**
 * Undefined when no export is asked for; throws when it cannot be done as asked. The SDK's own readers see only the
 * process's variables, which are not the run's when the library is given `env`.
 */
export function readSettings({ env, secrets, notify }: TraceResources): TraceSettings | undefined {
  const text = (name: string): string | undefined => env[`OTEL_${name}`]?.trim() || undefined;
  const word = (name: string): string => (text(name) ?? "").toLowerCase();
  /** A variable for traces wins over the one for every signal. */
  const otlp = (name: string): string =>
    `EXPORTER_OTLP_${text(`EXPORTER_OTLP_TRACES_${name}`) ? "TRACES_" : ""}${name}`;

  function choice(name: string, choices: readonly string[]): string {
    if (word(name) === "" || choices.includes(word(name))) return word(name);
    throw new Error(`OTEL_${name} is "${text(name)}", and must be one of ${choices.join(", ")}`);
  }

  function amount(name: string): number | undefined {
    if (text(name) === undefined) return undefined;
    if (/^\d*\.?\d+$/.test(word(name))) return Number(text(name));
    throw new Error(`OTEL_${name} is "${text(name)}", and must be a number from 0`);
  }

  function pairs(name: string): [string, string][] {
    return (text(name) ?? "")
      .split(",")
      .filter((pair) => pair.trim())
      .map((pair) => {
        const [, key, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(pair) ?? [];
        if (key === undefined || value === undefined) throw new Error(`OTEL_${name} must read name=value,name=value`);
        return [key, decoded(value.trim())];
      });
  }

  const endpoint = text(otlp("ENDPOINT"));
  if (endpoint === undefined) return undefined;
  secrets.addFromUrl(endpoint);
  const headers = [...pairs("EXPORTER_OTLP_HEADERS"), ...pairs("EXPORTER_OTLP_TRACES_HEADERS")];
  for (const [, value] of headers) secrets.add(value);
  if (word("SDK_DISABLED") === "true" || !(word("TRACES_EXPORTER") || "otlp").includes("otlp")) return undefined;

  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    throw new Error(`OTEL_${otlp("ENDPOINT")} must be an http:// or https:// address`);
  }
  const url = new URL(endpoint);
  if (!text("EXPORTER_OTLP_TRACES_ENDPOINT")) url.pathname = url.pathname.replace(/\/?$/, "/v1/traces");
  if (url.username || url.password) {
    // `fetch` refuses an address that holds a login.
    const login = Buffer.from(decoded(`${url.username}:${url.password}`)).toString("base64");
    secrets.add(login);
    headers.unshift(["authorization", `Basic ${login}`]);
    url.username = url.password = "";
  }
  if (![...capturing, ...withholding].includes(word(capture))) {
    notify(`Traces are exported without content: OTEL_${capture} is "${text(capture)}", and must be true or false.`);
  }
  const sampler = word("TRACES_SAMPLER");
  const service = text("SERVICE_NAME");
  return {
    url: url.href,
    headers: Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value])),
    json: choice(otlp("PROTOCOL"), ["http/protobuf", "http/json"]) === "http/json",
    gzip: choice(otlp("COMPRESSION"), ["gzip", "none"]) === "gzip",
    timeout: amount(otlp("TIMEOUT")) || undefined,
    resource: { ...Object.fromEntries(pairs("RESOURCE_ATTRIBUTES")), ...(service && { "service.name": service }) },
    share: sampler.endsWith("traceidratio") ? (amount("TRACES_SAMPLER_ARG") ?? 1) : Number(!sampler.endsWith("_off")),
    withContent: capturing.includes(word(capture)),
    longestValue: amount("SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT") || amount("ATTRIBUTE_VALUE_LENGTH_LIMIT") || 100_000,
  };
}

/** A stray `%` stands for itself. */
function decoded(value: string): string {
  return value.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}
