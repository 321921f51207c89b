import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { codeOf, invalid, messageOf } from "../core/errors.ts";

const host = "127.0.0.1";
const defaultPort = 4720;

export interface Listening {
  readonly origin: string;
  close(): Promise<void>;
}

/** Without a port, takes the first free one from the default on, so that addresses stay the same from day to day. */
export async function listen(app: Hono, port?: number): Promise<Listening> {
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const usual = Array.from({ length: 10 }, (_, index) => defaultPort + index);
  await bind(server, port === undefined ? [...usual, 0] : [port]);
  return {
    origin: `http://${host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function bind(server: Server, [port, ...others]: readonly number[]): Promise<void> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    if (others.length > 0) return bind(server, others);
    const cause = codeOf(error) === "EADDRINUSE" ? "another program is using it" : messageOf(error);
    throw invalid(`cannot listen on port ${port}: ${cause}`, {
      fix: "choose another with --port, or leave it out to take a free one",
    });
  }
}
