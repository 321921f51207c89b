import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { folder, launch, root, write } from "../support/command.ts";
import { blocksOf } from "../support/manual.ts";

const node24 = process.env.BAREME_NODE24;
const scratch = mkdtempSync(join(tmpdir(), "barème install "));
const clone = join(scratch, "clone");
const projects = { "a tarball": join(scratch, "projet archivé"), "a git address": join(scratch, "projet cloné") };

/** npm and git keep this machine's settings, which say where the registry is. */
const call = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd });

async function install(project, address) {
  write(project, { "package.json": { private: true, type: "module" } });
  await call(project, "npm", "install", "--save-dev", "--prefer-offline", "--no-audit", "--no-fund", address);
}

async function pack() {
  await call(clone, "npm", "pack");
  const archive = readdirSync(clone).find((name) => name.endsWith(".tgz"));
  return join(clone, archive);
}

// Packing builds, so it is done in a copy: other tests are using this checkout's `dist/`.
beforeAll(async () => {
  const made = new Set([".git", ".bareme", "dist", "node_modules"]);
  cpSync(root, clone, { recursive: true, filter: (path) => !made.has(relative(root, path)) && !path.endsWith(".tgz") });
  await call(clone, "git", "init");
  await call(clone, "git", "add", ".");
  await call(clone, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Release");
  await Promise.all([
    pack().then((archive) => install(projects["a tarball"], archive)),
    install(projects["a git address"], `git+${pathToFileURL(clone)}`),
  ]);
}, 900_000);

afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

const filesOf = (path) =>
  readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(path, join(entry.parentPath, entry.name)));

/** The starter from nothing to a plot and the viewer. `start(...args)` launches the command in `cwd`. */
async function expectStarterToWork(cwd, start) {
  expect(await start("init", "rag", "mes évals").ended).toMatchObject({ code: 0 });
  const run = await start("run", "mes évals/suite.yaml", "--json").ended;
  expect(run).toMatchObject({ code: 0 });
  expect(run.json()).toMatchObject({ status: "passed", cases: 30 });

  expect(await start("report", "latest", "--format", "png", "--out", "résumé.png").ended).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, "résumé.png")).toString("latin1", 1, 4)).toBe("PNG");

  const viewer = start("view", "--port", "0", "--json");
  await Promise.race([once(viewer.child.stdout, "data"), viewer.ended]);
  const { origin, search } = new URL(JSON.parse(viewer.output.stdout).url);
  const get = async (path) => (await fetch(origin + path + search)).text();
  expect(await get("/")).toContain("<script");
  expect(await get("/api/runs")).toContain(run.json().run);
}

/** The TypeScript blocks of the library's page that open with their file's name. */
const shownFiles = Object.fromEntries(
  blocksOf("docs/library.md", "ts").flatMap(({ text }) => {
    const name = /^\/\/ (\S+\.ts)\n/.exec(text)?.[1];
    return name ? [[name, text]] : [];
  }),
);

describe.each(Object.entries(projects))("installed from %s", (_source, project) => {
  const command = (name, cwd, args) => launch(join(project, "node_modules/.bin", name), args, { cwd });
  const tool = (path, ...args) =>
    launch(process.execPath, [join(root, "node_modules", path), ...args], { cwd: project }).ended;

  test("the starter runs, and gives a plot and the viewer", async () => {
    const cwd = folder();
    await expectStarterToWork(cwd, (...args) => command("bareme", cwd, args));
  });

  test("lae-eval shows the settings of the folder's .env", async () => {
    const { code, stdout } = await command("lae-eval", folder({ ".env": "MODEL_NAME=mon-modèle\n" }), ["info"]).ended;
    expect(code).toBe(0);
    expect(stdout).toMatch(/MODEL_NAME +mon-modèle/);
  });

  test("a strict project accepts the manual's code, and rejects a wrong suite key or option", async () => {
    const { "suite.test.ts": _needsVitest, ...files } = shownFiles;
    write(project, {
      ...files,
      "wrong-key.ts": `import { defineSuite } from "bareme";
        defineSuite({ cases: "cases.csv", target: { recorded: "answers.jsonl" }, repeat: 3 });`,
      "wrong-option.ts": `import { LesAuditsAffairesEvaluator } from "bareme/lae";
        await new LesAuditsAffairesEvaluator().runEvaluation({ maxSamples: "all" });`,
      "tsconfig.json": {
        compilerOptions: { strict: true, skipLibCheck: false, noEmit: true, module: "nodenext", types: [] },
        exclude: ["*.test.ts", "node_modules"],
      },
    });
    const { stdout } = await tool("typescript/bin/tsc");
    expect(stdout.match(/^\S.*/gm)).toEqual([
      expect.stringMatching(/^wrong-key\.ts.*'repeat' does not exist/),
      expect.stringMatching(/^wrong-option\.ts.*'string' is not assignable to type 'number'/),
    ]);
  });

  test("the manual's Vitest test passes", async () => {
    write(project, shownFiles);
    const result = await tool("vitest/vitest.mjs", "run", "--reporter=json");
    expect(result).toMatchObject({ code: 0 });
    expect(result.json()).toMatchObject({ numPassedTests: 1, numFailedTests: 0 });
  });

  test("no dependency compiles or runs a script", () => {
    const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
    expect(Object.keys(packages)).toContain("node_modules/libsql");
    expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
    expect(filesOf(join(project, "node_modules")).filter((file) => file.endsWith("binding.gyp"))).toEqual([]);
  });

  test("the package holds no source, test, run or secret", () => {
    const files = filesOf(join(project, "node_modules/bareme"));
    const shipped = /^(dist|assets|presets|examples|docs)\/|^(package\.json|README\.md|CHANGELOG\.md|LICENSE)$/;
    const stray = /\.test\.|\.map$|\.sqlite|\.bareme|__pycache__|\.env$/;
    expect(files).toContain("dist/suite.schema.json");
    expect(files.filter((file) => !shipped.test(file) || stray.test(file))).toEqual([]);
  });
});

test.skipIf(!node24)("the starter works on Node 24, which BAREME_NODE24 names", async () => {
  const cwd = folder();
  const program = join(projects["a tarball"], "node_modules/bareme/dist/bareme.js");
  expect((await call(cwd, node24, "--version")).stdout).toMatch(/^v24\./);
  await expectStarterToWork(cwd, (...args) => launch(node24, [program, ...args], { cwd }));
});
