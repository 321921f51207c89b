import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { dataPath } from "./data.ts";

export const llamaProgram = process.env.BAREME_LLAMA_SERVER;

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Starts `llama-server` on loopback with a 1 MB model, and resolves with `{ url, stop }` once it is ready. */
export async function startLlama(...flags) {
  const [port, context] = [await freePort(), 8192];
  const args = [
    ["--model", dataPath("gguf", "stories260K.gguf"), "--host", "127.0.0.1", "--port", port],
    // The model knows no Japanese, so each character takes three tokens and a long task outgrows its own 2,048.
    ["--ctx-size", context, "--override-kv", `llama.context_length=int:${context}`],
    ["--parallel", 1, "--threads", 1, "--cache-ram", 0],
    flags,
  ];
  const child = spawn(llamaProgram, args.flat().map(String), { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  await once(child, "spawn");
  const url = `http://127.0.0.1:${port}`;
  while (
    !(await fetch(`${url}/health`).then(
      (reply) => reply.ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`llama-server ended:\n${log}`);
    await setTimeout(100);
  }
  return { url, stop: () => void child.kill("SIGKILL") };
}
