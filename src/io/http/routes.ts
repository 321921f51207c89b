import type { Agent, ClientRequest } from "node:http";
import { createRequire } from "node:module";
import type { Environment } from "../../core/resources.ts";
import type { Secrets } from "../../core/secrets.ts";
import { proxyAgent, proxyFor } from "./proxy.ts";

/** A firewall that drops packets would otherwise hold each attempt for minutes. */
const connectSeconds = 10;
/** The timeout closes idle connections only, before the 5 s at which many servers do and race the next request. */
const pooling = { keepAlive: true, timeout: 4000 };

// Importing node:http as a module runs its lazy getters, which load the whole of undici on Node 22 and later.
const builtin = createRequire(import.meta.url);

/** The way to one origin. */
export interface Route {
  readonly request: typeof import("node:http").request;
  readonly agent: Agent;
  readonly proxy?: URL;
}

/**
 * Kept connections, direct or through the environment's proxy. They are those of node:http, since fetch gives up after
 * 300 s and ignores proxies, and undici takes longer to load than a short run takes in all.
 */
export class Routes {
  readonly #env: Environment;
  readonly #secrets: Secrets;
  readonly #routes = new Map<string, Promise<Route>>();

  constructor(env: Environment, secrets: Secrets) {
    this.#env = env;
    this.#secrets = secrets;
  }

  /** Throws `StopRun` when a proxy variable is no address. */
  to(url: URL): Promise<Route> {
    this.#noteLogin(url);
    const route = this.#routes.get(url.origin) ?? this.#open(url, proxyFor(url, this.#env));
    this.#routes.set(url.origin, route);
    return route;
  }

  async close(): Promise<void> {
    for (const route of await Promise.allSettled(this.#routes.values())) {
      if (route.status === "fulfilled") route.value.agent.destroy();
    }
  }

  async #open(url: URL, proxy: URL | undefined): Promise<Route> {
    if (proxy) this.#noteLogin(proxy);
    const client: typeof import("node:http") = builtin(url.protocol === "https:" ? "node:https" : "node:http");
    const agent = proxy ? await proxyAgent(url, proxy, pooling) : new client.Agent(pooling);
    return { request: client.request, agent, proxy };
  }

  /** A login in an address is sent in Base64, and a server may echo it so. */
  #noteLogin({ href, username, password }: URL): void {
    if (!username && !password) return;
    this.#secrets.addFromUrl(href);
    this.#secrets.add(Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64"));
  }
}

/** Ends a request that gets no way through to its server, and says why. */
export function onUnreachable(outgoing: ClientRequest, { proxy }: Route, tell: (why: string) => void): void {
  const giveUp = (why: string): void => {
    tell(why);
    outgoing.destroy();
  };
  // The agent would pass a proxy's refusal on as the server's own, where a 403 is taken for a bad key.
  if (proxy) {
    outgoing.on("proxyConnect", ({ statusCode }) => {
      if (statusCode !== 200) giveUp(`the proxy answered HTTP ${statusCode} (see HTTPS_PROXY and NO_PROXY)`);
    });
  }
  if (outgoing.reusedSocket) return;
  outgoing.once("socket", (socket) => {
    if (!socket.connecting) return;
    const timer = setTimeout(() => giveUp(`no connection in ${connectSeconds} s`), connectSeconds * 1000);
    for (const event of ["connect", "close"]) socket.once(event, () => clearTimeout(timer));
  });
}
