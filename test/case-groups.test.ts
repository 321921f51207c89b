import { expect, test } from "vitest";
import { bareme, folder, jsonLines, write } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./support/suites.ts";
import { openViewer } from "./support/viewer.ts";

const wrong = { answer: "No idea." };

/** Runs the suite, and gives for each gate its status and the ids that its link lists. */
async function behindGates(cwd, ...flags) {
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json", ...flags])).json();
  const { get } = await openViewer(cwd);
  const listed = async ({ query }) => (await get("cases", { run, ...query })).cases.map(({ id }) => id).join(" ");
  const { gates } = await get("run", { run });
  return Promise.all(gates.map(async ({ status, cases }) => [status, cases && (await listed(cases))]));
}

test("a threshold gate leads to the cases that fall short of it, the worst first, or that lack evidence", async () => {
  const answer = (number, repeat) =>
    number === 1 && repeat === 2
      ? reply(400, "down")
      : number > 3 || (number === 2 && repeat === 2)
        ? wrong
        : rightAnswer(number);
  const gates = [
    { metric: "pass", min: 0.9 },
    { metric: "pass", min: 0.9, where: { team: "even" } },
    { metric: "pass^2", min: 0.9 },
    { metric: "pass@2", min: 0.9 },
    { metric: "pass", max: 0.1, where: { category: "trap" } },
    { metric: "pass", min: 0.45 },
    { metric: "latency_p50", max: 1000 },
    { metric: "pass", min: 0.1 },
  ];
  const { cwd } = await numberedSuite({ answer, gates, repeats: 2 });
  const cases = numberedCases(6).map((one, index) => ({ ...one, team: index % 2 ? "even" : "odd" }));
  write(cwd, { "cases.jsonl": jsonLines(cases.with(5, { ...cases[5], known_failure: "not written yet" })) });
  expect(await behindGates(cwd)).toEqual([
    ["failed", "c4 c5 c2"],
    ["failed", "c4 c2"],
    ["failed", "c4 c5 c2"],
    ["failed", "c4 c5"],
    ["failed", "c3"],
    ["inconclusive", "c1"],
    ["inconclusive", "c1"],
    ["passed", undefined],
  ]);
});

test("a latency gate leads to the slow cases, the slowest first", async () => {
  const times = { quick: 0.1, slow: 3, slowest: 9 };
  const cwd = folder({
    "cases.jsonl": jsonLines(Object.keys(times).map((id) => ({ id, question: id, must_include: ["yes"] }))),
    "answers.jsonl": jsonLines(Object.entries(times).map(([id, latency]) => ({ id, answer: "yes", latency }))),
    "suite.json": {
      cases: "cases.jsonl",
      target: { recorded: "answers.jsonl" },
      gates: [{ metric: "latency_p50", max: 2 }],
    },
  });
  expect(await behindGates(cwd)).toEqual([["failed", "slowest slow"]]);
});

test("a baseline gate leads to what regressed or is new and failing, and not to an old failure", async () => {
  const faults = { 1: wrong, 7: wrong };
  const answer = (number) => faults[number] ?? rightAnswer(number);
  const { cwd } = await numberedSuite({ answer, gates: [{ baseline: "baseline.json" }] });
  await bareme(cwd, ["baseline", "suite.json"]);
  faults[3] = reply(400, "down");
  expect(await behindGates(cwd)).toEqual([["inconclusive", "c3"]]);
  faults[2] = wrong;
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(8)) });
  expect(await behindGates(cwd)).toEqual([["failed", "c2 c7"]]);
});

test("a baseline gate that fails on its total leads to every case that is lower", async () => {
  let isWorse = false;
  const answer = (number, repeat) => (isWorse && number <= 8 && (number + repeat) % 2 ? wrong : rightAnswer(number));
  const { cwd } = await numberedSuite({ size: 10, answer, gates: [{ baseline: "baseline.json" }] });
  await bareme(cwd, ["baseline", "suite.json"]);
  isWorse = true;
  expect(await behindGates(cwd)).toEqual([["failed", "c1 c2 c3 c4 c5 c6 c7 c8"]]);
});

test("after a matrix, `latest` is the experiment, and a page of one run asks which", async () => {
  const { cwd, suite } = await numberedSuite({ size: 1 });
  const http = { ...suite.target.http, headers: { "x-tone": `\${matrix.tone}` } };
  write(cwd, { "suite.json": { ...suite, matrix: { tone: ["dry", "warm"] }, target: { http } } });
  const { experiment, variants } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  const { get } = await openViewer(cwd);
  expect(await get("latest")).toEqual({ id: experiment.id, isExperiment: true });
  expect((await get("latest", { wants: "run" })).message).toContain(`${variants[0].run} (tone=dry)`);
});
