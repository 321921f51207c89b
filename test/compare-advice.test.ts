import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, write } from "./support/command.ts";

const flat = (text) => text.replace(/\s+/g, " ");
const asking = (questions, more = {}) => questions.map((input) => ({ input, must_include: ["?"], ...more }));
const echo = `import { existsSync } from "node:fs";
  export default (input) => { if (existsSync(new URL("down", import.meta.url))) throw new Error("down"); return input; };`;

function project() {
  const cwd = folder({ "echo.mjs": echo });
  const json = async (...args) => (await bareme(cwd, [...args, "--json"])).json();
  async function run(name, cases, ...flags) {
    const suite = { name, cases: `${name}.jsonl`, target: { module: "./echo.mjs" } };
    write(cwd, { [`${name}.json`]: suite, [`${name}.jsonl`]: jsonLines(cases) });
    return (await json("run", `${name}.json`, ...flags)).run;
  }
  /** What two runs are refused with, which a leaderboard of three says too. */
  async function advice(a, b, third) {
    const { code, stderr } = await bareme(cwd, ["compare", a, b]);
    const { reason, fix } = (await json("compare", a, b, third)).notComparable;
    expect([code, flat(stderr)]).toEqual([2, expect.stringContaining(`${reason} ${fix}`)]);
    return `${reason} ${fix}`;
  }
  return { cwd, json, run, advice };
}

test("two suites are not sent to rescore, even with the same ids and a question in common", async () => {
  const { json, run, advice } = project();
  const other = () => run("legal", asking(["Hello?", "Is it lawful?"], { must_include: ["law"] }));
  const text = await advice(await run("hr", asking(["Hello?", "When am I paid?"])), await other(), await other());
  expect(text).toMatch(/different suites \(hr, legal\).*--cases FILE/);
  expect(text).not.toContain("rescore");
  const again = async (suite) => (await json("run", suite, "--cases", "hr.jsonl")).run;
  expect((await json("compare", await again("hr.json"), await again("legal.json"))).cases).toBe(2);
});

test("two suites that share a few cases are compared on those, and the verdict says so", async () => {
  const { cwd, run } = project();
  const runs = [await run("hr", asking(["Hello?", "Paid?"])), await run("legal", asking(["Hello?", "Lawful?"]))];
  expect(flat((await bareme(cwd, ["compare", ...runs])).stdout)).toContain("A is a run of hr and B of legal");
});

test.each([
  ["what is expected", asking(["a?", "b?"], { must_include: ["a"] })],
  ["the order of rows without an id", asking(["b?", "a?"])],
])("after a change to %s, the rescore that is given makes the runs comparable", async (_, cases) => {
  const { json, run, advice } = project();
  const runs = [await run("hr", asking(["a?", "b?"])), await run("hr", cases), await run("hr", cases)];
  const [, suite] = /`bareme rescore RUN '?(.+?)'?`/.exec(await advice(...runs));
  const rescored = (await json("rescore", runs[0], suite)).run;
  expect((await json("compare", rescored, runs[1])).metrics.pass).toMatchObject({ cases: 2, errors: 0 });
});

test("changed questions, other selections and shards each get their own advice", async () => {
  const { run, advice } = project();
  const cases = asking(["a?", "b?", "c?", "d?", "e?", "f?"]).map((one, index) => ({ ...one, id: `c${index}` }));
  const reworded = cases.map((one) => ({ ...one, input: `Now ${one.input}` }));
  for (const [first, second, expected] of [
    [[cases], [reworded], /questions or their ids have changed.*Run each version/],
    [[cases, "--only", "id=c0"], [cases, "--only", "id=c1"], /different parts.*the same `--only`/],
    [[cases, "--shard", "1/2"], [cases, "--shard", "2/2"], /bareme merge/],
  ]) {
    const text = await advice(await run("hr", ...first), await run("hr", ...second), await run("hr", ...second));
    expect(text).toMatch(expected);
    expect(text).not.toContain("rescore");
  }
});

test("a run that lacks scores comes with the command that gets them", async () => {
  const { cwd, json, run } = project();
  const cases = asking(["a?", "b?"]);
  const a = await run("hr", cases);
  write(cwd, { down: "" });
  const b = await run("hr", cases);
  const command = `bareme run hr.json --resume ${b}`;
  expect((await bareme(cwd, ["compare", a, b])).stdout).toMatch(new RegExp(`^B lacks scores\\. .*: ${command}$`, "m"));
  expect((await bareme(cwd, ["compare", b, a, "--format", "md"])).stdout).toMatch(/A lacks scores.*--resume/);
  rmSync(join(cwd, "down"));
  await bareme(cwd, command.split(" ").slice(1));
  expect(await json("compare", a, b)).toMatchObject({ verdict: "no detectable difference", nextSteps: [] });
});
