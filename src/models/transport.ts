import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import { createRequire } from "node:module";
import type { Readable } from "node:stream";
import { codeOf, messageOf } from "../core/errors.ts";
import type { HttpReply, HttpRequest } from "../core/http.ts";
import type { Environment } from "../core/resources.ts";
import type { Secrets } from "../core/secrets.ts";
import { Failure } from "./failure.ts";
import { proxyAgent, proxyFor } from "./proxy.ts";

const largestReplyMiB = 16;
const connectSeconds = 10;
const mostRedirects = 5;
/** The timeout closes idle connections only, before the 5 s at which many servers do and race the next request. */
const pooling = { keepAlive: true, timeout: 4000 };

// Importing node:http as a module runs its lazy getters, which load the whole of undici on Node 22 and later.
const builtin = createRequire(import.meta.url);

interface Route {
  readonly request: (url: URL, options: RequestOptions) => ClientRequest;
  readonly agent: Agent;
  readonly proxy?: URL;
}

/**
 * Sends requests over kept connections, with no time limit on a reply. It is built on node:http, since fetch gives up
 * after 300 s and ignores proxies, and undici takes longer to load than a short run takes in all.
 */
export class Transport {
  readonly #env: Environment;
  readonly #secrets: Secrets;
  readonly #routes = new Map<string, Promise<Route>>();

  constructor(env: Environment, secrets: Secrets) {
    this.#secrets = secrets;
    this.#env = env;
  }

  /** Resolves with a reply of any status. A redirect is followed within its origin only, so keys go nowhere else. */
  async send(request: HttpRequest<string | Uint8Array>, redirects = 0): Promise<HttpReply> {
    const url = new URL(request.url);
    const route = await this.#route(url);
    this.#noteLogin(url);
    if (route.proxy) this.#noteLogin(route.proxy);
    const reply = await exchange(route, url, request);
    const { location } = reply.headers;
    const keepsMethod = reply.status === 307 || reply.status === 308 || request.method === "GET";
    if (!location || reply.status < 300 || reply.status > 399 || !keepsMethod) return reply;
    const next = new URL(location, url);
    if (next.origin !== url.origin || redirects === mostRedirects) return reply;
    return this.send({ ...request, url: next.href }, redirects + 1);
  }

  async close(): Promise<void> {
    for (const route of await Promise.allSettled(this.#routes.values())) {
      if (route.status === "fulfilled") route.value.agent.destroy();
    }
  }

  /** A login in an address is sent in Base64, and a server may echo it so. */
  #noteLogin({ href, username, password }: URL): void {
    if (!username && !password) return;
    this.#secrets.addFromUrl(href);
    this.#secrets.add(Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64"));
  }

  #route(url: URL): Promise<Route> {
    const route = this.#routes.get(url.origin) ?? openRoute(url, proxyFor(url, this.#env));
    this.#routes.set(url.origin, route);
    return route;
  }
}

async function openRoute(url: URL, proxy: URL | undefined): Promise<Route> {
  const client: typeof import("node:http") = builtin(url.protocol === "https:" ? "node:https" : "node:http");
  const agent = proxy ? await proxyAgent(url, proxy, pooling) : new client.Agent(pooling);
  return { request: client.request, agent, proxy };
}

function exchange(
  route: Route,
  url: URL,
  { method, headers, body, signal }: HttpRequest<string | Uint8Array>,
): Promise<HttpReply> {
  signal.throwIfAborted();
  const length = body === undefined ? undefined : { "content-length": Buffer.byteLength(body) };
  const outgoing = route.request(url, {
    method,
    agent: route.agent,
    headers: { "user-agent": "bareme", ...headers, ...length },
  });
  const abort = (): void => void outgoing.destroy(signal.reason);
  signal.addEventListener("abort", abort);
  if (!outgoing.reusedSocket) limitConnecting(outgoing);
  return new Promise<HttpReply>((resolve, reject) => {
    const fail = (error: unknown): void => reject(signal.aborted ? signal.reason : networkFailure(error, route.proxy));
    outgoing.on("error", fail);
    if (route.proxy) outgoing.on("proxyConnect", ({ statusCode }) => statusCode === 200 || fail(noTunnel(statusCode)));
    outgoing.on("response", (incoming) => read(incoming, resolve, fail));
    outgoing.end(body);
  }).finally(() => signal.removeEventListener("abort", abort));
}

/** A firewall that drops packets would otherwise hold each attempt for minutes. */
function limitConnecting(outgoing: ClientRequest): void {
  outgoing.once("socket", (socket) => {
    if (!socket.connecting) return;
    const giveUp = (): void =>
      void outgoing.destroy(new Failure("unreachable", `no connection in ${connectSeconds} s`));
    const timer = setTimeout(giveUp, connectSeconds * 1000);
    for (const event of ["connect", "close"]) socket.once(event, () => clearTimeout(timer));
  });
}

function read(incoming: IncomingMessage, resolve: (reply: HttpReply) => void, fail: (error: unknown) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  const content = unpacked(incoming);
  incoming.on("error", fail);
  content.on("error", fail);
  content.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= largestReplyMiB * 2 ** 20) return void chunks.push(chunk);
    fail(new Failure("rejected", `the reply is too large: over the size limit of ${largestReplyMiB} MiB`));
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
  const zlib: typeof import("node:zlib") = builtin("node:zlib");
  return incoming.pipe(encoding === "br" ? zlib.createBrotliDecompress() : zlib.createUnzip());
}

function decode(bytes: Buffer, contentType = ""): string {
  const charset = /charset="?(iso-8859-1|latin1|windows-1252|shift_jis|euc-jp|utf-16)\b/i.exec(contentType)?.[1];
  // Without `stream`, Node 20 reads Windows-1252 as Latin-1.
  if (charset) return new TextDecoder(charset).decode(bytes, { stream: true });
  return bytes.toString().replace(/^\uFEFF/, "");
}

/** The agent passes a proxy's refusal on as the server's own, where a 403 would be taken for a bad key. */
function noTunnel(status: number): Failure {
  return new Failure("unreachable", `the proxy answered HTTP ${status} (see HTTPS_PROXY and NO_PROXY)`);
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
