import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

const scratch = join(tmpdir(), "barème test ");

/** A scratch folder holding `files`, removed after the test. Values other than text and bytes are written as JSON. */
export function folder(files = {}) {
  const path = mkdtempSync(scratch);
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

/** No real key or proxy reaches a command. */
function bareEnvironment(cwd, env) {
  const { PATH, SystemRoot } = process.env;
  const variables = Object.entries({ PATH, SystemRoot, HOME: cwd, LANG: "C.UTF-8", ...env });
  return Object.fromEntries(variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])));
}

const resultOf = (code, { stdout, stderr }) => ({
  code,
  stdout,
  stderr,
  all: stdout + stderr,
  json: () => JSON.parse(stdout),
});

/** Starts a program with a bare environment. */
export function launch(program, args, { cwd, env = {} }) {
  const child = spawn(program, args, { cwd, env: bareEnvironment(cwd, env) });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = new Promise((resolve) => child.on("close", (code) => resolve(resultOf(code, output))));
  return { child, output, ended };
}

/** Starts the built command and returns `{ child, output, ended }`. */
export const start = (cwd, args, env = {}) =>
  launch(process.execPath, [join(root, "dist/bareme.js"), ...args], { cwd, env });

/** Runs the built command to its end, in a process of its own: `{ code, stdout, stderr, all, json() }`. */
export const spawned = (cwd, args, env = {}) => start(cwd, args, env).ended;

/** The commands under way in this process, which has one working folder for them all. */
const running = new Set();

/** As `spawned`, but from the source and in this process, which saves the start of Node and the loading of the code. */
export async function inProcess(cwd, args, env = {}) {
  const [{ bareme }, { Output }] = await Promise.all([
    import("../../src/cli/bareme.ts"),
    import("../../src/cli/output.ts"),
  ]);
  if ([...running].some((other) => other.cwd !== cwd)) return spawned(cwd, args, env);
  const chunks = { stdout: [], stderr: [] };
  const [stdout, stderr] = Object.values(chunks).map(
    (list) =>
      new Writable({
        write(chunk, _, done) {
          list.push(chunk);
          done();
        },
      }),
  );
  const command = { cwd };
  const leave = () => void (running.delete(command) && running.size === 0 && process.chdir(root));
  onTestFinished(leave);
  process.chdir(cwd);
  running.add(command);
  const output = new Output({ env: bareEnvironment(cwd, env), stdout, stderr });
  const code = await bareme(output, args.map(String)).finally(leave);
  const text = (name) => Buffer.concat(chunks[name]).toString();
  return resultOf(code, { stdout: text("stdout"), stderr: text("stderr") });
}

const readByNode = /^(NODE_|LC_|LANG$|TZ$|TMPDIR$)/;
const commandsWithoutSuite = ["report", "runs", "compare", "calibrate", "merge"];

const firstSources = new Map();

/**
 * A user's module shares the process: its cache of modules, its variables, its streams and its exit. Only a one-line
 * function that uses none of them, and that has not been rewritten, can do that without a trace.
 */
function isHarmless(file) {
  const source = readFileSync(file, "utf8").trim();
  if (!firstSources.has(file)) firstSources.set(file, source);
  const isPlain =
    /^export .*=>.*$/.test(source) && !/process|console|import|global|setTimeout|setInterval/.test(source);
  return file.endsWith(".mjs") && isPlain && firstSources.get(file) === source;
}

const modulesIn = (cwd) =>
  readdirSync(cwd, { recursive: true })
    .map((name) => join(cwd, name))
    .filter((path) => /\.[cm]?[jt]s$/.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile());

const mayShareState = (cwd, [command]) =>
  !commandsWithoutSuite.includes(command) && !(cwd.startsWith(scratch) && modulesIn(cwd).every(isHarmless));

/** Runs a command to its end: in this process, unless it needs one of its own or `BAREME_TEST_SPAWN` is set. */
export function bareme(cwd, args, env = {}) {
  const needsProcess = Object.keys(env).some((name) => readByNode.test(name)) || mayShareState(cwd, args);
  return (needsProcess || process.env.BAREME_TEST_SPAWN ? spawned : inProcess)(cwd, args, env);
}

/** The rows of a run's `jsonl` report. */
export const rowsOf = async (cwd, run = "latest") =>
  parseLines((await bareme(cwd, ["report", run, "--format", "jsonl"])).stdout);
