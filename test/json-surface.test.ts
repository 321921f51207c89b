import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { bareme, folder, root, rowsOf, spawned } from "./support/command.ts";
import { serveDrafter } from "./support/drafter.ts";
import { completion, serve } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./support/suites.ts";
import { expectPinned, namedIn } from "./support/surface.ts";

/** The keys of these objects are the suite's own names, of metrics or categories. */
const byName = /(metrics|categories|categories\.\*|scores|reasons|errors|skipped|diagnoses)$/;

function pathsIn(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${path}[]`));
  if (!(value instanceof Object)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const own = `${path}.${byName.test(path) ? "*" : key}`;
    return [own, ...pathsIn(inner, own)];
  });
}

/** Outputs, with the pages of the manual that describe them. */
const described = [
  ["run row merge report rescore baseline", "reports gates judges"],
  ["invalid verify", "runs library"],
  ["dry-run runs", "runs"],
  ["compare leaderboard", "experiments"],
  ["calibrate sheet", "calibration"],
  ["prove audit", "gates"],
  ["doctor", "models"],
  ["init", "suites"],
  ["generate", "generate"],
];
const isNamedFor = Object.fromEntries(
  described.flatMap(([outputs, pages]) => {
    const isNamed = namedIn(...pages.split(" ").map((page) => `docs/${page}.md`));
    return outputs.split(" ").map((output) => [output, isNamed]);
  }),
);

/** The output's own pages name every key on the path. */
function isShown(path) {
  const [output] = /^[\w-]+/.exec(path);
  return isNamedFor[output](path.slice(output.length));
}

/** A proof suggests a gate only for a kind that gets through: here a wrong document, since no gate is on recall. */
async function proofWithHole() {
  const { cwd } = await numberedSuite({
    cases: numberedCases(6).map((one, index) => ({ ...one, sources: [`doc-${index + 1}`] })),
    answer: (number) => ({ ...rightAnswer(number), sources: [`doc-${number}`] }),
    scorers: ["checks", "retrieval"],
    gates: [{ metric: "pass", min: 0.8 }],
  });
  return (await bareme(cwd, ["prove", "suite.json", "--json"])).json();
}

// These run from the bundle, so that every command is known to work there.
test("each key of a command's JSON output that the manual shows is pinned, and none is gone", async () => {
  const cwd = folder();
  cpSync(join(root, "test/fixtures/format-1"), cwd, { recursive: true });
  const [judge, drafter] = [await serve(() => completion("4")), await serveDrafter()];
  const json = async (...words) => (await spawned(cwd, [...words, "--json"], { JUDGE_URL: judge.url })).json();

  const shards = [await json("run", "suite.yaml", "--shard", "1/2"), await json("run", "suite.yaml", "--shard", "2/2")];
  const merge = await json("merge", ...shards.map(({ run }) => run));
  const run = await json("run", "suite.yaml");
  const printed = {
    run,
    row: await rowsOf(cwd, "run.sqlite"),
    invalid: await json("run", "suite.yaml", "--only", "category=piege2"),
    "dry-run": await json("run", "suite.yaml", "--dry-run"),
    verify: await json("verify", "suite.yaml"),
    runs: await json("runs"),
    compare: await json("compare", "run.sqlite", run.run),
    leaderboard: await json("compare", "run.sqlite", run.run, merge.run),
    calibrate: await json("calibrate", "run.sqlite", "--labels", "labels.csv"),
    sheet: await json("calibrate", "run.sqlite", "--sample", "5", "--out", "sheet.csv"),
    prove: await json("prove", "suite.yaml"),
    audit: await json("audit", "suite.yaml"),
    doctor: await json("doctor", "suite.yaml"),
    init: await json("init", "rag", "starter"),
    generate: await json("generate", "starter", "--count", "3", "--out", "drafts.jsonl", ...drafter.flags),
  };
  // These print a run's summary, so only what they add to it is listed.
  const summaries = {
    merge,
    report: await json("report", "run.sqlite"),
    rescore: await json("rescore", run.run),
    baseline: await json("baseline", "suite.yaml"),
  };
  const common = new Set(pathsIn(run, ""));
  const added = Object.entries(summaries).flatMap(([name, summary]) =>
    pathsIn(summary, "").flatMap((path) => (common.has(path) ? [] : name + path)),
  );
  await expectPinned(
    [
      ...Object.entries(printed).flatMap(([name, value]) => pathsIn(value, name)),
      ...added,
      ...pathsIn(await proofWithHole(), "prove"),
    ],
    isShown,
    "json-keys.txt",
  );
});
