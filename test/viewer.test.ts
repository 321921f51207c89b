import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { html } from "../src/report/html.ts";
import { readLines } from "../src/store/digest.ts";
import { RunFile } from "../src/store/run-file.ts";
import { CaseSearch } from "../src/viewer/search.ts";
import { bareme, folder, start, write } from "./support/command.ts";
import { recordedSuite } from "./support/judge.ts";
import { serve } from "./support/server.ts";
import { numberedSuite, rightAnswer, until } from "./support/suites.ts";
import { markup, openViewer, twoRuns } from "./support/viewer.ts";

const fileOf = (cwd, run) => join(cwd, ".bareme/runs", `${run}.sqlite`);
const marked = (passages, mark) => passages.filter((one) => one.mark === mark).map(({ text }) => text);
const embeddedIn = (page) => JSON.parse(/id="embedded">(.*?)<\/script>/s.exec(page)[1]);

test("the pages show the figures of the summary, and cases that can be filtered, searched and sorted", async () => {
  const { cwd, a, b: run, summary } = await twoRuns();
  const { get } = await openViewer(cwd);
  expect((await get("runs")).runs.map((line) => [line.run, line.state, line.headline.mean])).toEqual([
    [run, "failed", 0.75],
    [a, "failed", 0.8],
  ]);
  const page = await get("run", { run });
  expect(page.headline).toEqual({ ...summary.metrics.pass, name: "pass" });
  expect(page.gates).toMatchObject([{ rule: "pass ≥ 0.9", value: "0.750", status: "failed" }]);

  const ids = async (query) => (await get("cases", { run, ...query })).cases.map(({ id }) => id);
  expect((await get("cases", { run, category: "rh" })).counts).toMatchObject({
    all: 3,
    failed: 1,
    error: 1,
    passed: 1,
  });
  expect(await ids({ status: "failed" })).toEqual(["paie"]);
  expect(await ids({ diagnosis: "forbidden" })).toEqual(["paie"]);
  expect(await ids({ search: "ESPECES paye" })).toEqual(["paie"]);
  expect(await ids({ search: '"especes paye"' })).toEqual([]);
  expect(await ids({ search: "首都" })).toEqual(["東京"]);
  expect(await ids({ search: "%" })).toEqual(["congés/1 ?#%"]);
  expect(await ids({ sort: "metric:quality" })).toEqual(["paie", "congés/1 ?#%", "東京", "markup", "panne"]);
  expect(await ids({ sort: "-metric:quality" })).toEqual(["congés/1 ?#%", "東京", "markup", "paie", "panne"]);
  expect(await ids({ sort: "nonsense", page: "-3" })).toHaveLength(5);
  expect(await get("neighbours", { run, id: "paie", category: "rh" })).toMatchObject({
    rank: 2,
    total: 3,
    next: "panne",
  });
});

test("a case marks its phrases and sources, and shows each repeat with its judge's reply and its trace", async () => {
  const { cwd, answers, runWith } = await twoRuns();
  const { run } = await runWith({ ...answers, paie: [answers.paie, "Le 27."] }, "--repeats", "2");
  const { get } = await openViewer(cwd);
  const [first, second] = (await get("case", { run, id: "paie" })).attempts;
  expect([first.status, second.status]).toEqual(["failed", "passed"]);
  expect([marked(first.answer, "required"), marked(first.answer, "forbidden")]).toEqual([["27"], ["en espèces"]]);
  expect(first.sources[0].sources.map(({ document, expected }) => [document, expected])).toEqual([
    ["paie.md", true],
    ["conges.md", false],
  ]);
  expect(first.scores.find(({ name }) => name === "quality").replies).toEqual([
    { model: "compatible:judge", text: '{"reason":"Contredit la référence","score":2}' },
  ]);
  const { bars, seconds } = first.trace;
  expect(bars.filter(({ depth }) => depth === 1).map(({ name }) => name)).toEqual(["retrieve", "compatible:judge"]);
  expect(Math.max(...bars.map(({ to }) => to))).toBe(seconds);
  expect((await get("cases", { run, status: "unstable" })).cases).toMatchObject([{ id: "paie", status: "failed" }]);
  expect(marked((await get("case", { run, id: "congés/1 ?#%" })).attempts[0].answer, "required")).toEqual([
    "vingt-cinq jours",
  ]);
  expect((await get("case", { run, id: "panne" })).attempts[0].error).toContain("the index is down");
  expect(await get("case", { run, id: "absent" })).toEqual({ message: 'this run has no case "absent"' });
});

test("a comparison puts regressions first and marks what changed in each answer", async () => {
  const { cwd, a, b } = await twoRuns();
  const { cases, counts, metrics } = await (await openViewer(cwd)).get("compare", { a, b });
  expect(Object.fromEntries(metrics)).toEqual((await bareme(cwd, ["compare", a, b, "--json"])).json().metrics);
  expect(counts).toEqual({ all: 5, regressed: 1, fixed: 1, other: 3 });
  const changes = ({ id, sides }) => [id, marked(sides[0].answer, "removed"), marked(sides[1].answer, "added")];
  expect(cases.slice(0, 2).map(changes)).toEqual([
    ["paie", ["par virement"], ["en espèces"]],
    ["東京", ["大阪"], ["東京"]],
  ]);
  expect(cases[2].answers).toBe("identical");
});

test("the viewer refuses a foreign host and another origin's writes, and serves no file", async () => {
  const { cwd } = await numberedSuite();
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  copyFileSync(fileOf(cwd, run), join(cwd, "outside.sqlite"));
  const { send, get, port, origin } = await openViewer(cwd);
  const status = async (path, options) => (await send(path, options)).status;
  expect((await send("/")).headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'sha256-[^ ]+';/,
  );
  expect(await status("/api/runs", { headers: { host: `localhost:${port}` } })).toBe(200);
  for (const host of [`other.example:${port}`, `localhost.other.example:${port}`]) {
    expect(await status("/api/runs", { headers: { host } })).toBe(403);
  }
  const [{ id, repeat, answer_hash }] = (await get("batch", { run })).answers;
  const label = {
    method: "PUT",
    body: JSON.stringify({ run, metric: "pass", id, repeat, answer_hash, score: 1, rater: "A" }),
  };
  for (const headers of [
    {},
    { origin: "null" },
    { origin: "http://other.example" },
    { origin: "http://127.0.0.1:1" },
  ]) {
    expect(await status("/api/label", { ...label, headers })).toBe(403);
  }
  expect(readdirSync(join(cwd, ".bareme/runs")).filter((name) => name.includes("labels"))).toEqual([]);
  expect(await status("/api/label", { ...label, headers: { origin } })).toBe(200);
  for (const path of ["/suite.json", "/../suite.json", "/%2e%2e/package.json", "/api/constructor"]) {
    expect([400, 404]).toContain(await status(path));
  }
  for (const name of ["../../outside", "outside.sqlite", join(cwd, "outside.sqlite")]) {
    expect((await get("run", { run: name })).message).toContain("there is no run");
  }
});

test("a run reads the same with its digest, with an outdated one or with none, and is never written to", async () => {
  const { cwd } = await numberedSuite({ size: 1001, answer: (number) => rightAnswer(number % 7 ? number : 0) });
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  const edits = {
    forged: "update digest set data = json_set(data, '$.suite', 'forged') where page = 0",
    outdated: "update digest set data = 'null', stamp = 'another version'",
    none: "drop table digest",
  };
  for (const [name, sql] of Object.entries(edits)) {
    copyFileSync(fileOf(cwd, run), fileOf(cwd, name));
    const database = new Libsql(fileOf(cwd, name));
    database.exec(sql);
    database.close();
  }
  write(cwd, { ".bareme/runs/broken.sqlite": "not a run" });
  const bytes = readFileSync(fileOf(cwd, "none"));
  const { get } = await openViewer(cwd);
  const pages = async (run) => [
    { ...(await get("run", { run })), run: "" },
    await get("cases", { run, status: "failed", page: 3 }),
  ];
  const expected = await pages(run);
  expect(expected[1]).toMatchObject({ total: 143, pages: 3, cases: { length: 43, 42: { id: "c1001" } } });
  expect(await pages("outdated")).toEqual(expected);
  expect(await pages("none")).toEqual(expected);
  expect((await get("run", { run: "forged" })).suite).toBe("forged");
  expect(await get("runs")).toMatchObject({
    runs: { length: 4 },
    problems: [expect.stringContaining("broken.sqlite")],
  });
  expect(readFileSync(fileOf(cwd, "none")).equals(bytes)).toBe(true);
});

test("a search that runs out of time gives what it has, and goes on from there when asked again", async () => {
  const cases = Array.from({ length: 1001 }, (_, index) => ({
    answer: index % 1000 ? "no" : "Oui",
    must_include: ["oui"],
  }));
  const cwd = recordedSuite(cases, ["checks"]);
  const file = RunFile.open(fileOf(cwd, (await bareme(cwd, ["run", "suite.json", "--json"])).json().run));
  const search = new CaseSearch(readLines(file));
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 400));
  onTestFinished(() => {
    clock.mockRestore();
    file.close();
  });
  expect(search.find(file, "oui")).toMatchObject({ lines: [{ id: "1" }], searched: 1000 });
  expect(search.find(file, "oui")).toEqual({ lines: ["1", "1001"].map((id) => expect.objectContaining({ id })) });
});

test("a run can be watched as it goes, and still ends as one file", async () => {
  const held = [];
  const { cwd } = await numberedSuite({
    answer: (number) =>
      number <= 2 ? rightAnswer(number) : new Promise((go) => held.push(() => go(rightAnswer(number)))),
  });
  const { get } = await openViewer(cwd);
  expect((await get("runs")).runs).toEqual([]);
  const running = start(cwd, ["run", "suite.json"]);
  await until(() => held.length === 4);
  const [{ run }] = (await get("runs")).runs;
  await expect
    .poll(() => get("run", { run }), { timeout: 30_000 })
    .toMatchObject({ state: "running", verdict: "2 of 6 answers done" });
  for (const go of held) go();
  expect((await running.ended).stdout).toContain(`bareme view ${run}`);
  expect(readdirSync(join(cwd, ".bareme/runs")).sort()).toEqual([".gitignore", `${run}.sqlite`]);
  expect((await get("run", { run })).state).toBe("finished");
  expect((await get("cases", { run })).counts.passed).toBe(6);
});

test("view opens a run from anywhere, stops cleanly, and explains a taken port or an unknown run", async () => {
  const { cwd } = await numberedSuite();
  const { run } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  const viewer = await openViewer(folder(), fileOf(cwd, run));
  expect(viewer.url).toBe(`${viewer.origin}/?token=${viewer.token}#/runs/${run}`);
  expect((await viewer.get("runs")).runs).toMatchObject([{ run }]);
  viewer.child.kill("SIGINT");
  expect((await viewer.ended).code).toBe(0);

  const { port } = new URL((await serve(() => ({}))).url);
  const [taken, unknown] = await Promise.all([bareme(cwd, ["view", "--port", port]), bareme(cwd, ["view", "absent"])]);
  expect(taken).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`port ${port}: another program is using it`),
  });
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('there is no run "absent"') });
});

test("a second viewer moves on from the default port", async () => {
  const viewers = [start(folder(), ["view"]), start(folder(), ["view"])];
  await until(() => viewers.every(({ output }) => output.stdout || output.stderr));
  const addresses = viewers.map(({ output }) => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stdout)[0]);
  expect(new Set(addresses).size).toBe(2);
});

test("the HTML report holds every case as inert data, or the failures first when it is short of room", async () => {
  const { cwd, b: run } = await twoRuns();
  const { stdout: page } = await bareme(cwd, ["report", run, "--format", "html"]);
  const { cases } = embeddedIn(page);
  const { answer } = cases.find(({ line }) => line.id === "markup").page.attempts[0];
  expect(answer.map(({ text }) => text).join("")).toBe(markup);
  expect(page.match(/<\/script/gi)).toHaveLength(2);

  const [file, notices] = [RunFile.open(fileOf(cwd, run)), []];
  const room = Buffer.byteLength(JSON.stringify(cases.slice(0, 2))) + 500;
  const short = embeddedIn([...html(file, (notice) => notices.push(notice), room)].join(""));
  file.close();
  expect(short.cases.map(({ line }) => line.id)).toEqual(["paie", "panne"]);
  expect(short.run.cases).toBe(5);
  expect(notices).toEqual([expect.stringContaining("all 5 cases, but it has room for only 2")]);
});
