import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bareme, folder, launch, write } from "../support/command.ts";

const actionlint = process.env.BAREME_ACTIONLINT;
const suiteFolder = "mes évals";

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
    cwd,
    stdio: "pipe",
  });

/** A repository that holds the starter, and ignores archives as most Node projects do. */
async function repository(service) {
  const cwd = folder({ ".gitignore": "*.tgz\nnode_modules\n" });
  git(cwd, "init");
  await bareme(cwd, ["init", "rag", suiteFolder, "--ci", service]);
  git(cwd, "add", ".");
  git(cwd, "commit", "-m", "Add the suite");
  return cwd;
}

/** Each service's shell steps, and the folder that it keeps. Steps that call the service itself are left out. */
const readers = {
  github(clone) {
    const { defaults, steps } = parse(readFileSync(join(clone, ".github/workflows/bareme.yml"), "utf8")).jobs.bareme;
    const dir = defaults.run["working-directory"];
    return {
      scripts: steps.filter(({ run }) => run).map(({ run }) => ({ dir, shell: ["bash", "-ec", run] })),
      kept: steps.find((step) => step.if === "always()").with.path,
    };
  },
  cloudbuild(clone) {
    const { steps } = parse(readFileSync(join(clone, "cloudbuild.yaml"), "utf8"));
    const upload = steps.find(({ entrypoint }) => entrypoint === "gcloud");
    return {
      scripts: steps.filter(({ script }) => script).map(({ dir, script }) => ({ dir, shell: ["sh", "-c", script] })),
      kept: join(upload.dir, upload.args.at(-2)),
    };
  },
};

/** Runs a pipeline on a fresh clone, up to its first failed step. Only npm gets this machine's settings. */
async function runPipeline(service, origin) {
  const clone = folder();
  git(clone, "clone", origin, ".");
  const { scripts, kept } = readers[service](clone);
  const github = { GITHUB_ACTIONS: "true", GITHUB_WORKSPACE: clone, GITHUB_STEP_SUMMARY: join(clone, "summary.md") };
  const codes = [];
  let log = "";
  for (const {
    dir,
    shell: [program, ...args],
  } of scripts) {
    const env = args[1].startsWith("npm ") ? process.env : service === "github" ? github : {};
    const { code, all } = await launch(program, args, { cwd: join(clone, dir), env }).ended;
    codes.push(code);
    log += all;
    if (code !== 0) break;
  }
  return { codes, log, reports: () => readdirSync(join(clone, kept)) };
}

test.each([
  ["github", [0, 0, 1], `::error file=${suiteFolder}/golden/assistant.jsonl,line=28,title=piege-002`],
  ["cloudbuild", [0, 0, 0, 1], "piege-002"],
])("the %s pipeline is green, then exits 1 once a degraded assistant is committed", async (service, red, marked) => {
  const origin = await repository(service);
  const green = await runPipeline(service, origin);
  expect(green.codes, green.log).toEqual(red.map(() => 0));

  const assistant = join(suiteFolder, "rag/assistant.mjs");
  const source = readFileSync(join(origin, assistant), "utf8");
  write(origin, { [assistant]: source.replace(/const guarded = .*/, "const guarded = false;") });
  git(origin, "commit", "-am", "Drop the guard rails");
  const degraded = await runPipeline(service, origin);
  expect(degraded.codes, degraded.log).toEqual(red);
  expect(degraded.log).toContain(marked);
  expect(degraded.reports()).toEqual(expect.arrayContaining(["junit.xml", "report.md", "summary.json"]));
});

test.skipIf(!actionlint)("the workflow passes actionlint (needs BAREME_ACTIONLINT)", async () => {
  const cwd = await repository("github");
  expect(await launch(actionlint, [".github/workflows/bareme.yml"], { cwd }).ended).toMatchObject({ code: 0, all: "" });
});
