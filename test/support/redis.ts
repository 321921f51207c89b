import { once } from "node:events";
import { createServer } from "node:net";
import { folder, launch } from "./command.ts";
import { until } from "./suites.ts";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real server on loopback, with a password and no persistence. `BAREME_REDIS_SERVER` may name Valkey's instead. */
export async function startRedis() {
  const [cwd, port, password] = [folder(), await freePort(), "queue-pass-4f1d9c"];
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--requirepass", password, "--save", ""];
  let server: ReturnType<typeof launch>;
  const redis = {
    url: `redis://:${password}@127.0.0.1:${port}`,
    password,
    async start() {
      server = launch(process.env.BAREME_REDIS_SERVER ?? "redis-server", args, { cwd });
      await until(() => server.output.stdout.includes("Ready to accept connections"));
    },
    async kill() {
      server.child.kill("SIGKILL");
      await server.ended;
    },
  };
  await redis.start();
  return redis;
}
