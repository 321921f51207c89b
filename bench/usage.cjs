// Preloaded into each measured process, to write down what it used as it exits.
const { appendFileSync, existsSync, readFileSync } = require("node:fs");

process.on("exit", () => {
  if (!require("node:worker_threads").isMainThread) return;
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  // On Linux, maxRSS starts from the size of the parent process.
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  const kibibytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? maxRSS);
  const usage = { cpu: (userCPUTime + systemCPUTime) / 1e6, memory: (kibibytes * 1024) / 1e6 };
  appendFileSync(String(process.env.BENCH_USAGE), `${JSON.stringify(usage)}\n`);
});
