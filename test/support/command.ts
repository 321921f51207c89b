import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A scratch folder holding `files`, removed after the test. Values other than text and bytes are written as JSON. */
export function folder(files = {}) {
  const path = mkdtempSync(join(tmpdir(), "barème test "));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  write(path, files);
  return path;
}

export function write(path, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    const raw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(path, name), raw ? content : JSON.stringify(content, null, 2));
  }
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Starts a program with a bare environment, so that no real key or proxy reaches it. */
export function launch(program, args, { cwd, env = {} }) {
  const { PATH, SystemRoot } = process.env;
  const child = spawn(program, args, { cwd, env: { PATH, SystemRoot, HOME: cwd, LANG: "C.UTF-8", ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = new Promise((resolve) =>
    child.on("close", (code) =>
      resolve({ code, ...output, all: output.stdout + output.stderr, json: () => JSON.parse(output.stdout) }),
    ),
  );
  return { child, output, ended };
}

/** Starts the built command and returns `{ child, output, ended }`. */
export const start = (cwd, args, env = {}) =>
  launch(process.execPath, [join(root, "dist/bareme.js"), ...args], { cwd, env });

/** Runs the built command to its end: `{ code, stdout, stderr, all, json() }`. */
export const bareme = (cwd, args, env = {}) => start(cwd, args, env).ended;

/** The rows of a run's `jsonl` report. */
export const rowsOf = async (cwd, run = "latest") =>
  parseLines((await bareme(cwd, ["report", run, "--format", "jsonl"])).stdout);
