import { posix } from "node:path";
import { expect, test } from "vitest";
import { usesIn } from "./pipeline-commands.ts";

const repository = {
  isSuite: (folder, argument) => posix.join(folder, argument) === "evals/suite.yaml",
  scriptOf: (_, name) =>
    name === "eval" ? "bareme verify evals/suite.yaml && bareme run evals/suite.yaml" : undefined,
};
const usesOf = (...steps) => usesIn("ci.yml", { jobs: { test: { steps } } }, repository);
const run = "npx bareme run evals/suite.yaml";

test.each([
  [{ run }, undefined],
  [{ run: "cd evals && node ../dist/bareme.js run --json 'suite.yaml'" }, undefined],
  [{ entrypoint: "npx", args: ["bareme", "run", "suite.yaml"], dir: "evals" }, undefined],
  [{ run: `${run} \\\n  --report a.md || true` }, "|| true"],
  [{ run: `${run} || exit 0` }, "|| exit 0"],
  [{ run: `${run} || exit 1` }, undefined],
  [{ run: `${run} || code=$?` }, "|| code=$?"],
  [{ run: `${run} || code=$?\nupload\nexit $code` }, undefined],
  [{ run: `${run} 2>&1 | tee log` }, "the pipe without pipefail"],
  [{ run: `${run} | tee log`, shell: "bash" }, undefined],
  [{ run: `set +e\n${run}\necho done` }, "set +e"],
  [{ run, "continue-on-error": true }, "continue-on-error"],
  [{ script: [run], allow_failure: true }, "allow_failure"],
  [{ script: run, allowExitCodes: [1] }, "allowExitCodes"],
  [{ script: run, allowExitCodes: [3] }, undefined],
])("what hides a failed gate in %j is %s", (step, ignoredBy) => {
  expect(usesOf(step)).toEqual([{ file: "ci.yml", verifiesFirst: false, ignoredBy }]);
});

test.each([
  { run: `# ${run}` },
  { run: `echo ${run}` },
  { run: `${run} --dry-run` },
  { run: "bareme run other/suite.yaml" },
  { name: run },
  { run, if: false },
])("%j does not run the suite", (step) => expect(usesOf(step)).toEqual([]));

test("verifying counts only before the run, in a step or in a script of package.json", () => {
  const verify = { run: "bareme verify evals/suite.yaml" };
  const uses = [usesOf(verify, { run }), usesOf({ run }, verify), usesOf({ run: "npm run eval" })];
  expect(uses.map(([use]) => use.verifiesFirst)).toEqual([true, false, true]);
});
