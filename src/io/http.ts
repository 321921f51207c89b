import type { Dispatcher } from "undici";
import type { Environment } from "../core/resources.ts";
import type { Secrets } from "../core/secrets.ts";
import { proxyFor } from "./http/proxy.ts";

/** Pooled connections, direct or through the proxy that `env` names. Only a caller's signal limits a reply's time. */
export interface Http {
  /** A failure to connect is a `TypeError` whose `cause` says why, as with any `fetch`. */
  readonly fetch: typeof fetch;
  close(): Promise<void>;
}

/** undici would otherwise give up on a slow model after 300 s. */
const noTimeouts = { headersTimeout: 0, bodyTimeout: 0 };

/** `secrets` learns the proxy's login. */
export function openHttp(env: Environment, secrets?: Secrets): Http {
  let opened: Promise<Dispatcher> | undefined;

  async function openDispatcher(): Promise<Dispatcher> {
    const { Agent, Pool, ProxyAgent } = await import("undici");
    const pool = (origin: string | URL, options: object): Dispatcher => new Pool(origin, { ...options, ...noTimeouts });
    return new Agent({
      factory(origin, options) {
        const proxy = proxyFor(new URL(origin), env);
        if (!proxy) return pool(origin, options);
        // Many proxies allow a tunnel to port 443 only, so plain HTTP is forwarded.
        return new ProxyAgent({
          uri: proxy.origin,
          token: basicAuth(proxy, secrets),
          proxyTunnel: false,
          factory: pool,
        });
      },
    });
  }

  return {
    async fetch(input, init) {
      opened ??= openDispatcher();
      const { fetch } = await import("undici");
      return (await fetch(input as string | URL, { ...(init as object), dispatcher: await opened })) as Response;
    },
    close: async () => (await opened)?.destroy(),
  };
}

/** The header for the login in an address. A server may echo it in Base64, so that form is a secret too. */
function basicAuth({ href, username, password }: URL, secrets?: Secrets): string | undefined {
  if (!username && !password) return undefined;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  secrets?.addFromUrl(href);
  secrets?.add(login);
  return `Basic ${login}`;
}
