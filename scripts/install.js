// Lets `npm start` and `npm test` work on a fresh clone. Plain JavaScript, since nothing is installed yet.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

/** @param {string} path @returns {number} */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  const npm = String(process.env.npm_execpath);
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  process.exitCode = spawnSync(process.execPath, [npm, "ci", ...flags], { stdio: "inherit" }).status ?? 1;
}
