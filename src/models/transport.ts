import type { IncomingMessage, RequestOptions } from "node:http";
import { createRequire } from "node:module";
import type { Readable } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { codeOf, messageOf } from "../core/errors.ts";
import { largestReply, tooLarge } from "../core/failed-reply.ts";
import type { HttpReply, HttpRequest } from "../core/http.ts";
import type { Environment } from "../core/resources.ts";
import type { Secrets } from "../core/secrets.ts";
import { onUnreachable, type Route, Routes } from "../io/http/routes.ts";
import { Failure } from "./failure.ts";

const mostRedirects = 5;
/** A model has one address for all its calls, but an HTTP target may have one for each case. */
const mostRemembered = 100;

/** An address, read once. */
interface Destination {
  readonly route: Route;
  readonly place: Pick<RequestOptions, "protocol" | "hostname" | "port" | "path" | "auth">;
}

/** Sends requests and reads their replies whole, with no time limit. */
export class Transport {
  readonly #routes: Routes;
  readonly #destinations = new Map<string, Destination>();

  constructor(env: Environment, secrets: Secrets) {
    this.#routes = new Routes(env, secrets);
  }

  /** Resolves with a reply of any status. A redirect is followed within its origin only, so keys go nowhere else. */
  async send(request: HttpRequest<string | Uint8Array>, redirects = 0): Promise<HttpReply> {
    const reply = await exchange(this.#destinations.get(request.url) ?? (await this.#find(request.url)), request);
    const { location } = reply.headers;
    const keepsMethod = reply.status === 307 || reply.status === 308 || request.method === "GET";
    if (!location || reply.status < 300 || reply.status > 399 || !keepsMethod) return reply;
    const url = new URL(request.url);
    const next = new URL(location, url);
    if (next.origin !== url.origin || redirects === mostRedirects) return reply;
    return this.send({ ...request, url: next.href }, redirects + 1);
  }

  close(): Promise<void> {
    return this.#routes.close();
  }

  async #find(address: string): Promise<Destination> {
    const url = new URL(address);
    const route = await this.#routes.to(url);
    const { protocol, hostname, port, path, auth } = urlToHttpOptions(url);
    const destination = { route, place: { protocol, hostname, port, path, auth } };
    if (this.#destinations.size < mostRemembered) this.#destinations.set(address, destination);
    return destination;
  }
}

function exchange(
  { route, place }: Destination,
  { method, headers, body, signal }: HttpRequest<string | Uint8Array>,
): Promise<HttpReply> {
  signal.throwIfAborted();
  const length = body === undefined ? undefined : { "content-length": Buffer.byteLength(body) };
  const outgoing = route.request({
    method,
    agent: route.agent,
    headers: { "user-agent": "bareme", ...headers, ...length },
    ...place,
  });
  const abort = (): void => void outgoing.destroy(signal.reason);
  signal.addEventListener("abort", abort);
  return new Promise<HttpReply>((resolve, reject) => {
    const fail = (error: unknown): void => reject(signal.aborted ? signal.reason : networkFailure(error, route.proxy));
    outgoing.on("error", fail);
    onUnreachable(outgoing, route, (why) => fail(new Failure("unreachable", why)));
    outgoing.on("response", (incoming) => read(incoming, resolve, fail));
    outgoing.end(body);
  }).finally(() => signal.removeEventListener("abort", abort));
}

function read(incoming: IncomingMessage, resolve: (reply: HttpReply) => void, fail: (error: unknown) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  const content = unpacked(incoming);
  incoming.on("error", fail);
  content.on("error", fail);
  content.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= largestReply) return void chunks.push(chunk);
    fail(new Failure("rejected", tooLarge));
    content.destroy();
    incoming.destroy();
  });
  content.on("end", () => {
    const { "set-cookie": _, ...headers } = incoming.headers;
    const bytes = Buffer.concat(chunks);
    const text = decode(bytes, headers["content-type"]);
    resolve({ status: Number(incoming.statusCode), headers: headers as HttpReply["headers"], text, bytes });
  });
}

function unpacked(incoming: IncomingMessage): Readable {
  const encoding = incoming.headers["content-encoding"];
  if (encoding !== "gzip" && encoding !== "deflate" && encoding !== "br") return incoming;
  const zlib: typeof import("node:zlib") = createRequire(import.meta.url)("node:zlib");
  return incoming.pipe(encoding === "br" ? zlib.createBrotliDecompress() : zlib.createUnzip());
}

function decode(bytes: Buffer, contentType = ""): string {
  const charset = /charset="?(iso-8859-1|latin1|windows-1252|shift_jis|euc-jp|utf-16)\b/i.exec(contentType)?.[1];
  // Without `stream`, Node 20 reads Windows-1252 as Latin-1.
  if (charset) return new TextDecoder(charset).decode(bytes, { stream: true });
  return bytes.toString().replace(/^\uFEFF/, "");
}

function networkFailure(error: unknown, proxy: URL | undefined): Failure {
  if (error instanceof Failure) return error;
  const code = codeOf(error) ?? "";
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error).trim();
  const message = proxy ? `${cause}, through the proxy ${proxy.host} (see NO_PROXY)` : cause;
  if (cause.includes("wrong version number")) return new Failure("unreachable", "it seems to speak http, not https");
  if (/CERT|SIGNATURE/.test(code)) {
    return new Failure("unreachable", `${message} (NODE_EXTRA_CA_CERTS can name a certificate to trust)`);
  }
  if (/^E(CONNREFUSED|NOTFOUND|AI_|HOSTUNREACH|NETUNREACH|ADDRNOTAVAIL|PROTO|RR_SSL)/.test(code)) {
    return new Failure("unreachable", message);
  }
  return new Failure("broken", `the connection dropped: ${message}`);
}
