import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, write } from "./support/command.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./support/suites.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

test("a pipeline goes to the repository's root, beside those that are there, and is never overwritten", async () => {
  const cwd = folder({ ".git/HEAD": "", "cloudbuild.yaml": "steps: []\n" });
  const init = async (...args) => (await bareme(cwd, ["init", ...args, "--json"])).json().written;
  expect(await init("rag", "qualité/mes évals", "--ci", "github")).toContain(
    join(".github", "workflows", "bareme.yml"),
  );
  expect(read(cwd, ".github/workflows/bareme.yml")).toContain('working-directory: "qualité/mes évals"');
  expect(await init("qa", "second", "--ci", "cloudbuild")).toContain("cloudbuild.bareme-second.yaml");
  expect(read(cwd, "cloudbuild.yaml")).toBe("steps: []\n");

  expect(await init("ci", "second", "--ci", "cloudbuild")).toEqual([join("second", "ci", "bareme.tgz")]);
  const archive = gunzipSync(readFileSync(join(cwd, "second/ci/bareme.tgz"))).toString("utf8", 512, 8192);
  const manifest = JSON.parse(archive.slice(0, archive.indexOf("\0")));
  expect(manifest).not.toHaveProperty("scripts");
  expect(manifest.dependencies.jiti).toMatch(/^\d+\.\d+\.\d+$/);
});

test.each([
  [["rag", "evals", "--ci", "githbu"], 'did you mean "github"?'],
  [["rag", "evals/$HOME", "--ci", "github"], "would misread this folder's name"],
  [["ci", "evals", "--ci", "github"], "holds no suite.yaml"],
])("init %j writes nothing", async (args, message) => {
  const cwd = folder({ ".git/HEAD": "" });
  expect(await bareme(cwd, ["init", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(join(cwd, "evals"))).toBe(false);
});

const commandsIn = (log) => log.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line));

test("under GitHub Actions, failed cases are annotated at their line and no answer is a command", async () => {
  const hostile = `100% <b>\n::warning::a ##[group]b ${"::notice::c ".repeat(20)}`;
  const { suite } = await numberedSuite({
    answer: (number) => (number === 2 ? { answer: hostile } : rightAnswer(number)),
    gates: [{ metric: "pass", min: 1 }],
  });
  const cases = numberedCases(3).map((one) => ({ ...one, id: `${one.id}:x,y` }));
  const workspace = folder({
    "evals/suite.json": suite,
    "evals/cases.jsonl": `\n${jsonLines(cases)}`,
    "summary.md": "Before",
  });
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_WORKSPACE: workspace,
    GITHUB_STEP_SUMMARY: join(workspace, "summary.md"),
  };
  const annotation = expect.stringMatching(
    /^::error file=evals\/cases.jsonl,line=3,title=c2%3Ax%2Cy%3A the answer is wrong::question: question 2%0A.*100%25/,
  );

  const plain = await bareme(join(workspace, "evals"), ["run", "."], env);
  expect([plain.code, commandsIn(plain.all)]).toEqual([1, [annotation]]);
  expect(read(workspace, "summary.md")).toMatch(/^Before\n# numbered: ✗ failed[\s\S]*### c2:x,y[\s\S]*&lt;b&gt;/);

  const json = await bareme(workspace, ["run", "evals", "--json"], env);
  expect([commandsIn(json.stdout), commandsIn(json.stderr)]).toEqual([[], [annotation]]);
  expect(json.json().failures[0].answer).toBe(hostile);
});

test("the job summary stays within 1 MiB, and failing to write it changes no verdict", async () => {
  const { cwd } = await numberedSuite({ size: 20, answer: () => ({ answer: "誤".repeat(1500) }) });
  write(cwd, { "summary.md": "x".repeat(1024 * 1024 - 20_000) });
  const run = (file) => bareme(cwd, ["run", "."], { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: file });
  expect((await run("summary.md")).stdout).toContain("::warning file=cases.jsonl,line=20,");
  const summary = read(cwd, "summary.md");
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(1024 * 1024);
  expect(summary.slice(-20_000)).toMatch(/## Metrics[\s\S]*### c1:[\s\S]*The rest does not fit here/);
  expect(await run("no/such/folder.md")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("could not be written"),
  });
});

test("what a user's module prints cannot act as a workflow command", async () => {
  const cwd = folder({
    "suite.json": { cases: "cases.jsonl", target: { module: "./assistant.mjs" } },
    "cases.jsonl": jsonLines([{ input: "::add-mask::a", must_include: ["yes"] }]),
    "assistant.mjs": 'export default (input) => { console.log(input); console.error(input); return "no"; }',
  });
  const { stderr } = await bareme(cwd, ["run", "suite.json", "--json"], { GITHUB_ACTIONS: "true" });
  expect(stderr.match(/^: ?:[\w-]+/gm)).toEqual([": :add-mask", ": :add-mask", "::warning"]);
});
