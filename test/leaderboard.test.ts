import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bareme, folder, parseLines } from "./support/command.ts";
import { chunksAndPrompts, runExperiment } from "./support/experiment.ts";
import { serveJudge } from "./support/judge.ts";
import { readOff, recordedRun, scoring } from "./support/scored-runs.ts";

const flat = (text) => text.replace(/\s+/g, " ");
const labelsOf = ({ leaderboard }, ids) => [ids].flat().map((id) => leaderboard.find(({ run }) => run === id)?.label);
const gates = [{ metric: "pass", min: 0.5 }];

test("an experiment is ranked, with its effects, its frontier and the cheaper of two leaders, in every format", async () => {
  const { cwd, board, compare, runs } = await chunksAndPrompts();
  expect(board.leaderboard.map(({ label, ranks, status, frontier }) => [label, ranks, status, frontier.cost])).toEqual([
    ["chunk=1500 prompt=strict", [1, 2], "passed", true],
    ["chunk=500 prompt=strict", [1, 2], "passed", true],
    ["chunk=1500 prompt=lax", [3, 4], "passed", false],
    ["chunk=500 prompt=lax", [3, 4], "passed", false],
    ["chunk=200 prompt=strict", [5, 5], "failed", true],
    ["chunk=200 prompt=lax", [6, 6], "failed", false],
  ]);
  expect(board.effects).toMatchObject([
    { factor: "chunk", from: "200", to: "500", difference: expect.closeTo(26 / 60), cases: 60 },
    { factor: "chunk", from: "200", to: "1500", difference: expect.closeTo(28 / 60) },
    { factor: "prompt", from: "lax", to: "strict", difference: expect.closeTo(14 / 60), interactions: [] },
  ]);
  expect(board.recommendation).toMatchObject({ ship: null, cheapest: [runs[3]], fastest: [] });
  const verdict = "chunk=1500 prompt=strict and chunk=500 prompt=strict cannot be told apart on pass, over 60 cases.";
  const screen = (await bareme(cwd, ["compare", "latest"])).stdout;
  expect(flat(screen)).toContain(`${verdict} Of these, chunk=500 prompt=strict is cheapest ($0.50 for 1,000 answers)`);
  expect(flat(screen)).toMatch(/scores 0.933, and may be worse than the first by up to 0.09\d/);
  expect(screen).toMatch(/About \d+ more cases/);
  for (const names of [runs, [runs[0]]])
    expect((await bareme(cwd, ["compare", ...names, "--json"])).json()).toEqual(board);

  const text = async (format) => (await compare("--format", format)).stdout;
  expect(await text("md")).toContain(verdict);
  expect(await text("html")).toContain(verdict);
  expect(parseLines(await text("jsonl"))).toEqual(board.leaderboard);
  expect((await text("csv")).split("\r\n")[2]).toMatch(
    /^2,1,2,chunk=500 prompt=strict,.*,passed,leader,pass,0.9333.*,0.5,.*,500,strict$/,
  );
  expect(await text("junit")).toMatch(
    /<testsuites [^>]*tests="6" failures="2" errors="0">\s*<testsuite name="assistant chunk=1500/,
  );
  for (const [name, magic] of [
    ["board.png", "PNG"],
    ["board.xlsx", "PK"],
  ]) {
    expect((await compare("--out", name, "--json")).json()).toEqual({ format: 1, written: [name] });
    expect(readFileSync(join(cwd, name)).toString("latin1", 0, 4)).toContain(magic);
  }
  for (const [args, message] of [
    [["--format", "png"], "--out report.png"],
    [["--out", "board.doc"], "cannot tell a report's format"],
    [["--metric", "pas"], 'did you mean "pass"?'],
    [[runs[0]], "named twice"],
  ]) {
    expect(await compare(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});

describe("what is never recommended", () => {
  test("a variant that errors on its hard cases, though its gate holds and it costs least", async () => {
    const { board, compare } = await runExperiment(
      { kind: ["evasive", "honest", "down"] },
      (number, { kind }) => {
        if (kind === "down" || (kind === "evasive" && number < 16)) throw new Error("too hard");
        return { right: number >= 3, cost: kind === "honest" ? 0.01 : 0.001 };
      },
      { gates },
    );
    expect(board.leaderboard).toMatchObject([
      { label: "kind=honest", rank: 1, mean: 0.925, lead: { separable: false, cases: 24 }, frontier: { cost: true } },
      { label: "kind=evasive", rank: 2, mean: 1, errors: 16, status: "passed", low: expect.closeTo(0.446) },
      { label: "kind=down", rank: null, mean: null, status: "inconclusive" },
    ]);
    expect(board.recommendation).toMatchObject({ ship: null, cheapest: [], needed: null });
    expect((await compare()).stdout).toContain("Errors hide the difference");
  });

  test("the second of two runs, when it errors wherever it would fail", async () => {
    const cwd = folder();
    const run = (name, answer) =>
      recordedRun(
        cwd,
        name,
        Array.from({ length: 40 }, (_, index) => ({ answer: answer(index) })),
        [readOff()],
      );
    const half = await run("half", (index) => String(index % 2));
    const verdictOn = async (other) => (await bareme(cwd, ["compare", half, other, "--json"])).json().verdict;
    expect(await verdictOn(await run("evasive", (index) => (index % 4 < 2 ? "1" : undefined)))).toBe(
      "no detectable difference",
    );
    expect((await bareme(cwd, ["compare", half, "latest"])).stdout).toContain("missing scores could account for");
    expect(await verdictOn(await run("good", (index) => (index > 1 ? "1" : undefined)))).toBe("better");
  });

  test("the best scorer when a gate of its fails, nor anything when every variant's does", async () => {
    const behave = (number, { misses }) => ({ right: misses === 1 ? number !== 0 : number < 40 - misses });
    const first = { metric: "pass", min: 1, where: { id: "1" } };
    const { board, compare } = await runExperiment({ misses: [1, 10, 30] }, behave, { gates: [first] });
    expect(labelsOf(board, board.recommendation.ship)).toEqual(["misses=10"]);
    expect(flat((await compare()).stdout)).toMatch(
      /Ship misses=10: it is ahead of every other variant that passed .* misses=1 comes first, but it failed: pass ≥ 1/,
    );
    const none = await runExperiment({ misses: [1, 10] }, behave, { gates: [{ metric: "pass", min: 1 }] });
    expect([none.board.recommendation.leaders, (await none.compare()).stdout]).toEqual([
      [],
      expect.stringContaining("Nothing to ship"),
    ]);
  });

  test("a broken variant, only because the good one had an error", async () => {
    const { board, compare } = await runExperiment({ good: [true, false] }, (number, { good }) => {
      if (good && number === 0) throw new Error("once");
      return { right: good || number === 1 };
    });
    expect(board.recommendation.ship).toBeNull();
    expect((await compare()).stdout).toContain("No choice yet: good=true ranks higher");
    expect((await compare("--format", "junit")).stdout).toContain('tests="2" failures="0" errors="1"');
  });

  test("a variant that gets nothing right, though it has no gate to fail and no rival", async () => {
    const { board, compare } = await runExperiment({ down: [true, false] }, (_, { down }) => {
      if (down) throw new Error("down");
      return { right: false };
    });
    expect([board.recommendation.ship, (await compare()).stdout]).toEqual([
      null,
      expect.stringContaining("Nothing to ship"),
    ]);
  });

  test("the cheapest by an unknown cost", async () => {
    const { board, compare } = await runExperiment({ price: [0, 1, 2] }, (number, { price }) => ({
      right: true,
      cost: price === 0 && number > 0 ? undefined : price / 1000,
    }));
    expect(board.leaderboard.map(({ costPerAnswer, frontier }) => [costPerAnswer, frontier.cost])).toEqual([
      [null, null],
      [0.001, true],
      [0.002, false],
    ]);
    expect(flat((await compare()).stdout)).toContain("price=1 is cheapest of those with a known cost");
  });

  test.each([
    [null, "Of these, none is detectably faster. Their cost is unknown."],
    [0.001, "Of these, none is detectably cheaper or faster."],
  ])("either of two equals that cost %s", async (cost, sentence) => {
    const behave = (_, { cost }) => ({ right: true, cost: cost ?? undefined });
    const { compare } = await runExperiment({ twin: [1, 2], cost: [cost] }, behave);
    expect(flat((await compare()).stdout)).toContain(sentence);
  });
});

test("variants that stopped early are paired on what both were asked, by a test that allows for stopping", async () => {
  const { cwd, board, runs, compare } = await runExperiment(
    { share: [2, 9] },
    (number, { share }) => ({ right: number % 10 < share }),
    { size: 600, flags: ["--until-decided", "--concurrency", "4"] },
  );
  const [best, beaten] = board.leaderboard;
  expect(best.lead).toMatchObject({ test: "sequential", separable: true, cases: Math.min(best.asked, beaten.asked) });
  expect([board.recommendation.ship, beaten.errors, beaten.asked < 300]).toEqual([runs[1], 0, true]);
  expect(flat((await compare()).stdout)).toContain("paired on the cases that both were asked");
  expect((await bareme(cwd, ["compare", ...runs, "--json"])).json()).toMatchObject({
    verdict: "better",
    unfinished: [],
    metrics: { pass: { test: "sequential", errors: 0, low: best.lead.low } },
  });
});

describe("runs that are not comparable", () => {
  async function expectUnranked(cwd, runs, reason) {
    const compare = async (...args) => flat((await bareme(cwd, ["compare", ...runs, ...args])).stdout);
    const board = JSON.parse(await compare("--json"));
    expect(board).toMatchObject({ effects: [], recommendation: { ship: null, leaders: [] } });
    for (const entry of board.leaderboard) expect(entry).toMatchObject({ rank: null, ranks: null, lead: null });
    for (const args of [[], ["--format", "md"], ["--format", "csv"]]) {
      const text = await compare(...args);
      expect(text).toContain(reason);
      expect(text).not.toMatch(/ahead|separable|<0\.001|Rank|Ship/);
    }
    return board;
  }

  test("under two judges there is no rank and no p, until the command that is given has been run", async () => {
    const judge = await serveJudge((_, model) => (model === "harsh" ? "fail" : "pass"));
    const cwd = folder();
    const rows = Array.from({ length: 12 }, () => ({ answer: "right", reference: "right", must_include: ["right"] }));
    const runs = [];
    for (const name of ["harsh", "kind", "kind"])
      runs.push(await recordedRun(cwd, "same", rows, ["checks", { judge: { model: judge.model(name) } }]));
    const { notComparable, leaderboard } = await expectUnranked(
      cwd,
      runs,
      "used compatible:harsh, then compatible:kind",
    );
    expect(new Set(leaderboard.map(({ label }) => label)).size).toBe(3);

    const pair = (...args) => bareme(cwd, ["compare", runs[0], runs[1], ...args]);
    expect((await pair("--json")).json().metrics).toMatchObject({
      pass: { a: 0, b: 1, p: null, adjustedP: null, low: null },
      contains: { p: 1 },
    });
    for (const args of [[], ["--format", "md"]]) expect((await pair(...args)).stdout).not.toContain("0.001");
    expect((await pair("--format", "csv")).stdout).toContain("pass,,0,1,1,,,,,12,0,not comparable");
    expect((await pair("--format", "junit")).stdout).toContain('errors="1"');
    const other = (await bareme(cwd, ["compare", ...runs, "--metric", "contains", "--json"])).json();
    expect(other.leaderboard.map(({ rank }) => rank)).toEqual([1, 1, 1]);

    const [, path] = /`bareme rescore RUN '?(.+?)'?`/.exec(notComparable.fix);
    const rescored = (await bareme(cwd, ["rescore", runs[0], path, "--json"])).json().run;
    expect((await bareme(cwd, ["compare", rescored, ...runs.slice(1), "--json"])).json().notComparable).toBeNull();
  });

  test("nor on another scale, or on edited or other cases; a run with fewer is ranked and not chosen", async () => {
    const cwd = folder();
    const rows = (score, more = {}) => scoring(Array(8).fill(score)).map((row, index) => ({ ...row, ...more[index] }));
    const run = (name, scored, scale = [1, 5]) => recordedRun(cwd, name, scored, [readOff({ scale })]);
    const usual = [await run("a", rows(1)), await run("b", rows(2))];
    await expectUnranked(cwd, [...usual, await run("c", rows(5), [0, 10])], "not scored the same way");
    await expectUnranked(cwd, [...usual, await run("c", rows(5, [{ reference: "now" }]))], "1 case is not the same");
    await expectUnranked(cwd, [...usual, await run("c", rows(5, [{ id: "new" }]))], "2 cases are not present");
    const fewer = (await bareme(cwd, ["compare", ...usual, await run("c", rows(5).slice(0, 7)), "--json"])).json();
    expect([fewer.leaderboard[0].status, fewer.cases, fewer.recommendation.ship]).toEqual(["inconclusive", 7, null]);
  });

  test("nor when a factor changes the scorer", async () => {
    const scorers = [{ regex: { pattern: ["$", "{matrix.word}"].join("") } }];
    const { cwd, id } = await runExperiment({ word: ["right", "other"] }, () => ({ right: true }), { scorers });
    expect((await expectUnranked(cwd, [id], "not scored the same way")).notComparable.fix).toContain(
      "without the matrix",
    );
  });
});
