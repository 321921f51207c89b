import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Readable } from "node:stream";
import type { Bench, Contender, Workload } from "./bench.ts";
import { type Load, runSuite, writeSuite } from "./contenders.ts";
import { bareme, start } from "./measure.ts";

const load: Load = { cases: 800, latency: 200, atOnce: 256 };

function said(stream: Readable | null, words: string): Promise<void> {
  return new Promise((resolve) => stream?.on("data", (chunk) => String(chunk).includes(words) && resolve()));
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The figures are the coordinator's, from its start to its exit, with the workers already listening. */
function crew(bench: Bench, queue: string, size: number): Contender {
  return async (folder) => {
    await writeSuite(bench, load, folder);
    const crew = Array.from({ length: size }, () => start(folder, bareme("worker", "suite.yaml", "--queue", queue)));
    try {
      await Promise.all(crew.map(({ child, ended }) => Promise.race([said(child.stderr, "Listening"), ended])));
      return await runSuite(bench, load, 2 * load.cases, ["--queue", queue])(folder);
    } finally {
      for (const { child } of crew) child.kill();
      await Promise.allSettled(crew.map(({ ended }) => ended));
    }
  };
}

export const workers: Workload = {
  name: "workers",
  title: "Four workers against one, on redis-server: 800 cases, 200 ms a call, 8 at once on each",
  long: true,
  async measure(bench) {
    const port = await freePort();
    const redis = spawn("redis-server", ["--port", String(port), "--bind", "127.0.0.1", "--save", ""], {
      cwd: bench.folder,
    });
    try {
      await Promise.race([said(redis.stdout, "Ready to accept connections"), once(redis, "exit")]);
      const queue = `redis://127.0.0.1:${port}`;
      const taken = await bench.inTurn({ "1 worker": crew(bench, queue, 1), "4 workers": crew(bench, queue, 4) });
      const value = taken["1 worker"].wall / taken["4 workers"].wall;
      return [{ what: "one worker's wall time over four's", value, unit: "×", atLeast: 3.5 }];
    } finally {
      redis.kill();
    }
  },
};
